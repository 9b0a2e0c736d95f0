"""Matrices with more in them than ids and numbers, and those of other programs."""

import gzip
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose

from oncograph import InputError
from oncograph.io.expression import read_matrix
from oncograph.io.matrices.frames import matrix_from_frame

R_FILES = Path(__file__).parent / "r_files"
VALUES = pd.DataFrame({"s1": [1.5, 4, 7], "s2": [2, 5.25, 8]}, ["TP53", "EGFR", "KRAS"])


def assert_holds(matrix, values=VALUES):
    assert (matrix.rows, matrix.columns) == (list(values.index), list(values))
    assert_allclose(matrix.values, values, rtol=1e-6)


@pytest.fixture(params=["csv", "parquet", "xlsx", "memory"])
def read(request, tmp_path):
    """Save a DataFrame with its index, and read it back."""

    def read(frame):
        if request.param == "memory":
            return matrix_from_frame(frame)
        path = tmp_path / f"table.{request.param}"
        {"csv": frame.to_csv, "parquet": frame.to_parquet, "xlsx": frame.to_excel}[request.param](
            path
        )
        return read_matrix(path)

    return read


def write_h5ad(path, X, var, layers=None):
    # anndata cannot yet write the type that pandas 3 gives to text.
    obs = pd.DataFrame(index=VALUES.columns.astype(object))
    var = var.astype({name: object for name in var if var[name].dtype.kind == "O"})
    var.index = var.index.astype(str).astype(object)
    anndata.AnnData(X, obs, var, layers=layers).write_h5ad(path)
    return path


@pytest.mark.parametrize("numbers", [[0, 1, 2], [1, 2, 3], [10, 2, 9]])
@pytest.mark.parametrize("heading", ["gene", "ID", "feature"])
def test_row_numbers_are_not_ids(read, numbers, heading):
    assert_holds(read(VALUES.reset_index(names=heading).set_axis(numbers)))


def test_row_numbers_twice_over_and_before_entrez_ids(read):
    entrez = VALUES.set_axis(["7157", "1956", "3845"])
    assert_holds(read(entrez.reset_index(names="gene").reset_index(names="Unnamed: 0")), entrez)
    assert_holds(read(entrez), entrez)


def test_genes_that_are_only_numbered_are_refused(read):
    numbered = pd.DataFrame(np.ones((6, 2)), columns=["s1", "s2"])
    with pytest.raises(InputError, match="only numbered"):
        read(numbered).require_gene_names()
    read(numbered.set_axis([1, 2, 3, 9, 10, 12])).require_gene_names()


def test_row_numbers_in_h5ad(tmp_path):
    var = pd.DataFrame({"gene_name": VALUES.index})
    assert_holds(read_matrix(write_h5ad(tmp_path / "a.h5ad", VALUES.T.to_numpy(), var)))


def test_one_table_keeps_its_text_and_dates_for_the_samples(read):
    table = VALUES.T.assign(sex=["male", None], seen=[20110915, 20120101], futime=[0.1, 9])
    matrix = read(table).transposed()
    assert matrix.rows == [*VALUES.index, "futime"]
    assert matrix.sample_table(["futime"]).to_dict("list") == {
        "sample": ["s1", "s2"],
        "sex": ["male", ""],
        "seen": ["20110915", "20120101"],
        "futime": ["0.1", "9"],
    }


def test_text_far_down_a_column(read):
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(90, 3)), [f"p{n}" for n in range(90)], VALUES.index)
    table = values.assign(remark=[None] * 89 + ["moved"], age=["60"] * 89 + [">89"])
    matrix = read(table)
    assert_holds(matrix, values)
    assert matrix.row_facts.iloc[-1].to_dict() == {"remark": "moved", "age": ">89"}
    with pytest.raises(InputError, match="'low' in row 'p89', column 'MYC'"):
        read(values.assign(MYC=["1.5"] * 89 + ["low"]))


def test_rows_of_text_describe_the_samples(read):
    matrix = read(VALUES.T.assign(status=["dead", "unknow"]).astype(str).T)
    assert_holds(matrix)
    assert matrix.sample_table().status.tolist() == ["dead", "unknow"]


def test_spaces_between_thousands(read):
    assert_holds(
        read((VALUES * 1000).map(lambda x: f"{x:,.0f}".replace(",", "\u202f"))), VALUES * 1000
    )


def test_a_multiindex(tmp_path):
    table = VALUES.set_axis(pd.MultiIndex.from_arrays([VALUES.index, [7157, 1956, 3845]]))
    table = table.rename_axis(["symbol", "entrez"])
    table.columns = pd.MultiIndex.from_product([["tumour"], VALUES.columns])
    table.to_parquet(tmp_path / "a.parquet")
    assert_holds(read_matrix(tmp_path / "a.parquet"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig", "utf-8"])
@pytest.mark.parametrize("name", ["a.txt", "a.xls", "a.tsv.gz"])
def test_excels_encodings(encoding, name, tmp_path):
    values = VALUES.set_axis(["Müller", "Hôpital"], axis=1)
    content = values.to_csv(sep="\t", lineterminator="\r\n").encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    assert_holds(read_matrix(tmp_path / name), values)


def test_an_accent_far_down_a_matrix(tmp_path):
    values = pd.DataFrame(np.ones((20_000, 2)), [f"g{n}" for n in range(20_000)], ["a", "b"])
    values = values.rename({"g19999": "µ"})
    values.to_csv(tmp_path / "a.csv", encoding="cp1252")
    assert_holds(read_matrix(tmp_path / "a.csv"), values)


def test_control_characters_leave_the_names(tmp_path):
    values = VALUES.reindex([*VALUES.index, *"ABCDEFGHIJKLMNOPQRSTUVWXYZ"], fill_value=1)
    values.rename({"TP53": "a\vb"}).rename(columns={"s1": "c\1d"}).to_csv(tmp_path / "a.csv")
    matrix = read_matrix(tmp_path / "a.csv")
    assert (matrix.rows[0], matrix.columns[0]) == ("a b", "c d")


def test_the_sheet_with_the_values(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Holds": ["genes"]}, ["S1"]).to_excel(book, sheet_name="Contents")
        VALUES.to_excel(book, sheet_name="S1")
    assert_holds(read_matrix(tmp_path / "a.xlsx"))


@pytest.mark.parametrize("state", ["absent", "scaled", "filled"])
def test_h5ad_layers(state, tmp_path):
    right, wrong = VALUES.T.to_numpy(), -VALUES.T.to_numpy()
    X = {"absent": None, "scaled": wrong, "filled": right}[state]
    var = pd.DataFrame({"mean": 0.0, "std": 1.0} if state == "scaled" else {}, VALUES.index)
    layers = {"counts": wrong, "log_tpm": wrong if state == "filled" else right}
    assert_holds(read_matrix(write_h5ad(tmp_path / "a.h5ad", X, var, layers)))


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_stata_and_spss(suffix, tmp_path):
    table = VALUES.T.assign(id=[1001.0, 1002.0])
    getattr(pyreadstat, f"write_{suffix}")(table, tmp_path / f"a.{suffix}")
    assert_holds(read_matrix(tmp_path / f"a.{suffix}"), VALUES.T.set_axis(["1001", "1002"]))


@pytest.mark.parametrize(
    "header",
    ["Code Class,Name,Accession", "Class Name,Probe Name,Avg Count"],
)
def test_nanostrings_controls_are_not_genes(header, tmp_path):
    rows = [f"{header},s1,s2", "Positive,POS_A(128),1,900,900", "Negative,NEG_A(0),1,2,3"]
    rows += ["Endogenous,TP53,1,1.5,2", "Endogenous,EGFR,1,4,5.25", "Housekeeping,KRAS,1,7,8"]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    assert_holds(read_matrix(tmp_path / "a.csv"))


@pytest.mark.parametrize(
    ("place", "header"),
    [
        ("{}.genes.results", "gene_id transcript_id(s) length TPM FPKM"),
        ("{}/rsem/out.genes.results", "gene_id transcript_id(s) length TPM FPKM"),
        ("{}_quant/quant.genes.sf", "Name Length EffectiveLength TPM NumReads"),
    ],
)
def test_a_file_for_each_sample(place, header, tmp_path):
    for sample, step in (("s1", 1), ("s2", -1)):
        rows = [f"{gene} 9 9 {value} 9" for gene, value in VALUES[sample][::step].items()]
        path = tmp_path / place.format(sample)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([header, *rows]).replace(" ", "\t"))
        path.with_name("quant.sf").touch()
    assert_holds(read_matrix(tmp_path))


@pytest.mark.parametrize(
    ("name", "mend"),
    [("s1/quant.sf", "tximport"), ("a.CEL.gz", "rma"), ("a.RCC", "nSolver"), ("a.pkl", "parquet")],
)
def test_what_is_not_read_is_named_with_its_export(name, mend, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    for path in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match=f"{name}: .*{mend}"):
            read_matrix(path)


@pytest.mark.parametrize("name", ["matrix.rds", "sparse.rds", "row_numbers.rds", "frame.rds"])
def test_r_matrices(name):
    assert_holds(read_matrix(R_FILES / name), VALUES.T if name == "frame.rds" else VALUES)


@pytest.mark.parametrize("name", ["counts.rds", "doubles.rds"])
def test_rs_missing_values_are_no_numbers(name):
    assert_allclose(read_matrix(R_FILES / name).values[:, 0], [10, np.nan, 70])


@pytest.mark.parametrize(
    "name", ["list.rds", "workspace.RData", "expression_set.rds", "experiment.rds", "ranged.rds"]
)
def test_r_objects_bring_their_samples(name):
    matrix = read_matrix(R_FILES / name)
    assert_holds(matrix)
    (table,) = matrix.tables.values()
    assert table.to_numpy().tolist() == [
        ["s1", "5", "True", "61", "Hôpital", "Dead", "", "2011-09-15", "2011-09-15 00:00:00"],
        ["s2", "9", "False", "", "", "Alive", "B", "", ""],
    ]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("two_matrices.RData", "'values', 'other'.*saveRDS"),
        ("vector.rds", "no matrix.*write.csv"),
        ("unnamed.rds", "no column names"),
    ],
)
def test_r_files_without_one_matrix(name, cause):
    with pytest.raises(InputError, match=cause):
        read_matrix(R_FILES / name)


@pytest.mark.parametrize("suffix", ["rds", "RData", "sav", "dta", "h5ad", "parquet", "xlsx"])
def test_a_damaged_file(suffix, tmp_path):
    (tmp_path / f"a.{suffix}").write_bytes((R_FILES / "experiment.rds").read_bytes()[:200])
    with pytest.raises(InputError, match=f"a.{suffix}: "):
        read_matrix(tmp_path / f"a.{suffix}")
