"""One small matrix, written in each format's layout, reads the same."""

import bz2
import gzip
import hashlib
import io
import lzma
import shutil
import tarfile
import zipfile

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import oncograph as og
from oncograph.cohort.genes import shipped_table
from oncograph.cohort.ledger import Ledger
from oncograph.io import archives, limits, streams

VALUES = pd.DataFrame({"s1": [1.5, 4, 7], "s2": [2, 5.25, 8]}, ["TP53", "EGFR", "KRAS"])
ENSEMBL = ["ENSG00000141510.16", "ENSG00000146648.3", "ENSG00000133703.9"]
PLAIN = "gene s1 s2/TP53 1.5 2/EGFR 4 5.25/KRAS 7 8"
SERIES = """!Series_title\t"A study"
!Sample_title\t"first"\t"second"\t"third"
!Sample_geo_accession\t"s1"\t"s2"\t"s3"
!Sample_platform_id\t"GPL9"\t"GPL9"\t"GPL9"
!Sample_characteristics_ch1\t"tissue: Tumor"\t"age (yrs): 50"\t"tissue: Non-Tumor"
!Sample_characteristics_ch1\t"age (yrs): 61"\t"tissue: Tumor"\t""
!Sample_characteristics_ch1\t"os (months): 9; vital status: Dead"\t"os (months): 20"\t""
!Sample_characteristics_ch1\t""\t"vital status: Alive"\t""
!series_matrix_table_begin
"ID_REF"\t"s1"\t"s2"\t"s3"
"a_at"\t1\t1\t0
"b_at"\t4\t5.25\t0
"c_at"\t2\t3\t0
"d_at"\t7\t8\t0
"e_at"\t9\t9\t0
"f_at"\t9\t9\tnull
!series_matrix_table_end
"""
PLATFORM = """^PLATFORM = GPL9
#ID = probe
!platform_table_begin
ID\tGene title\tGene symbol
a_at\t5' thing\tTP53
b_at\t\tEGFR
c_at\t\tTP53
d_at\t\tKRAS /// KRAS
e_at\t\tMYC /// MYCN
f_at\t\t
!platform_table_end
"""


def tabbed(text):
    return text.replace(" ", "\t").replace("/", "\n").replace("~", " ") + "\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    pack = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}.get(
        path.suffix, bytes
    )
    path.write_bytes(pack(text.encode()))
    return path


def assert_reads(path, **options):
    ledger = Ledger()
    X = og.read_patients(path, covariates=[], ledger=ledger, **options)
    assert (list(X.index), list(X)) == (list(VALUES), list(VALUES.index))
    assert_allclose(X.T, VALUES)
    return " ".join(ledger.lines())


TEXTS = {
    **{f"plain.tsv{suffix}": PLAIN for suffix in (".gz", ".bz2", ".xz")},
    "xena": PLAIN.replace("gene", "sample"),
    "counts.txt": "#~Program:featureCounts/Geneid Chr Start End Strand Length a\\s1.bam "
    "s2.Aligned.sortedByCoord.out.bam/TP53 17;17 1;5 3;9 -;- 8 1.5 2/EGFR 7 1 9 + 9 4 5.25/"
    "KRAS 12 1 9 + 9 7 8",
    "firehose.txt": "Hybridization~REF s1 s1 s1 s2 s2 s2/gene raw_counts note RPKM raw_counts note "
    "RPKM/TP53|7157 90 N 1.5 90 Y 2/?|1956 90 N 4 90 N 5.25/KRAS|3845 90 N 7 90 N 8",
    "cbioportal.txt": "Hugo_Symbol Entrez_Gene_Id s1 s2/TP53 7157 1 1/ 1956 4 5.25/TP53 7157 2 3/"
    " 0 9 9/KRAS 0 7 8",
    "old.gct": "#1.2/3 2/NAME Description s1 s2/TP53 na 1.5 2/EGFR 3 4 5.25/KRAS a~b 7 8",
    "new.gct": "#1.3/3 2 2 1/id rank pr_gene_symbol s1 s2/slope na na 58 59/a 1 TP53 1.5 2/"
    "b 2 EGFR 4 5.25/c 3 KRAS 7 8",
    "mangled.txt": PLAIN + "/1-Mar 9 9/1-Mar 8 8/2-Sep 9 9",
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_layouts(name, tmp_path):
    notes = assert_reads(write(tmp_path / name, tabbed(TEXTS[name])))
    assert ("into a date ('1-Mar', '2-Sep')" in notes) == (name == "mangled.txt")


@pytest.mark.parametrize("turn", [pd.DataFrame.copy, pd.DataFrame.transpose])
def test_binary_formats_either_way_round(turn, tmp_path):
    table = turn(VALUES)
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["notes"]}).to_excel(book, sheet_name="notes", index=False)
        table.to_excel(book, startrow=2)
        book.sheets["Sheet1"]["A1"] = "A title"
    table.to_parquet(tmp_path / "index.parquet")
    table.reset_index(names="id").to_parquet(tmp_path / "column.parquet")
    with zipfile.ZipFile(tmp_path / "one.zip", "w") as archive:
        archive.writestr("a.csv", table.to_csv())
    for path in list(tmp_path.iterdir()):
        assert_reads(path)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_matrix])
def test_h5ad_brings_its_outcomes(storage, tmp_path):
    # anndata cannot yet write the type that pandas 3 gives to text.
    samples, genes = VALUES.columns.astype(object), VALUES.index.astype(object)
    obs = pd.DataFrame({"time": [5.0, 9.0], "event": [True, False]}, samples)
    data = anndata.AnnData(storage(VALUES.T.to_numpy()), obs, pd.DataFrame(index=genes))
    data.write_h5ad(tmp_path / "a.h5ad")
    assert_reads(tmp_path / "a.h5ad")
    assert og.read_cohort(tmp_path / "a.h5ad").y.tolist() == [(True, 5), (False, 9)]


def test_a_geo_series_with_its_platform(tmp_path):
    series = write(tmp_path / "GSE1_series_matrix.txt.gz", SERIES)
    platform = write(tmp_path / "GPL9.annot.gz", PLATFORM.replace("\n", "\r\n"))
    assert "not a tumour, by 'tissue' ('s3')" in assert_reads(series, platform=platform)
    cohort = og.read_cohort(series)
    assert (cohort.y.tolist(), cohort.time_unit) == ([(True, 9), (False, 20)], "months")
    assert cohort.X.age.tolist() == [61, 50]
    assert "--platform GPL9" in str(cohort.describe())
    with pytest.raises(og.InputError, match="are not those of"):
        og.read_cohort(series, platform=write(tmp_path / "other.txt", PLATFORM.replace("_at", "")))


@pytest.fixture(params=["star", "htseq"])
def download(request, tmp_path):
    """Two tumours, a normal sample, a file in other units and a file that never came."""
    folder, ending = tmp_path / "cart", ".htseq.counts.gz"
    sheet = ["File ID\tFile Name\tCase ID\tSample ID\tTissue Type\tTumor Descriptor"]
    for sample, values in VALUES.assign(s3=9).items():
        rows = [f"{gene} {value}" for gene, value in zip(ENSEMBL, values, strict=True)]
        text = "/".join([*rows[:: -1 if sample == "s2" else 1], "__no_feature 70"])
        if request.param == "star":
            ending = ".rna_seq.augmented_star_gene_counts.tsv"
            text = "#~gene-model/gene_id gene_name unstranded tpm_unstranded/N_unmapped  70 /"
            text += "/".join(row.replace(" ", " name 900 ") for row in rows)
        write(folder / f"id-{sample}" / f"file-{sample}{ending}", tabbed(text))
        kind = "Normal\tNot Applicable" if sample == "s3" else "Tumor\tPrimary"
        sheet.append(f"id\tfile-{sample}{ending}\tcase-{sample}\t{sample}\t{kind}")
    write(folder / "other/x.FPKM.txt.gz", tabbed("ENSG00000141510 1/ENSG00000146648 1"))
    sheet += [f"id\tabsent{ending}\tcase-s4\ts4\tTumor\tPrimary", "id\ta.xml\tcase-s1\t\t\t"]
    write(folder / "gdc_sample_sheet.2025-04-01.tsv", "\n".join(sheet))
    return folder


def test_a_gdc_download(download, tmp_path):
    notes = assert_reads(download)
    assert "1 more such files, which are absent" in notes
    assert_reads(shutil.make_archive(tmp_path / "packed", "gztar", download))
    table = "case_submitter_id vital_status days_to_death days_to_last_follow_up/"
    write(download / "clinical.tsv", tabbed(table + "case-s2 Dead 30 '--/case-s1 Alive '-- 80"))
    assert og.read_cohort(download).y.tolist() == [(False, 80), (True, 30)]


def test_a_damaged_gdc_download(download):
    first = next(download.glob("id-s1/*"))
    digest = hashlib.md5(first.read_bytes()).hexdigest()
    manifest = write(download / "MANIFEST.txt", f"id\tfilename\tmd5\nx\tid/{first.name}\t{digest}")
    assert_reads(download)
    with streams.opened_text(first) as text:
        lines = text.readlines()
    write(first, "".join(lines[:-2]))
    for remove, cause in (
        (manifest, "checksum"),
        (next(download.glob("gdc_sample*")), "lists other genes"),
        (first, "Only a sample sheet"),
    ):
        with pytest.raises(og.InputError, match=cause):
            og.read_patients(download)
        remove.unlink()


def write_study(folder):
    for name, values in (("rsem", PLAIN), ("rsem_zscores", PLAIN.replace("1.5", "0"))):
        write(folder / f"data_mrna_{name}.txt", tabbed(values.replace("gene", "Hugo_Symbol")))
        meta = f"genetic_alteration_type: MRNA_EXPRESSION\ndata_filename: data_mrna_{name}.txt\n"
        write(folder / f"meta_mrna_{name}.txt", meta)
        write(folder / "normals" / f"meta_mrna_{name}.txt", meta)
        write(folder / "normals" / f"data_mrna_{name}.txt", tabbed("Hugo_Symbol n1/TP53 9"))
    write(folder / "._meta_mrna.txt", "\0\5")
    write(folder / "data_clinical_sample.txt", tabbed("#a b/#1 1/SAMPLE_ID PATIENT_ID/s1 2/s2 1"))
    patients = "#a b c/#1 1 1/PATIENT_ID OS_STATUS OS_MONTHS/1 0:LIVING 20/2 1:DECEASED 9.5"
    write(folder / "data_clinical_patient.txt", tabbed(patients))
    return folder


@pytest.mark.parametrize("packing", [None, "gztar", "zip"])
def test_a_cbioportal_study(packing, tmp_path):
    path = write_study(tmp_path / "top" / "study")
    if packing:
        path = shutil.make_archive(tmp_path / "study", packing, path.parent)
    assert_reads(path)
    cohort = og.read_cohort(path)
    assert (cohort.name, cohort.time_unit) == ("study", "months")
    assert cohort.y.tolist() == [(True, 9.5), (False, 20)]
    own = write(tmp_path / "own.csv", "sample,time,event\ns1,3,0\ns2,4,1\n")
    assert og.read_cohort(path, own).y.tolist() == [(False, 3), (True, 4)]


@pytest.mark.parametrize("member", ["../escaped.txt", "{}/escaped.txt", "link/escaped.txt"])
def test_an_archive_writes_nothing_outside_its_folder(member, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(archives.tempfile, "tempdir", str(scratch))
    with tarfile.open(tmp_path / "study.tar.gz", "w:gz") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo(member.format(tmp_path)), io.BytesIO())
    with pytest.raises(og.InputError, match=r"study\.tar\.gz"):
        og.read_patients(tmp_path / "study.tar.gz")
    assert not list(tmp_path.rglob("escaped.txt"))


def many_genes(change):
    genes = shipped_table().rows.symbol[:250]
    return "gene s1 s2/" + "/".join(change(gene, n / 16) for n, gene in enumerate(genes))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (tabbed(TEXTS["old.gct"].replace("/3 2/", "/4 2/")), "promises 4 rows"),
        (SERIES.replace("!series_matrix_table_end\n", ""), "cut off"),
        (SERIES.split('"a_at"')[0] + "!series_matrix_table_end\n", "supplementary file"),
        (tabbed("gene s1/ENSMUSG00000059552 1/ENSMUSG00000020122 2"), "another species"),
        (tabbed(many_genes(lambda gene, x: f"{gene.capitalize()} {x} 1")), "mouse or rat"),
        (tabbed(many_genes(lambda gene, x: f"{gene} {x} {2**x}")), "mixed units: 's1' look logged"),
        (tabbed("TP53 EGFR KRAS/1 2 3/4 5 6"), "no sample ids"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 15\n", "Git LFS"),
        ("<!DOCTYPE html>\n<html>Sign in</html>", "web page"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, cause, tmp_path):
    with pytest.raises(og.InputError, match=rf"odd\.txt: .*{cause}"):
        og.read_patients(write(tmp_path / "odd.txt", text))


def test_input_past_a_limit_is_refused(tmp_path, monkeypatch):
    with (tmp_path / "huge.tsv").open("wb") as file:
        file.truncate(streams.MOST_BYTES + 1)
    write(tmp_path / "line.tsv.gz", "1" * (streams.MOST_LINE + 1))
    write(tmp_path / "promise.gct", tabbed(TEXTS["old.gct"].replace("/3 2/", "/900000 9000/")))
    write(tmp_path / "long.tsv", tabbed(PLAIN))
    monkeypatch.setattr(limits, "MOST_ROWS", 2)
    for path in tmp_path.iterdir():
        with pytest.raises(og.InputError, match=f"{path.name}: It .* over"):
            og.read_patients(path)


def test_clinical_columns_beside_the_genes_are_not_genes(tmp_path):
    VALUES.T.assign(age=[60, 70], time=[5, 9], event=[1, 0]).to_csv(both := tmp_path / "both.csv")
    cohort = og.read_cohort(both, both)
    assert (cohort.genes, cohort.covariates) == (list(VALUES.index), ["age"])
    VALUES.T.assign(fu=[5, 9], gone=[1, 0]).to_csv(both)
    assert og.read_cohort(both, both, time="fu", event="gone").genes == list(VALUES.index)


def test_an_old_arrays_negative_intensities_can_be_modelled(cohort):
    X = (2 ** cohort.X[cohort.genes] - 20).round()
    model = og.Ensemble().fit(X, cohort.y)
    assert model.preprocessor_.scalers_[0].units == "linear"
    assert model.score(X, cohort.y) > 0.7
