"""Cohorts and machines at their worst. Each ends in a right result or a clear error."""

import json
import resource
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import oncograph as og
from oncograph.cohort.simulation import simulate
from oncograph.io.results import files_in, results_folder, sha256


def with_holes(table):
    return table.mask(np.random.default_rng(0).random(table.shape) < 0.3)


# Each changes the expression and the clinical table of 60 patients.
CASES = {
    "20 patients": lambda x, c: (x.iloc[:, :20], c),
    "3 events": lambda x, c: (x, c.assign(OS_status=[1] * 3 + [0] * 57)),
    "all times tied": lambda x, c: (x, c.assign(OS_days=100)),
    "half the genes constant": lambda x, c: (x.where(np.indices(x.shape)[0] % 2 == 0, 5.0), c),
    "30% missing": lambda x, c: (with_holes(x), c.assign(**with_holes(c[["age", "stage"]]))),
    "separation": lambda x, c: (x, c.assign(sex=c.OS_status.map({1: "male", 0: "female"}))),
    "no edges": lambda x, c: (x.apply(np.random.default_rng(0).permuted, axis=1, raw=True), c),
}


def write_case(change, folder):
    simulation = simulate(patients=60, genes=80, seed=4)
    expression, clinical = change(simulation.expression, simulation.clinical)
    expression.to_csv(folder / "genes.csv")
    clinical.to_csv(folder / "clinical.csv", index=False)
    return folder / "genes.csv", "--clinical", folder / "clinical.csv"


@pytest.mark.parametrize(
    "model", [("ensemble",), ("surv-gcnn",), ("ensemble", "--label", "OS_status")], ids=" ".join
)
@pytest.mark.parametrize("case", CASES)
def test_a_hard_cohort_trains_predicts_and_is_explained(case, model, run, tmp_path):
    data = write_case(CASES[case], tmp_path)
    run("train", *data, "--model", *model, "--splits", 2, "--jobs", 1, "--out", tmp_path / "model")
    run("predict", tmp_path / "model", *data, "--out", tmp_path / "risks")
    risks = pd.read_csv(tmp_path / "risks/predictions.csv", index_col=0)
    assert np.isfinite(risks.risk).all()
    assert risks.risk.nunique() > 10
    assert risks.filter(like="survival_").stack().between(0, 1).all()
    if case == "separation":
        died = pd.read_csv(data[2]).OS_status.to_numpy() == 1
        assert risks.risk[died].median() > risks.risk[~died].median()
    saved = og.load_model(tmp_path / "model")
    result = og.explain_model(saved, og.read_patients(data[0], data[2]))
    assert np.isfinite(result.genes.importance).all()
    assert result.graph.nnz == 0 or case != "no edges"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda x, c: (0 * x + 5, c), "No gene varies"),
        (lambda x, c: (x, c.assign(OS_status=[1] + [0] * 59)), "single event"),
    ],
)
def test_a_hopeless_cohort_is_refused(change, cause, refuse, tmp_path):
    data = write_case(change, tmp_path)
    assert cause in refuse("train", *data, "--jobs", 1, "--out", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def contents(folder):
    return {name: sha256(folder / name) for name in files_in(folder)}


@pytest.fixture
def earlier(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "results" / "model")


def test_a_full_disk_leaves_earlier_results(earlier, trained, data, refuse):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        message = refuse("train", *data, "--splits", 0, "--out", earlier, "--overwrite")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "Free some space" in message
    assert list(earlier.parent.iterdir()) == [earlier]
    assert contents(earlier) == contents(trained)


def test_of_two_runs_into_one_folder_the_later_is_refused(tmp_path):
    def slow_run():
        with results_folder(tmp_path / "out", {"command": "train"}, False) as slow:
            (slow / "who").write_text("slow")
            with results_folder(tmp_path / "out", {"command": "train"}, False) as quick:
                (quick / "who").write_text("quick")

    with pytest.raises(og.InputError, match="already holds results"):
        slow_run()
    assert [path.read_text() for path in tmp_path.rglob("who")] == ["quick"]


KILLED = """
import os, sys
from pathlib import Path
from oncograph.io.results import results_folder
left = int(sys.argv[2])
def die(event, arguments):
    global left
    if event == "os.rename" and (left := left - 1) < 0:
        os._exit(9)
sys.addaudithook(die)
with results_folder(Path(sys.argv[1]), {"command": "train"}, True) as folder:
    (folder / "model.json").write_text("half")
"""


@pytest.mark.parametrize("renames", [0, 1])
def test_a_kill_during_a_save_leaves_earlier_results(earlier, trained, renames):
    assert subprocess.run([sys.executable, "-c", KILLED, earlier, str(renames)]).returncode == 9
    og.load_model(earlier)
    assert contents(earlier) == contents(trained)
    assert json.loads((earlier / "run.json").read_text())["command"] == "train"
