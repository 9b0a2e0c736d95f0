"""A patient's risk stands alone, and odd inputs are converted, flagged or refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import oncograph as og
from oncograph.cohort.simulation import simulate


@pytest.fixture(scope="module")
def study():
    """Most of the genes carry the risk, as on a panel of proliferation genes."""
    rng = np.random.default_rng(0)
    activity, stage = rng.normal(size=600), rng.integers(1, 5, 600)
    loadings = np.where(np.arange(200) < 140, rng.uniform(0.3, 1, 200), 0)
    values = rng.uniform(3, 7, 200) + np.outer(activity, loadings) + rng.normal(0, 0.4, (600, 200))
    X = pd.DataFrame(values, [f"P{n}" for n in range(600)], [f"SIM{n}" for n in range(200)])
    X["age"], X["stage"] = rng.uniform(40, 85, 600).round(), stage
    X["t_stage"] = np.clip(stage + rng.integers(-1, 2, 600), 1, 4)
    hazard = np.exp(activity + 0.03 * X.age + 0.5 * stage)
    y = og.survival_outcome(rng.exponential(1e4 / hazard), rng.random(600) < 0.8)
    return X, y, list(X.columns[:200])


@pytest.fixture(scope="module")
def model(study):
    return og.Ensemble().fit(study[0][:300], study[1][:300])


@pytest.fixture(scope="module")
def new(study):
    return study[0][300:]


def on_another_platform(X, genes):
    offsets = np.random.default_rng(1).normal(3, 2, len(genes))
    return X.assign(**(0.7 * X[genes] + offsets))


def test_the_sickest_keep_their_risks_in_any_company(model, new):
    risk = pd.Series(model.predict(new), new.index)
    order = model.assess(new).table.gene_score.sort_values().index
    for patients in (order[-60:], order[:25], order[-5:], *([one] for one in order[::15])):
        assert_allclose(model.predict(new.loc[patients]), risk[patients], atol=1e-9)


def test_the_sickest_in_another_unit_are_refused_with_the_choice(model, new, study):
    shifted = new.assign(**(new[study[2]] + 2))
    sickest = model.assess(new).table.gene_score.nlargest(60).index
    with pytest.raises(og.InputError, match=r"--reference.*--harmonise"):
        model.predict(shifted.loc[sickest])
    anchored = model.predict(shifted.loc[sickest], reference=shifted)
    assert np.abs(anchored - model.predict(new.loc[sickest])).mean() < 0.15


def test_a_reference_scores_one_sample_and_always_alike(model, new, study):
    other = on_another_platform(new, study[2])
    reference, patients = other[:200], other[200:]
    together = model.predict(patients, reference=reference)
    alone = [model.predict(patients[n : n + 1], reference=reference)[0] for n in range(5)]
    assert_allclose(alone, together[:5], atol=1e-9)
    assert np.corrcoef(together, model.predict(new[200:]))[0, 1] > 0.99
    assert_allclose(
        model.predict(other, reference=other), model.predict(other, harmonise="yes"), atol=1e-6
    )
    with pytest.raises(og.InputError, match="not on the scale of the reference"):
        model.predict(new[:1], reference=reference)
    with pytest.raises(og.InputError, match="at least 20"):
        model.predict(patients, reference=reference[:5])


@pytest.mark.parametrize("per_year", [12, 365.25])
def test_age_in_another_unit_is_converted(model, new, per_year):
    converted = model.predict(new.assign(age=new.age * per_year))
    assert_allclose(converted, model.predict(new), atol=1e-6)


@pytest.mark.parametrize(
    "change",
    [
        {"age": lambda X: (X.age > 65) * 1},
        {"age": lambda X: (X.age - 62) / 13},
        {"age": lambda X: X.age // 10},
        {"stage": lambda X: X.stage * 10},
    ],
)
def test_another_coding_is_refused(model, new, change):
    with pytest.raises(og.InputError, match=f"'{next(iter(change))}' runs from"):
        model.predict(new.assign(**change))


def test_an_unusual_patient_is_not_another_coding(model, new):
    assert model.predict(new[:1].assign(age=24)) < model.predict(new[:1].assign(age=101))


def test_absent_covariates_are_named_together(model, new):
    with pytest.raises(og.InputError, match=r"'stage', 't_stage'.*--covariates age\."):
        model.predict(new.drop(columns=["stage", "t_stage"]))


def test_the_covariates_at_hand_take_over_from_an_absent_one(model, new, study):
    X, y, _ = study
    refitted = og.Ensemble(covariates=["age", "t_stage"]).fit(X[:300], y[:300]).predict(new)
    scored = model.predict(new.drop(columns="stage"), covariates=["age", "t_stage"])
    at_the_mean = model.predict(new.assign(stage=np.nan))
    assert (scored - refitted).std() < 0.6 * (at_the_mean - refitted).std()


def test_training_patients_are_told_by_expression_not_by_plain_ids(model, study, new):
    X, _, genes = study
    renamed = X[:100].set_axis([f"new{n}" for n in range(100)])
    noisy = renamed.assign(**renamed[genes] + np.random.default_rng(2).normal(0, 0.15, (100, 200)))
    for again in (renamed, renamed[:1], noisy, on_another_platform(renamed, genes)):
        assert model.assess(again).table.training_patient.all()
    assert not model.assess(new.set_axis(X.index[:300])).table.training_patient.any()


@pytest.mark.parametrize("genes", [0, 8])
def test_so_they_are_with_few_genes_or_none(study, genes):
    X, y, names = study
    X = X.drop(columns=names[genes:])
    model = (og.Ensemble() if genes else og.ClinicalCox()).fit(X[:300], y[:300])
    assert model.assess(X).table.training_patient.tolist() == [True] * 300 + [False] * 300
    assert model.assess(X[300:].set_axis(X.index[:300])).table.training_patient.mean() < 0.02


def test_another_tissue_is_flagged_and_not_harmonised():
    own, other = (simulate(patients=300, genes=400, seed=0).expression.T for _ in range(2))
    other = other[200:] + np.where(np.arange(400) % 8 == 0, 4, 0)
    y = og.survival_outcome(np.exp(own.iloc[:200, 0]) + np.arange(200), np.ones(200))
    model = og.Ensemble().fit(own[:200], y)
    assert model.assess(own[200:]).table.unlike_training.mean() <= 0.05
    assessed = model.assess(other)
    assert assessed.table.unlike_training.mean() > 0.9
    assert not assessed.depend_on_each_other


def test_real_tumours_of_another_cancer_are_flagged(real):
    def read(code):
        (matrix,) = (real / "tcga" / "panel").glob(f"TCGA-{code}.*")
        return og.read_cohort(matrix, real / "tcga" / "clinical.tsv", covariates=[])

    lung, brain = read("LUAD"), read("LGG")
    model = og.Ensemble().fit(lung.X[::2], lung.y[::2])
    own = model.assess(lung.X[1::2]).table
    assert own.unlike_training.mean() <= 0.05
    assert not own.training_patient.any()
    assert model.assess(brain.X).table.unlike_training.mean() >= 0.7
