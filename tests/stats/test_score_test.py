"""Permutation score tests: their statistic, their direction and their level."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from oncograph.stats.outcome import Outcome
from oncograph.stats.regression import fit_cox
from oncograph.stats.score_test import ScoreTest


def survival(risk, rng, stratum=None):
    death, censoring = rng.exponential(np.exp(-risk)), rng.exponential(size=len(risk))
    return Outcome.of(np.minimum(death, censoring), death < censoring, stratum=stratum)


def test_z_is_close_to_that_of_a_cox_model():
    rng = np.random.default_rng(0)
    treated = rng.integers(0, 2, 800).astype(float)
    genes = rng.normal(size=(800, 3)) + treated[:, None]
    outcome = survival(0.7 * treated + genes @ [0.15, -0.15, 0], rng)
    z, _ = ScoreTest.beside(treated[:, None], outcome).max_statistic(genes, 19, rng)
    fits = [fit_cox(np.column_stack([gene, treated]), outcome) for gene in genes.T]
    assert_allclose(
        z, [fit.coefficients[0] / fit.covariance[0, 0] ** 0.5 for fit in fits], atol=0.2
    )


def test_one_column_and_a_label_give_the_t_tests_p():
    rng = np.random.default_rng(1)
    labels = rng.random(200) < 0.4
    gene = rng.normal(size=200) + 0.25 * labels
    test = ScoreTest.beside(np.empty((200, 0)), Outcome.of_labels(labels), binary=True)
    z, p = test.max_statistic(gene[:, None], 9999, rng)
    assert z[0] == pytest.approx(stats.pearsonr(gene, labels).statistic * 199**0.5, rel=1e-4)
    assert p[0] == pytest.approx(stats.ttest_ind(gene[labels], gene[~labels]).pvalue, abs=0.01)


@pytest.mark.parametrize("binary", [False, True])
def test_genes_that_only_follow_stage_or_stratum_are_found_by_chance_alone(binary):
    rng, least = np.random.default_rng(2), []
    stage, stratum = rng.integers(1, 5, 120).astype(float), np.arange(120) % 2
    risk = 1.5 * (stage == 4) + stratum - 1
    genes = rng.normal(size=(120, 40)) + 2 * risk[:, None]
    for _ in range(200):
        outcome = survival(risk, rng, stratum)
        if binary:
            outcome = Outcome.of_labels(risk + rng.logistic(size=120) > 0, stratum)
        test = ScoreTest.beside(stage[:, None], outcome, binary=binary)
        least.append(test.max_statistic(genes, 99, rng)[1].min())
    assert np.mean(np.less_equal(least, 0.05)) <= 0.09
    assert 0.4 < np.mean(least) < 0.6


def test_a_constant_and_a_copy_of_a_covariate_say_nothing():
    rng = np.random.default_rng(3)
    age = rng.normal(60, 10, 50)
    test = ScoreTest.beside(age[:, None], survival(age / 10 - 6, rng))
    z, p = test.max_statistic(np.column_stack([np.ones(50), age]), 99, rng)
    assert z.tolist() == [0, 0]
    assert p.tolist() == [1, 1]
