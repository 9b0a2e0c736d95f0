"""Downloads, from the server in `mirror.py`."""

import gzip
import io
import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from mirror import HALLMARK
from test_expression_formats import PLATFORM, SERIES, write_study

import oncograph as og
from oncograph.evaluation import survival_paper
from oncograph.io.public import names

HUMANNET = "/humannet/HumanNet-XC.tsv.gz"
GMT = b"SET\thttp://x\tTP53\tEGFR\n"


pytestmark = pytest.mark.usefixtures("cache")


def test_names_make_a_whole_analysis(tcga, server, run, monkeypatch):
    command = ("train", "tcga-brca", "--network", "genemania", "--splits", 0, "--overwrite")
    assert "Covariates: sex, stage" in run(*command, "--out", "tcga-brca")
    record = json.loads(Path("tcga-brca/run.json").read_text())
    assert len(record["downloads"]) == 5
    for path, credit in record["downloads"].items():
        assert credit["sha256"] == record["inputs"][path]
        assert set(credit) == {"licence", "citation", "address", "date", "bytes", "sha256"}
    server.asked.clear()
    run(*command, "--out", "tcga-brca")  # the results folder does not hide the name
    assert server.asked == []
    assert og.read_cohort("TCGA-BRCA", "TCGA-LUSC").covariates == ["sex", "stage"]
    monkeypatch.setattr(names, "TCGA_CODES", ("BRCA", "LUAD"))
    assert "Borrowed from TCGA-LUAD." in run("check", "TCGA-BRCA", "--borrow", "TCGA")
    assert "Validated on 80 patients" in run("predict", "tcga-brca", "TCGA-LUAD", "--out", "new")


def test_a_bare_reproduce_fetches_the_papers_data(tcga, run, monkeypatch):
    monkeypatch.setattr(survival_paper, "TABLE_1", {"BRCA": survival_paper.TABLE_1["BRCA"]})
    monkeypatch.setattr(survival_paper, "meets_rule", bool)
    run("reproduce", "survival", "--splits", 2, "--set", "epochs=1", "--jobs", 1, "--out", "out")
    scores = pd.read_csv("out/scores.csv")
    assert set(scores.cohort) == {"TCGA-BRCA"}
    assert "surv-gcnn-network" in set(scores.model)


def test_each_other_name_reads_as_its_file_does(server, run):
    with zipfile.ZipFile(reactome := io.BytesIO(), "w") as archive:
        archive.writestr("ReactomePathways.gmt", GMT)
    study = shutil.make_archive("packed", "gztar", write_study(Path("top/a_study")).parent)
    string = "/string/protein.{0}.v12.5/9606.protein.{0}.v12.5.txt.gz"
    packed = {
        HUMANNET: "7157\t1956\t2.5\n",
        string.format("links"): "protein1 protein2 combined_score\n9606.ENSP1 9606.ENSP2 900\n",
        string.format(
            "info"
        ): "#string_protein_id\tpreferred_name\n9606.ENSP1\tTP53\n9606.ENSP2\tEGFR\n",
        "/geo/series/GSE78nnn/GSE78220/matrix/GSE78220_series_matrix.txt.gz": SERIES,
        "/geo/platforms/GPLnnn/GPL9/annot/GPL9.annot.gz": PLATFORM,
    }
    server.files = {route: gzip.compress(text.encode()) for route, text in packed.items()} | {
        HALLMARK: GMT,
        "/reactome/ReactomePathways.gmt.zip": reactome.getvalue(),
        "/cbioportal/a_study.tar.gz": Path(study).read_bytes(),
        "/omnipath/interactions?datasets=collectri&genesymbols=1&format=tsv": (
            b"source_genesymbol\ttarget_genesymbol\nTP53\tEGFR\n"
        ),
        "/zenodo/7689627/files/cancermine_collated.tsv": (
            b"cancer_normalized\tgene_entrez_id\nbreast cancer\t7157\n"
        ),
        "/hgnc/tsv/tsv/hgnc_complete_set.txt": (
            b"symbol\tprev_symbol\tentrez_id\tensembl_gene_id\nNEW\tTP53\t7157\t\n"
        ),
    }
    printed = run("fetch", "GSE78220", "string")
    assert "GPL9.annot.gz" in printed
    assert "Licence: CC BY 4.0. Cite: STRING" in printed
    for name in ("string", "humannet", "collectri"):
        assert og.read_network(name).genes == ["TP53", "EGFR"]
    for name in ("hallmark", "reactome"):
        assert og.read_gene_sets(name) == {"SET": ["TP53", "EGFR"]}
    for name in ("a_study", "GSE78220"):
        assert og.read_cohort(name).genes == ["TP53", "EGFR", "KRAS"]
    assert og.read_gene_disease("cancermine") == {"BRCA": ["TP53"]}
    assert og.read_gene_table("hgnc").names(["TP53"]) == ["NEW"]


@pytest.mark.parametrize(
    ("name", "reply", "cause"),
    [
        ("hallmark", 403, "answered 403; check the name"),
        ("hallmark", 503, "answered 503, so it is busy"),
        ("hallmark", (GMT, 5000), "broke off"),
        ("hallmark", b"\n<!DOCTYPE html>\t<html>reCAPTCHA</html>", "web page"),
        ("hallmark", b"Something is not entirely good:\n", "not entirely good"),
        ("hallmark", b"", "in place of the data"),
        ("humannet", b"<html>Moved</html>", "web page"),
        ("humannet", gzip.compress(GMT * 99)[:-9], "cut off"),
        ("TCGA-CDR", GMT, "checksum"),
    ],
)
def test_a_bad_download_never_enters_the_cache(server, refuse, cache, name, reply, cause):
    remote = names.dataset(name).main
    server.files[f"/{remote.service.name}/{remote.route}"] = reply
    assert cause in refuse("fetch", name)
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_passing_fault_is_retried(server):
    server.files[HALLMARK] = [504, (GMT[:9], len(GMT)), GMT]
    assert og.read_gene_sets("hallmark") == {"SET": ["TP53", "EGFR"]}
    assert server.agents == {f"oncograph/{og.__version__}"}


def test_offline_the_message_says_where_to_put_the_file(refuse):
    message, remote = refuse("fetch", "hallmark"), names.dataset("hallmark").main
    assert remote.address in message
    Path(message.rpartition("save it as ")[2].removesuffix(".")).write_bytes(GMT)
    assert og.read_gene_sets("hallmark") == {"SET": ["TP53", "EGFR"]}


def test_a_series_on_two_platforms_lists_them(server, refuse):
    links = "".join(f'<a href="GSE7-GPL{n}_series_matrix.txt.gz">' for n in (1, 2))
    server.files["/geo/series/GSEnnn/GSE7/matrix/"] = links.encode()
    assert "'GSE7-GPL1', 'GSE7-GPL2'" in refuse("fetch", "GSE7")


def test_the_list_and_unknown_names(run, refuse, server):
    assert all(name in run("fetch") for name in ("TCGA-BRCA", "collectri", "CC BY-SA"))
    for name in ("TCGA-XXXX", "../a_b", "strng"):
        assert "not a public name" in refuse("fetch", "string", name)
    assert server.asked == []
