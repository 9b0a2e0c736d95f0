"""One survival model of cohorts that differ in scale, genes, covariates, time unit and hazard."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import oncograph as og
from oncograph.cohort.simulation import simulate
from oncograph.models.catalogue import make_model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, simulation = tmp_path_factory.mktemp("cohorts"), simulate(480, 200, seed=5, effect=1.5)
    logs, table = simulation.expression, simulation.clinical
    in_months = table.assign(OS_months=table.OS_days / 30).drop(columns="OS_days")
    cohorts = {
        "plain": (logs[10:], table),
        "linear": (2 ** logs[:150], in_months.drop(columns="stage")),
        "slow": (logs.sub(logs.mean(axis=1), axis=0), table.assign(OS_days=table.OS_days * 5)),
        "new": (0.5 * logs + 6, table.drop(columns="stage")),
    }
    for number, (name, (values, clinical)) in enumerate(cohorts.items()):
        patients, ids = slice(120 * number, 120 * (number + 1)), list(range(1, 121))
        values.iloc[:, patients].set_axis(ids, axis=1).to_csv(folder / f"{name}.csv")
        clinical[patients].assign(patient=ids).to_csv(folder / f"{name}.clinical.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def matrices(folder):
    return [folder / f"{name}.csv" for name in ("plain", "linear", "slow")]


@pytest.fixture(scope="module")
def pooled(matrices):
    return og.read_cohort(matrices, pool=True)


@pytest.mark.parametrize("name", ["ensemble", "surv-gcnn", "cox-ph", "cox-nnet", "cnn-random"])
def test_every_model_pools_and_scores_a_new_cohort(name, pooled, folder):
    model, new = make_model(name).fit(pooled.X, pooled.y), og.read_cohort(folder / "new.csv")
    assert len(model.used_genes) == 200
    with pytest.warns(UserWarning, match="harmonised"):
        assert model.score(new.X, new.y) > 0.68


def test_a_cohorts_time_unit_and_scale_change_no_risk(pooled):
    X, y, slow = pooled.X.copy(), pooled.y.copy(), (pooled.X.cohort == "slow").to_numpy()
    y["time"][slow] /= 77
    X.loc[(X.cohort == "plain").to_numpy(), pooled.genes] += 3
    before, after = (
        og.Ensemble().fit(*data).predict(data[0]) for data in ((X, y), (pooled.X, pooled.y))
    )
    assert_allclose(after, before, atol=1e-3)


def test_each_cohort_has_its_own_baseline_hazard(pooled):
    model = og.ClinicalCox(time_unit=pooled.time_unit).fit(pooled.X, pooled.y)
    patient, year = pooled.X[:1], {"days": 365, "months": 12}[pooled.time_unit]
    plain, linear, slow, unseen = (
        model.predict_survival(patient.assign(cohort=name), [3 * year]).iloc[0, 0]
        for name in ("plain", "linear", "slow", "elsewhere")
    )
    assert max(plain, linear) + 0.1 < slow
    assert unseen == pytest.approx((plain + linear + slow) / 3, abs=0.03)
    assert model.hazard_ratios().set_index("covariate").hazard_ratio["stage"] > 1.1
    model = og.ClinicalCox().fit(pooled.X, pooled.y)  # the units could differ
    assert model.predict_survival(patient.assign(cohort="elsewhere"), [1]).isna().all(axis=None)


def test_train_and_predict(run, matrices, folder, tmp_path):
    model, out = tmp_path / "model", tmp_path / "out"
    run("train", *matrices, "--pool", "--splits", 2, "--repeats", 1, "--jobs", 1, "--out", model)
    left_out = pd.read_csv(model / "cohorts_left_out.csv")
    assert list(left_out.cohort) == ["plain", "linear", "slow"]
    assert (left_out.c_index > np.maximum(left_out.c_no_genes, 0.68)).all()
    assert json.loads((model / "verdict.json").read_text())["genes_add"]
    printed = run("predict", model, folder / "new.csv", "--network", "string", "--out", out)
    assert "Scored without stage" in printed
    assert "Ignored, since the saved model holds all that it needs: --network." in printed
    # Its patients are numbered as the training ones were, and are others.
    assert "120 patients" in (out / "report.html").read_text()
    assert not pd.read_csv(out / "predictions.csv").training_patient.any()


def test_a_small_panel_that_straddles_the_cohorts_genes_is_enough(pooled, folder):
    X = pooled.X.copy()
    X.loc[X.cohort == "plain", pooled.genes[60:]] = np.nan
    X.loc[X.cohort != "plain", pooled.genes[:30]] = np.nan
    model, new = og.Ensemble().fit(X, pooled.y), og.read_cohort(folder / "new.csv")
    panel = new.X[[*pooled.genes[24:30], *pooled.genes[60:68], "age", "sex"]]
    assert model.assess(panel).table.gene_score.std() > 0
    with pytest.raises(og.InputError, match="it needs 12"):
        model.assess(panel.iloc[:, 4:])
