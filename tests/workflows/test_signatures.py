"""A signature, a list of genes and a published signature in every command."""

import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from oncograph.cli import main

QUICK = ["--jobs", 1, "--splits", 3, "--repeats", 1]


@pytest.fixture(scope="module")
def parts(simulation, files, tmp_path_factory):
    """Training patients, and new ones with all genes and with every other one."""
    folder, logs = tmp_path_factory.mktemp("parts"), simulation.expression
    for name, part in {"old": logs.iloc[:, :130], "new": logs.iloc[:, 130:]}.items():
        part.to_csv(folder / f"{name}.csv")
    logs.iloc[::2, 130:].to_csv(folder / "array.csv")
    return folder


@pytest.fixture(scope="module")
def panel(parts, files):
    arguments = ["train", parts / "old.csv", "--clinical", files["clinical"], *QUICK]
    arguments += ["--model", "signature", "--set", "size=8", "--validate", parts / "array.csv"]
    assert main([*map(str, arguments), "--out", str(parts / "panel")]) == 0
    return parts / "panel"


def test_train_writes_the_formula_and_what_the_folds_say(panel, parts):
    table, report = pd.read_csv(panel / "signature.csv"), (panel / "report.html").read_text()
    assert list(table) == ["gene", "coefficient", "centre", "scale"]
    assert len(table) == 8
    assert set(table.gene) < set(pd.read_csv(parts / "array.csv", index_col=0).index)
    assert all(f"z(<i>{gene}</i>)" in report for gene in table.gene)
    assert pd.read_csv(panel / "validation" / "validation.csv").c_index[0] > 0.6

    sizes = pd.read_csv(panel / "signature_sizes.csv", index_col="size").c_index
    assert sizes["8"] == pytest.approx(
        json.loads((panel / "verdict.json").read_text())["with_genes"]
    )
    assert sizes.index[[0, -1]].tolist() == ["1", "all"]
    chosen = pd.read_csv(panel / "signature_genes.csv")
    assert chosen.folds.sum() == 3 * 8
    assert set(chosen.gene[chosen.in_signature]) == set(table.gene)


def test_the_folder_and_its_table_predict_what_the_formula_does(panel, parts, files, run, tmp_path):
    table = pd.read_csv(panel / "signature.csv", index_col="gene")
    logs = pd.read_csv(parts / "new.csv", index_col=0).loc[table.index]
    logs.to_csv(tmp_path / "lab.csv")
    expected = ((logs.T - table.centre) / table.scale) @ table.coefficient
    for model in (panel, panel / "signature.csv"):
        out = tmp_path / model.stem
        run("predict", model, tmp_path / "lab.csv", "--clinical", files["clinical"], "--out", out)
        predicted = pd.read_csv(out / "predictions.csv", index_col="patient")
        assert_allclose(predicted.gene_score, expected[predicted.index], atol=1e-5)
    assert not predicted.filter(like="survival").size
    assert "trained on" not in (out / "report.html").read_text()


def test_its_table_is_not_judged_on_its_own_patients(panel, parts, files, refuse, tmp_path):
    data = [parts / "old.csv", "--clinical", files["clinical"], "--out", tmp_path / "out"]
    assert "trained on 130 of these" in refuse("validate", panel / "signature.csv", *data)
    assert "trained on 130 of these" in refuse(
        "compare", *data, "--models", panel / "signature.csv"
    )


def test_no_study_of_the_atlas_validates_it(real, run, refuse, tmp_path):
    train, test = (real / "independent" / f"breast_{n}.tsv.gz" for n in ("NKI", "Sotiriou2003"))
    options = ["--model", "signature", "--genes", test, "--splits", 0, "--out"]
    run("train", train, *options, tmp_path / "saw")
    for model in (tmp_path / "saw", tmp_path / "saw" / "signature.csv"):
        assert "--leave-out breast_Sot" in refuse("validate", model, test, "--out", tmp_path / "v")
    run("train", train, "--validate", test, *options, tmp_path / "blind")
    assert "breast_Sotiriou2003" in (tmp_path / "blind" / "verdict.json").read_text()
    assert (tmp_path / "blind" / "validation" / "validation.csv").exists()


def test_a_published_signature_of_a_label(panel, parts, files, run, refuse, tmp_path):
    data = [parts / "new.csv", "--clinical", files["clinical"], "--label", "sex"]
    run("validate", panel / "signature.csv", *data, "--out", tmp_path / "valid")
    row = pd.read_csv(tmp_path / "valid" / "validation.csv").iloc[0]
    assert 0.2 < row.c_index < 0.8
    assert pd.isna(row.brier)
    assert not (tmp_path / "valid" / "figures" / "calibration.svg").exists()
    assert "model folder" in refuse(
        "explain", panel / "signature.csv", *data, "--out", tmp_path / "x"
    )


def test_a_short_list_of_genes_may_have_been_chosen_on_the_patients(panel, data, run, tmp_path):
    options = ["--genes", panel / "signature.csv", "--splits", 0, "--out", tmp_path / "out"]
    assert "Only 8 genes were given" in run("train", *data, *options)


def test_compare_takes_a_file_and_a_list_of_genes(panel, parts, files, run, tmp_path):
    (file := tmp_path / "Theirs.csv").write_bytes((panel / "signature.csv").read_bytes())
    data = [parts / "new.csv", "--clinical", files["clinical"], "--genes", parts / "array.csv"]
    models = ["--models", f"Signature,lasso,{file}", "--splits", 2, "--jobs", 1]
    assert "Limited to 120 of the 120" in run("compare", *data, *models, "--out", tmp_path / "out")
    scores = pd.read_csv(tmp_path / "out" / "scores.csv").dropna(subset="c_index")
    assert set(scores.model) == {"clinical", "signature", "lasso", "Theirs.csv"}
    assert str(file) in json.loads((tmp_path / "out" / "run.json").read_text())["inputs"]


def test_explain_allows_for_all_genes_or_tests_none(panel, parts, files, run, tmp_path):
    genes = pd.read_csv(panel / "signature.csv").gene
    pd.read_csv(parts / "old.csv", index_col=0).loc[genes].to_csv(tmp_path / "lab.csv")
    options = ["--clinical", files["clinical"], "--permutations", 19, "--jobs", 1, "--out"]
    run("explain", panel, parts / "old.csv", *options, tmp_path / "whole")
    table = pd.read_csv(tmp_path / "whole" / "genes.csv")
    assert set(table.gene[table.importance != 0]) == set(genes)
    assert table.p.notna().sum() > 200
    assert "no p-values" in run("explain", panel, tmp_path / "lab.csv", *options, tmp_path / "few")
    assert pd.read_csv(tmp_path / "few" / "genes.csv").p.isna().all()
