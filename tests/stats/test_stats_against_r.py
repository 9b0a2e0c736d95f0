"""Statistics against R's `survival`; reference/make.R wrote the expected values."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import oncograph as og
from oncograph.stats.concordance import harrell_c, harrell_c_estimate
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.curves import kaplan_meier, log_rank
from oncograph.stats.outcome import Outcome
from oncograph.stats.paired import holm
from oncograph.stats.regression import schoenfeld_test

FOLDER = Path(__file__).parents[1] / "reference"
PATIENTS = pd.read_csv(FOLDER / "patients.csv")
R = json.loads((FOLDER / "survival.json").read_text())
COLUMNS = ["age", "stage", "marker"]
X = PATIENTS[COLUMNS].to_numpy(float)


@pytest.fixture(params=R["cases"], ids=lambda c: f"{c['ties']}-{c['stratified']}-{c['delayed']}")
def case(request):
    return request.param


@pytest.fixture
def outcome(case):
    entry = PATIENTS.entry if case["delayed"] else None
    strata = pd.factorize(PATIENTS.centre)[0] if case["stratified"] else None
    return Outcome.of(PATIENTS.time, PATIENTS.event, entry, strata)


@pytest.fixture
def model(case):
    y = og.survival_outcome(
        PATIENTS.time, PATIENTS.event, PATIENTS.entry if case["delayed"] else None
    )
    strata = "centre" if case["stratified"] else None
    return og.ClinicalCox(covariates=COLUMNS, strata=strata, ties=case["ties"]).fit(PATIENTS, y)


def test_likelihood_and_gradient(case, outcome):
    likelihood = PartialLikelihood(outcome, case["ties"])
    loss, gradient = likelihood.loss_and_gradient(X @ case["coefficients"])
    assert -loss == pytest.approx(case["log_likelihood"], abs=1e-8)
    assert_allclose(-gradient, case["martingale"], atol=1e-8)


def test_hazard_ratios_intervals_and_p_values(case, model):
    assert_allclose(model.hazard_ratios().iloc[:, 1:], case["hazard_ratios"], rtol=1e-6)


def test_survival_of_uncentred_patients(case, model):
    survival = model.predict_survival(PATIENTS[:3], [5, 12, 30])
    assert_allclose(survival.T, case["survival"], rtol=1e-6)


def test_schoenfeld(case, outcome):
    each, overall = schoenfeld_test(X, outcome, case["ties"])
    assert_allclose([*each, overall], case["schoenfeld_p"], rtol=1e-6)


def test_concordance_and_its_variance(case, outcome):
    score = PATIENTS.score.to_numpy()
    estimate = harrell_c_estimate(outcome, score)
    assert [harrell_c(outcome, score), estimate.value] == pytest.approx([case["c_index"]] * 2)
    assert estimate.standard_error**2 == pytest.approx(case["c_variance"])


def test_kaplan_meier_and_numbers_at_risk(case, outcome):
    curve = kaplan_meier(outcome)
    ours = np.column_stack(
        [curve.time, curve.survival, curve.low, curve.high, outcome.at_risk(curve.time)]
    )
    assert_allclose(ours[curve.survival > 0], case["kaplan_meier"], rtol=1e-9)


def test_log_rank(case, outcome):
    assert log_rank(outcome, PATIENTS.stage.to_numpy()) == pytest.approx(
        case["log_rank_p"], rel=1e-6
    )


def test_holm():
    adjusted = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005, 0.5, 0.04]))
    assert_allclose(adjusted, np.insert(R["holm"], 2, np.nan))
