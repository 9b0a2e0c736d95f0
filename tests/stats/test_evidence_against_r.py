"""The statistics behind the figures, against R; reference/evidence.R wrote the expected values."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import binomtest
from sklearn import metrics
from sksurv.metrics import cumulative_dynamic_auc

import oncograph as og
from oncograph.stats import accuracy
from oncograph.stats.calibration import net_benefit, observed_with_interval, quantile_groups
from oncograph.stats.cox import baseline_hazard
from oncograph.stats.curves import event_free_curve, step_values
from oncograph.stats.effects import regress, subgroup_effects
from oncograph.stats.meta import random_effects
from oncograph.stats.outcome import Outcome
from oncograph.stats.random_sets import leading_components
from oncograph.stats.regression import fit_cox
from oncograph.stats.survival_band import log_hazard_margin

FOLDER = Path(__file__).parents[1] / "reference"
PATIENTS = pd.read_csv(FOLDER / "patients.csv")
R = json.loads((FOLDER / "evidence.json").read_text())
HORIZON, ROW = R["horizon"], np.arange(1, len(PATIENTS) + 1)
PROBABILITY = expit(PATIENTS.score.to_numpy() - 1.5)
Z = ((PATIENTS.marker - PATIENTS.marker.mean()) / PATIENTS.marker.std()).to_numpy()


def outcome_of(kind, time=PATIENTS.time):
    if kind == "logistic":
        return Outcome.of_labels(PATIENTS.event)
    rival = (ROW % 3 == 0) & (PATIENTS.event == 1) & (kind == "competing")
    return Outcome.of(time, (PATIENTS.event == 1) & ~rival, competing=rival)


def roc_curve(outcome, risk, horizon):
    return accuracy.roc_curve(outcome, outcome, risk, horizon)


def wald(effects):
    return np.column_stack([*effects.ratios, effects.p_values])


@pytest.mark.parametrize("case", R["pooled"])
def test_pooling_equals_metafor(case):
    pooled = random_effects(np.array(case["values"]), np.array(case["errors"]))
    for name in case.keys() - {"values", "errors"}:
        assert_allclose(getattr(pooled, name), case[name], atol=1e-6, err_msg=name)


def test_a_cohort_without_an_estimate_has_no_weight():
    case = R["pooled"][0]
    pooled = random_effects(np.r_[np.nan, 1, case["values"]], np.r_[0.1, 0, case["errors"]])
    assert_allclose(pooled.weights, [0, 0, *case["weights"]], atol=1e-6)
    assert np.isnan(random_effects(np.array([np.nan]), np.array([0.1])).value)


@pytest.mark.parametrize("kind", ["survival", "competing"])
def test_auc_and_its_error_equal_riskregression(kind):
    curve = roc_curve(outcome_of(kind, PATIENTS.time + ROW / 1000), PROBABILITY, HORIZON)
    auc, error = R["auc"][kind]
    assert curve.auc.value == pytest.approx(auc)
    assert np.trapezoid(curve.true_positive_rate, curve.false_positive_rate) == pytest.approx(auc)
    assert curve.auc.standard_error == pytest.approx(error, rel=0.02)


def test_auc_with_tied_times_equals_scikit_survival():
    y = og.survival_outcome(PATIENTS.time, PATIENTS.event)
    expected = cumulative_dynamic_auc(y, y, PROBABILITY, [6, 12, 24])[0]
    found = [roc_curve(outcome_of("survival"), PROBABILITY, t).auc.value for t in (6, 12, 24)]
    assert_allclose(found, expected)


def test_roc_of_labels_equals_scikit_learn():
    curve = roc_curve(outcome_of("logistic"), PROBABILITY, 1)
    expected = metrics.roc_curve(PATIENTS.event, PROBABILITY, drop_intermediate=False)
    found = curve.false_positive_rate, curve.true_positive_rate, curve.thresholds
    assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("horizon", [0.5, 100])
def test_there_is_no_roc_curve_before_the_first_event_or_after_follow_up(horizon):
    assert roc_curve(outcome_of("survival"), PROBABILITY, horizon) is None


@pytest.mark.parametrize("kind", ["survival", "competing"])
def test_calibration_and_net_benefit_equal_r(kind):
    outcome, expected = outcome_of(kind), R["at_horizon"][kind]
    groups = [observed_with_interval(outcome[g], HORIZON) for g in quantile_groups(PROBABILITY, 3)]
    assert_allclose([[g.value, g.low, g.high] for g in groups], expected["calibration"])
    benefit = net_benefit(outcome, PROBABILITY, HORIZON, np.array(R["thresholds"]))
    assert_allclose(benefit, expected["net_benefit"])


@pytest.mark.parametrize("positives", [0, 7, 20])
def test_a_share_of_labels_has_wilsons_interval(positives):
    observed = observed_with_interval(Outcome.of_labels(np.arange(20) < positives), 1)
    expected = binomtest(positives, 20).proportion_ci(method="wilson")
    assert_allclose([observed.low, observed.high], expected, atol=1e-12)


def test_a_group_whose_follow_up_ends_early_keeps_its_risk_so_far():
    observed = observed_with_interval(Outcome.of([1, 2, 3, 4], [1, 1, 1, 0]), 5)
    assert (observed.value, observed.high, observed.followed) == (pytest.approx(0.75), 1, False)


def test_cumulative_incidence_band_equals_r():
    curve = event_free_curve(outcome_of("competing"))
    found = np.column_stack([curve.time, 1 - curve.survival, 1 - curve.high, 1 - curve.low])
    assert_allclose(found, R["incidence"])


@pytest.mark.parametrize("kind", ["cox", "logistic"])
def test_ratios_and_the_test_of_interaction_equal_r(kind):
    outcome, expected, binary = outcome_of(kind), R["regressions"][kind], kind == "logistic"
    covariates, centre = PATIENTS[["age", "stage"]].to_numpy(), PATIENTS.centre.to_numpy(str)
    x = np.column_stack([Z, covariates, centre == "a", centre == "c"])
    assert_allclose(wald(regress(x, outcome, binary=binary)), expected["adjusted"], rtol=1e-5)
    effects, p = subgroup_effects(Z, centre, covariates, outcome, binary=binary)
    assert_allclose(wald(effects), expected["subgroups"], rtol=1e-5)
    assert p == pytest.approx(expected["interaction_p"])


@pytest.mark.parametrize("kind", ["cox", "logistic"])
def test_a_redundant_column_has_no_ratio_and_a_separating_one_is_flagged(kind):
    outcome, binary = outcome_of(kind), kind == "logistic"
    effects = regress(np.column_stack([Z, 2 * Z, np.ones(len(Z))]), outcome, binary=binary)
    assert_allclose(wald(effects)[:1], R["regressions"][kind]["alone"], rtol=1e-5)
    assert np.isnan(wald(effects)[1:]).all()
    assert regress(outcome.event[:, None].astype(float), outcome, binary=binary).separated


def band(risk, patient, error):
    outcome, times = outcome_of("survival"), np.array([5, 12, 30])
    steps, hazard = baseline_hazard(outcome, risk)
    events = np.unique(outcome.time[outcome.event], return_counts=True)[1]
    margin = log_hazard_margin(steps, hazard, events, error, times)
    own = step_values(steps, hazard, times, 0) * np.exp(risk[patient])
    return np.exp(-own[:, None] * np.exp(np.outer(margin, [0, 1, -1])))


def test_a_patients_band_equals_r_for_a_known_risk():
    assert_allclose(band(PATIENTS.score.to_numpy(), 0, 0), R["bands"]["known_risk"])


@pytest.mark.parametrize("patient", range(3))
def test_a_patients_band_is_close_to_r_for_a_fitted_risk(patient):
    x = PATIENTS[["age", "stage", "marker"]].to_numpy()
    x = x - x.mean(axis=0)
    fit = fit_cox(x, outcome_of("survival"), "breslow")
    error = np.sqrt(x[patient] @ fit.covariance @ x[patient])
    found = band(x @ fit.coefficients, patient, error)
    assert_allclose(found, R["bands"]["fitted_risk"][patient], atol=0.04)


def test_leading_components_equal_those_of_an_svd():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 1)) * rng.normal(size=40) + rng.normal(size=(60, 40))
    values -= values.mean(axis=1, keepdims=True)
    sets = np.array([rng.choice(60, 15, replace=False) for _ in range(20)])
    for genes, found in zip(sets, leading_components(values, sets), strict=True):
        expected = np.linalg.svd(values[genes])[2][0]
        assert abs(np.corrcoef(found, expected)[0, 1]) > 0.999
