import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import oncograph as og
from oncograph.cohort.simulation import simulate
from oncograph.io.results import sha256


def test_help_loads_no_numerical_library():
    code = "import sys, oncograph.cli as c; c.main(['--help']); assert 'numpy' not in sys.modules"
    printed = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    )
    assert "predict" in printed.stdout


def test_check(run, data, simulation):
    (summary,) = json.loads(run("check", *data, "--json"))
    expected = {"cohort": "simulated", "patients": 200, "genes": 240, "dropped": []}
    expected |= {
        "events": simulation.clinical.OS_status.sum(),
        "covariates": ["age", "sex", "stage"],
    }
    assert {key: summary[key] for key in expected} == expected
    printed = run("check", *data, "--units", "linear", "--covariates", "Age")
    assert "Scale: linear" in printed
    assert "Covariates: age." in printed


def test_train_records_its_run(trained, files):
    record = json.loads((trained / "run.json").read_text())
    assert record["inputs"][str(files["clinical"])] == sha256(files["clinical"])
    assert (record["seed"], record["versions"]["oncograph"]) == (0, og.__version__)
    assert pd.read_csv(trained / "predictions.csv").patient.nunique() == 200
    assert set(pd.read_csv(trained / "scores.csv").model) == {"surv-gcnn", "clinical"}
    assert og.load_model(trained).time_unit == "days"


def test_the_seed_decides_the_numbers(run, data, cohort, tmp_path):
    risks = []
    for number, seed in enumerate((3, 3, 4)):
        run(
            "train",
            *data,
            "--model",
            "surv-gcnn",
            "--splits",
            0,
            "--seed",
            seed,
            "--out",
            tmp_path / str(number),
        )
        risks.append(og.load_model(tmp_path / str(number)).predict(cohort.X).tolist())
    assert risks[0] == risks[1] != risks[2]


def test_predict_a_batch_and_one_patient(run, trained, files, simulation, cohort, tmp_path):
    simulation.expression.iloc[::-1, [7]].to_csv(tmp_path / "one.csv")
    for name, expression in (("all", files["expression"]), ("one", tmp_path / "one.csv")):
        run(
            "predict",
            trained,
            expression,
            "--clinical",
            files["clinical"],
            "--out",
            tmp_path / name,
        )
    batch, one = (pd.read_csv(tmp_path / name / "predictions.csv") for name in ("all", "one"))
    pd.testing.assert_frame_equal(one, batch[7:8].reset_index(drop=True), atol=1e-7)
    model = og.load_model(trained)
    assert_allclose(batch.risk, model.predict(cohort.X))
    assert_allclose(
        batch[["survival_1y", "survival_5y"]], model.predict_survival(cohort.X, [365, 1825])
    )


def test_naming_the_outcome_never_costs_the_predictions(run, trained, data, tmp_path):
    printed = run("predict", trained, *data, "--endpoint", "OS", "--out", tmp_path / "out")
    assert "No validation report" in printed
    assert len(pd.read_csv(tmp_path / "out" / "predictions.csv")) == 200


def test_predict_needs_covariates_but_no_outcome(run, refuse, trained, files, simulation, tmp_path):
    command = ["predict", trained, files["expression"], "--out", tmp_path / "out"]
    assert "--clinical" in refuse(*command)
    simulation.clinical[["patient", "age", "sex"]].to_csv(tmp_path / "new.csv", index=False)
    assert "needs 'stage'" in refuse(*command, "--clinical", tmp_path / "new.csv")
    simulation.clinical.iloc[1:, :4].to_csv(tmp_path / "new.csv", index=False)
    run(*command, "--clinical", tmp_path / "new.csv", "--at", 100)
    predictions = pd.read_csv(tmp_path / "out" / "predictions.csv")
    assert predictions.covariates_imputed[:2].tolist() == [3, 0]
    assert predictions.survival_at_100.between(0, 1).all()


def test_own_columns_strata_entry_and_tuning(run, files, simulation, tmp_path):
    clinical = simulation.clinical.rename(columns={"OS_days": "t2", "OS_status": "died"})
    clinical.assign(arm=["x", "y"] * 100, start=clinical.t2 // 3).to_csv(tmp_path / "c.csv")
    data = [files["expression"], "--clinical", tmp_path / "c.csv"]
    options = "--time t2 --event died --entry start --strata sex --covariates arm,age --tune 2"
    options += " --model surv-gcnn"
    run(
        "train",
        *data,
        *options.split(),
        "--splits",
        2,
        "--jobs",
        1,
        "--set",
        "hidden=16",
        "--out",
        tmp_path / "m",
    )
    model = og.load_model(tmp_path / "m")
    assert (model.hidden, model.strata_, model.encoder_.columns) == (16, ["0", "1"], ["arm", "age"])
    run("predict", tmp_path / "m", *data, "--out", tmp_path / "p")
    columns = pd.read_csv(tmp_path / "p" / "predictions.csv").filter(like="survival").columns
    # With no unit stated, no horizon is called a year.
    assert [name.startswith("survival_at_") for name in columns] == [True] * 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--model forest", "'forest' is not a model"),
        ("--set depth=3", "takes 'depth'"),
        ("--model cox-nnet --set hidden=many", "hidden cannot be 'many'"),
        ("--set hidden", "PARAMETER=VALUE"),
        ("--splits 1", "1 splits cannot be made"),
        ("--endpoint PFI", "no columns for PFI"),
        ("--covariates height", "no column 'height'"),
        ("--model clinical --covariates none", "no covariate"),
        ("--seed -1", "--seed"),
        ("--colour red", "--colour"),
    ],
)
def test_bad_options(refuse, data, tmp_path, options, cause):
    assert cause in refuse("train", *data, *options.split(), "--jobs", 1, "--out", tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_network_that_matches_no_gene(refuse, data, tmp_path):
    (tmp_path / "fish.txt").write_text("ENSDARG01\tENSDARG02\nENSDARG01\tENSDARG03\n")
    message = refuse(
        "train", *data[:3], "--network", tmp_path / "fish.txt", "--out", tmp_path / "out"
    )
    assert "fish.txt: The network matches no gene" in message


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        (
            "model.json",
            lambda b: b.replace(b'"format_version": ', b'"format_version": 9'),
            "Upgrade",
        ),
        ("model.json", lambda b: b[:500], "damaged"),
        ("model.json", lambda b: b.replace(b"SIM00001", b"SIM00002"), "damaged"),
        ("model.json", lambda b: b"[]", "damaged"),
        ("model.safetensors", lambda b: b[:-4] + b"abcd", "damaged"),
        ("model.safetensors", None, "damaged"),
        ("model.json", None, "not a model folder"),
    ],
)
def test_a_damaged_or_newer_model(refuse, trained, data, tmp_path, file, damage, cause):
    folder = shutil.copytree(trained, tmp_path / "copy")
    (folder / file).unlink()
    if damage:
        (folder / file).write_bytes(damage((trained / file).read_bytes()))
    message = refuse("predict", folder, *data[:3], "--out", tmp_path / "out")
    assert message.startswith(str(folder))
    assert cause in message


def test_results_are_replaced_only_when_asked_and_nothing_else_ever(run, refuse, data, tmp_path):
    out = tmp_path / "out"
    command = ["train", *data, "--model", "clinical", "--splits", 0, "--out", out]
    run(*command)
    assert "--overwrite" in refuse(*command)
    run(*command, "--overwrite", "--covariates", "age")
    assert "never overwritten" in refuse("predict", out, *data[:3], "--out", out, "--overwrite")
    (out / "notes.txt").write_text("mine")
    assert "'notes.txt'" in refuse(*command, "--overwrite")
    assert og.load_model(out).covariates == ["age"]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_genes_that_carry_nothing_get_no_credit(run, tmp_path):
    files = simulate(patients=200, genes=120, seed=2, effect=0).write(tmp_path)
    printed = run(
        "train",
        files["expression"],
        "--clinical",
        files["clinical"],
        "--jobs",
        1,
        "--out",
        tmp_path / "out",
    )
    assert "no clear sign that the genes carry information beyond age, sex and stage" in printed


def test_compare_writes_its_tables(run, data, cohort, tmp_path):
    printed = run(
        "compare",
        *data,
        "--splits",
        3,
        "--jobs",
        1,
        "--set",
        "cox-ph.epochs=5",
        "--out",
        tmp_path / "out",
    )
    scores, predictions = (
        pd.read_csv(tmp_path / "out" / f"{n}.csv") for n in ("scores", "predictions")
    )
    assert (scores.model.nunique(), len(scores), scores.error.count()) == (12, 36, 0)
    assert (predictions.groupby(["split", "patient"]).size() == 12).all()
    rows = predictions.query("model == 'clinical' and split == 'split_2'")
    test = cohort.X.index.isin(rows.patient)
    model = og.ClinicalCox().fit(cohort.X[~test], cohort.y[~test])
    assert_allclose(rows.risk, model.predict(cohort.X[test]))
    assert scores.c_index[1] == pytest.approx(model.score(cohort.X[test], cohort.y[test]))
    assert "Does the real graph beat the shuffled one?" in printed
    assert not (tmp_path / "out" / "unfinished-fits").exists()


def test_reproduce_applies_the_papers_rule_and_settings(run, refuse, data, tmp_path):
    assert "No cohort is left" in refuse("reproduce", "survival", *data, "--out", tmp_path / "out")
    simulation = simulate(patients=260, genes=100)
    files = simulation.write(tmp_path)
    simulation.expression.to_csv(tmp_path / "TCGA-LUAD.csv")
    printed = run(
        *(
            "reproduce",
            "survival",
            tmp_path / "TCGA-LUAD.csv",
            data[0],
            "--clinical",
            files["clinical"],
        ),
        *("--network", files["network"], "--splits", 2, "--jobs", 1, "--out", tmp_path / "out"),
    )
    assert "Covariates: age, stage." in printed  # Table 1 has no sex
    assert "Left out by the paper's rule" in printed
    (row,) = pd.read_csv(tmp_path / "out" / "table1.csv").itertuples()
    assert (row.cohort, row.patients, row.events) == (
        "TCGA-LUAD",
        260,
        simulation.clinical.OS_status.sum(),
    )
    edges = np.sort(simulation.network.query("source != target").to_numpy(), axis=1)
    assert row.network_edges == len(set(map(tuple, edges)))
    assert pd.read_csv(tmp_path / "out" / "controls" / "scores.csv").model.nunique() == 6
    assert set(pd.read_csv(tmp_path / "out" / "findings.csv").verdict) <= {"Agrees", "Disagrees"}
