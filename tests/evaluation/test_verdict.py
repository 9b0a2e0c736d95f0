"""The two questions of the verdict."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import oncograph as og
from oncograph.evaluation.comparison import Runner
from oncograph.evaluation.held_out import cross_validate
from oncograph.evaluation.splits import repeated_folds
from oncograph.evaluation.verdict import judge
from oncograph.report.verdict import verdict_in_words
from oncograph.stats import information
from oncograph.stats.outcome import Outcome
from oncograph.stats.score_test import ScoreTest


def staged_study(rng, effect=0.0):
    """Genes follow stage, which acts on the outcome in one step, from III to IV."""
    stage = rng.integers(1, 5, 100)
    genes = rng.normal(size=(100, 60)) + np.outer(stage == 4, rng.normal(size=60))
    time = rng.exponential(np.exp(-1.5 * (stage == 4) - effect * genes[:, 0]))
    censoring = rng.exponential(1.5, 100)
    outcome = Outcome.of(np.minimum(time, censoring), time < censoring)
    return ScoreTest.beside(stage[:, None].astype(float), outcome), genes, stage


def test_the_level_holds_where_genes_only_follow_stage(monkeypatch):
    monkeypatch.setattr(information, "_MOST_PERMUTATIONS", 499)
    rng, p_values = np.random.default_rng(0), []
    for _ in range(300):
        test, genes, stage = staged_study(rng)
        prior = (stage == 4) + genes[:, 0]
        p_values.append(information.information_test(test, genes, np.ones(60), prior))
    assert 0.01 < np.mean(np.array(p_values) <= 0.05) < 0.08
    assert np.mean(p_values) == pytest.approx(0.5, abs=0.06)


def test_one_strong_gene_is_found_and_a_prior_finds_a_weak_one():
    rng, ones = np.random.default_rng(1), np.ones(60)
    test, genes, _ = staged_study(rng, effect=1)
    assert information.information_test(test, genes, ones) < 0.01
    studies = [staged_study(rng, effect=0.35)[:2] for _ in range(12)]
    alone = [information.information_test(t, g, ones) < 0.05 for t, g in studies]
    helped = [information.information_test(t, g, ones, g[:, 0]) < 0.05 for t, g in studies]
    assert sum(helped) >= sum(alone) + 4


def test_the_answer_does_not_hang_on_the_seed(run, data, tmp_path):
    verdicts = []
    for seed in (0, 1):
        out = tmp_path / str(seed)
        printed = run("train", *data[:3], "--seed", seed, "--repeats", 2, "--jobs", 1, "--out", out)
        verdicts.append(json.loads((out / "verdict.json").read_text()))
    first, second = verdicts
    assert (first["genes_add"], first["p"]) == (True, second["p"])
    assert 0 < first["gain_low"] < second["gain"] < first["gain_high"]
    assert first["gain"] == pytest.approx(first["with_genes"] - first["without_genes"])
    assert "beyond age, sex and stage" in printed
    assert pd.read_csv(out / "scores.csv").split.nunique() == 10


def test_a_baseline_that_fails_in_one_fold_does_not_end_the_work(cohort):
    X = cohort.X.assign(age=np.where(np.arange(200) == 0, 70.0, 60.0))
    lopsided = replace(cohort, X=X.drop(columns=["sex", "stage"]), covariates=["age"])
    model, splits = og.Ensemble(), repeated_folds(lopsided, 3, 1)
    held_out = cross_validate(lopsided, "ensemble", model, splits, Runner(jobs=1))
    assert list(held_out.comparison.failures.model) == ["clinical"]
    assert judge(lopsided, "ensemble", model, held_out).gain.interval[0] > 0.1


def test_few_genes_get_a_warning(cohort):
    few = replace(cohort, X=cohort.X.drop(columns=cohort.genes[12:]), genes=cohort.genes[:12])
    for one, warned in ((few, True), (cohort, False)):
        verdict = judge(one, "ensemble", og.Ensemble().fit(one.X, one.y), None)
        assert ("--model signature" in verdict_in_words(verdict)) == warned


def test_one_cohort_has_one_auroc(run, pooled_data, tmp_path):
    options = ["--splits", 3, "--repeats", 1, "--jobs", 1, "--out", tmp_path / "out"]
    run("train", pooled_data[0], *pooled_data[3:7], *options)
    summary = pd.read_csv(tmp_path / "out" / "summary.csv").set_index("model")
    verdict = json.loads((tmp_path / "out" / "verdict.json").read_text())
    assert (summary.auroc == summary.auroc_within).all()
    assert summary.auroc["ensemble"] == pytest.approx(verdict["with_genes"])
