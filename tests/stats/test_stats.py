"""Statistics against scikit-survival and SciPy, and seeded property tests."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sksurv import metrics
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.nonparametric import kaplan_meier_estimator

from oncograph import InputError, survival_outcome
from oncograph.stats import accuracy
from oncograph.stats.concordance import harrell_c, harrell_c_estimate
from oncograph.stats.cox import PartialLikelihood
from oncograph.stats.outcome import Outcome
from oncograph.stats.paired import paired_t_test
from oncograph.stats.ranks import midranks
from oncograph.stats.regression import fit_cox

seeds = pytest.mark.parametrize("seed", range(8))


def sample(seed, n=120):
    """Times and risks with many ties."""
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=n).round(1)
    death, censoring = rng.exponential(12 * np.exp(-risk)), rng.uniform(0, 30, n)
    return survival_outcome(np.ceil(np.minimum(death, censoring)), death <= censoring), risk


@seeds
@pytest.mark.parametrize("near_end", [False, True])
def test_measures_match_scikit_survival(seed, near_end):
    (train, _), (test, risk) = sample(seed, 400), sample(seed + 100)
    # scikit-survival refuses test patients who outlast the training ones.
    test["event"] &= test["time"] < train["time"].max()
    test["time"] = np.minimum(test["time"], train["time"].max() - 1)
    reference, outcome = Outcome.from_structured(train), Outcome.from_structured(test)
    horizon = test["time"].max() - 1 if near_end else 10.0
    times = np.linspace(2, horizon, 9)
    survival = np.exp(-np.outer(np.exp(risk), times / 12))

    ours = [
        harrell_c(outcome, risk),
        accuracy.uno_c(reference, outcome, risk, horizon),
        accuracy.cumulative_auc(reference, outcome, risk, horizon),
        accuracy.integrated_brier(reference, outcome, survival, times),
    ]
    theirs = [
        metrics.concordance_index_censored(test["event"], test["time"], risk)[0],
        metrics.concordance_index_ipcw(train, test, risk, horizon)[0],
        metrics.cumulative_dynamic_auc(train, test, risk, [horizon])[0][0],
        metrics.integrated_brier_score(train, test, survival, times),
    ]
    assert_allclose(ours, theirs, rtol=1e-9)


@seeds
def test_calibration_matches_scikit_survival(seed):
    y, risk = sample(seed)
    outcome = Outcome.from_structured(y)
    cox = CoxPHSurvivalAnalysis(ties="efron").fit(2 * risk[:, None], y)
    assert accuracy.calibration_slope(outcome, 2 * risk) == pytest.approx(cox.coef_[0], abs=1e-5)
    times, survival = kaplan_meier_estimator(y["event"], y["time"])
    assert accuracy.observed_risk(outcome, 10) == pytest.approx(1 - survival[times <= 10][-1])


def test_events_after_the_training_follow_up_do_not_break_earlier_horizons():
    reference = Outcome.of([1, 2, 3, 4, 5, 6], [1, 0, 1, 0, 1, 0])
    outcome, risk = Outcome.of([1, 2, 7, 9], [1, 1, 1, 1]), np.array([3.0, 2, 1, 0])
    assert accuracy.uno_c(reference, outcome, risk, 4) == 1
    assert accuracy.cumulative_auc(reference, outcome, risk, 4) == 1
    perfect = np.array([[0.0], [0], [1], [1]])
    assert accuracy.brier_scores(reference, outcome, perfect, np.array([4.0])) == [0]
    # Past the end of follow-up nothing can be estimated, and nothing is made up.
    assert np.isnan(accuracy.cumulative_auc(reference, outcome, risk, 8))
    assert np.isnan(accuracy.brier_scores(reference, outcome, perfect, np.array([8.0])))
    assert np.isnan(accuracy.observed_risk(reference, 8))


def test_weights_undo_delayed_entry():
    rng = np.random.default_rng(0)
    risk = rng.normal(size=60_000)
    death = rng.exponential(10 * np.exp(-risk))
    entry = rng.uniform(0, 8, len(risk)) * (rng.random(len(risk)) < 0.8)
    times = np.array([2.0, 6, 10])
    survival = np.exp(-np.outer(np.exp(risk), times / 10))

    def measures(outcome, rows):
        return [
            accuracy.uno_c(outcome, outcome, risk[rows], 10),
            accuracy.cumulative_auc(outcome, outcome, risk[rows], 10),
            *accuracy.brier_scores(outcome, outcome, survival[rows], times),
        ]

    truth, seen = measures(Outcome.of(death, death > 0), slice(None)), death > entry
    assert_allclose(
        measures(Outcome.of(death[seen], seen[seen], entry[seen]), seen), truth, atol=0.006
    )
    assert not np.allclose(measures(Outcome.of(death[seen], seen[seen]), seen), truth, atol=0.02)


@seeds
def test_concordance_equals_a_count_of_all_pairs(seed):
    rng = np.random.default_rng(seed)
    y, risk = sample(seed, 40)
    entry, stratum = np.floor(rng.random(40) * y["time"]), rng.integers(0, 2, 40)
    time, event = y["time"], y["event"]
    scores = [
        (np.sign(risk[i] - risk[j]) + 1) / 2
        for i in np.flatnonzero(event)
        for j in np.flatnonzero((stratum == stratum[i]) & (entry < time[i]))
        if time[j] > time[i] or (time[j] == time[i] and not event[j])
    ]
    outcome = Outcome.of(time, event, entry, stratum)
    assert harrell_c(outcome, risk) == pytest.approx(np.mean(scores))
    assert harrell_c_estimate(outcome, -risk).value == pytest.approx(1 - np.mean(scores))


@seeds
def test_likelihood_ignores_order_and_a_constant(seed):
    y, risk = sample(seed)
    outcome, order = Outcome.from_structured(y), np.random.default_rng(seed).permutation(len(y))
    loss, gradient = PartialLikelihood(outcome).loss_and_gradient(risk)
    moved = PartialLikelihood(outcome[order]).loss_and_gradient(risk[order] + 5000)
    assert moved[0] == pytest.approx(loss)
    assert_allclose(moved[1], gradient[order], atol=1e-9)
    assert np.isfinite(PartialLikelihood(outcome).loss_and_gradient(1e4 * risk)[1]).all()


def test_no_events_or_no_pairs():
    censored = Outcome.of([1, 2, 3], [0, 0, 0])
    loss, gradient = PartialLikelihood(censored).loss_and_gradient(np.arange(3.0))
    assert (loss, gradient.any()) == (0, False)
    assert np.isnan(harrell_c(censored, np.arange(3.0)))
    assert np.isnan(harrell_c(Outcome.of([2, 2, 2], [1, 1, 1]), np.arange(3.0)))


def test_a_redundant_column_is_set_aside():
    y, risk = sample(0)
    outcome = Outcome.from_structured(y)
    fit = fit_cox(np.column_stack([risk, 2 * risk, np.ones(len(y))]), outcome)
    assert_allclose(fit.coefficients, [fit_cox(risk[:, None], outcome).coefficients[0], 0, 0])
    assert np.isnan(np.diag(fit.covariance)[1:]).all()


def test_perfect_separation_stays_finite_and_is_flagged():
    early = np.arange(30) < 15
    fit = fit_cox(early[:, None].astype(float), Outcome.of(np.arange(1, 31), early))
    assert fit.separated
    assert 1 < fit.coefficients[0] < 10


@pytest.mark.parametrize(
    ("time", "event", "entry"),
    [
        ([1, np.nan], [1, 0], None),
        ([1, -2], [1, 0], None),
        ([1, 2], [1, 2], None),
        ([1, 2], [1, 0], [0, 2]),
    ],
)
def test_bad_outcomes_are_refused(time, event, entry):
    with pytest.raises(InputError):
        survival_outcome(time, event, entry)


@seeds
def test_t_tests_match_scipy(seed):
    differences = np.random.default_rng(seed).normal(0.01, 0.02, 10)
    plain = stats.ttest_1samp(differences, 0)
    assert paired_t_test(differences) == pytest.approx(plain.pvalue)
    greater = stats.ttest_1samp(differences, 0, alternative="greater")
    assert paired_t_test(differences, one_sided=True) == pytest.approx(greater.pvalue)
    corrected = 2 * stats.t.sf(abs(plain.statistic) / np.sqrt(1 + 10 * 0.25), 9)
    assert paired_t_test(differences, 0.25) == pytest.approx(corrected)


def test_a_difference_that_never_varies_is_not_significant():
    assert np.isnan(paired_t_test(np.array([1 / 3, 1 / 3])))
    assert paired_t_test(np.zeros(5)) == 1


@seeds
def test_midranks_match_scipy(seed):
    values = np.random.default_rng(seed).integers(0, 6, (20, 31)).astype(np.float32)
    assert_allclose(midranks(values) + 1, stats.rankdata(values, axis=1))
