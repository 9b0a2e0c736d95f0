"""The ensemble, borrowing, and scoring another platform."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sksurv.metrics import concordance_index_censored

import oncograph as og
from oncograph.cohort.simulation import simulate
from oncograph.models.catalogue import make_model
from oncograph.models.ensemble.borrowing import Lenders
from oncograph.stats.accuracy import calibration_slope
from oncograph.stats.bayes import Prior, mixture
from oncograph.stats.binary import LogisticLikelihood
from oncograph.stats.components import principal_axes


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """1,200 patients, with the simulation and its files."""
    simulation = simulate(patients=1200, genes=240, seed=5)
    files = simulation.write(tmp_path_factory.mktemp("large"))
    return og.read_cohort(files["expression"], files["clinical"]), simulation, files


def test_the_mixture_matches_numerical_integration():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 1))
    likelihood = LogisticLikelihood((0.3 * x[:, 0] + rng.logistic(size=300) > 0).astype(int))
    settings = [(0.0, 0.1, 1.0), (0.5, 0.3, 0.5)]
    priors = [Prior(np.array([mean]), np.array([[sd]]), odds) for mean, sd, odds in settings]
    posterior, weights = mixture(likelihood, x, priors)

    grid = np.linspace(-2, 2, 2001)
    fit = np.exp([-likelihood.loss_and_gradient(x[:, 0] * beta)[0] for beta in grid])
    density = np.array([odds * fit * stats.norm.pdf(grid, mean, sd) for mean, sd, odds in settings])
    density /= density.sum()
    mean = density.sum(axis=0) @ grid
    assert_allclose(weights, density.sum(axis=1), atol=0.01)
    assert posterior.mean.item() == pytest.approx(mean, abs=0.005)
    assert posterior.covariance.item() == pytest.approx(
        density.sum(axis=0) @ (grid - mean) ** 2, rel=0.03
    )


@pytest.mark.parametrize("covariates", [None, []])
def test_sixty_patients_suffice(large, covariates):
    cohort = large[0]
    model = og.Ensemble(covariates=covariates).fit(cohort.X[:60], cohort.y[:60])
    assert model.score(cohort.X[600:], cohort.y[600:]) > 0.6


def test_genes_that_carry_nothing_do_no_harm(large):
    cohort, losses = large[0], []
    for seed in range(4):
        rows = slice(150 * seed, 150 * (seed + 1))
        genes = cohort.X[cohort.genes].sample(frac=1, random_state=seed).set_axis(cohort.X.index)
        X = genes.join(cohort.X[cohort.covariates])
        scores = [
            m.fit(X[rows], cohort.y[rows]).score(X[600:], cohort.y[600:])
            for m in (og.ClinicalCox(), og.Ensemble())
        ]
        losses.append(scores[0] - scores[1])
    assert np.mean(losses) < 0.01


def test_covariates_that_defy_the_prior_are_still_learned(large):
    cohort = large[0]
    X = cohort.X.assign(age=130 - cohort.X.age, stage=5 - cohort.X.stage)
    usual, defiant = (
        og.Ensemble().fit(x[:400], cohort.y[:400]).score(x[600:], cohort.y[600:])
        for x in (cohort.X, X)
    )
    assert defiant > usual - 0.015


def test_risks_are_calibrated_and_intervals_cover_the_truth(large):
    cohort, simulation, _ = large
    model = og.Ensemble().fit(cohort.X[:600], cohort.y[:600])
    risk, (low, high) = model.predict(cohort.X), model.predict_interval(cohort.X).T
    assert 0.8 < calibration_slope(cohort.outcome[np.arange(600, 1200)], risk[600:]) < 1.25
    assert ((low < risk) & (risk < high)).all()
    # The best that the measured genes can say of each module's activity.
    planted = simulation.planted.set_index("gene").effect
    genes = cohort.X[planted.index]
    truth = (
        (genes - genes.mean()) @ planted / (25 * 0.8) + 0.03 * cohort.X.age + 0.4 * cohort.X.stage
    )
    truth -= truth[:600].mean()
    assert ((low < truth) & (truth < high))[600:].mean() > 0.9
    few = og.Ensemble().fit(cohort.X[:100], cohort.y[:100]).predict_interval(cohort.X)
    assert np.ptp(few, axis=1).mean() > (high - low).mean()


@pytest.fixture
def library(large, tmp_path):
    """A study of 80 patients, and a folder of others that also holds them in three disguises."""
    _, simulation, files = large
    values, folder = simulation.expression, tmp_path / "library"
    folder.mkdir()
    values.iloc[:, :80].to_csv(tmp_path / "study.csv")
    values.iloc[:, :300].to_csv(folder / "renamed.csv")
    (2 ** values.iloc[::-1, 70:600]).to_csv(folder / "overlapping.csv")
    values.iloc[:, :80].add_prefix("alias-").to_csv(folder / "anonymous.csv")
    aliases = simulation.clinical.assign(patient="alias-" + simulation.clinical.patient)
    aliases.to_csv(folder / "anonymous.clinical.csv", index=False)
    (folder / "README.md").write_text("Cohorts\n")
    return folder, files["clinical"], og.read_cohort(tmp_path / "study.csv", files["clinical"])


def test_borrowing_helps_and_never_sees_the_study(large, library, tmp_path):
    (cohort, simulation, _), (folder, clinical, study) = large, library
    borrowed = og.read_borrowed(folder, clinical, study)
    assert borrowed.cohorts == ["overlapping"]
    assert "10 patients of overlapping.csv are under study" in str(borrowed.notes)
    alone, helped = (og.Ensemble(borrowed=b).fit(study.X, study.y) for b in (None, borrowed))
    assert helped.score(cohort.X[600:], cohort.y[600:]) > alone.score(
        cohort.X[600:], cohort.y[600:]
    )
    assert helped.assess(cohort.X).table.training_patient[:80].all()
    assert (
        helped.blind_to(cohort.X[80:600], cohort.y[80:600]).atlas_.studies != helped.atlas_.studies
    )
    on_the_lender = og.Ensemble(borrowed=borrowed).fit(cohort.X[:600], cohort.y[:600])
    assert on_the_lender.studies_left_out == ["overlapping (borrowed)"]
    og.save_model(helped, tmp_path / "model")
    assert_allclose(og.load_model(tmp_path / "model").predict(study.X), helped.predict(study.X))

    changed = simulation.clinical.copy()
    changed.loc[:79, "OS_days"] = 5
    changed.to_csv(tmp_path / "changed.csv", index=False)
    assert (
        og.read_borrowed(folder, tmp_path / "changed.csv", study).atlas.effects
        == borrowed.atlas.effects
    ).all()


def test_a_lender_is_fitted_once_per_run(library, run, tmp_path, monkeypatch):
    folder, clinical, _ = library
    fitted, original = [], Lenders._study
    monkeypatch.setattr(Lenders, "_study", lambda *given: fitted.append(1) or original(*given))
    printed = run(
        "compare",
        tmp_path / "study.csv",
        "--clinical",
        clinical,
        "--borrow",
        folder,
        "--models",
        "ensemble",
        "--splits",
        3,
        "--jobs",
        1,
        "--out",
        tmp_path / "out",
    )
    assert len(fitted) == 1
    assert "Borrowed from overlapping." in printed
    tests = pd.read_csv(tmp_path / "out" / "tests.csv").query("question == 'genes'")
    assert list(tests.baseline) == ["ensemble-no-genes"]


@pytest.mark.parametrize("name", ["ensemble", "surv-gcnn", "cox-ph", "cox-nnet", "cnn-random"])
def test_another_platform_is_harmonised_or_refused(large, name):
    cohort = large[0]
    model = make_model(name, covariates=[]).fit(cohort.X[:400], cohort.y[:400])
    new, rng = cohort.X[cohort.genes[::5] + cohort.genes[1::5]][600:], np.random.default_rng(0)
    array = np.tanh((new - new.mean()) / 2) * rng.uniform(0.2, 2, 96) + rng.normal(0, 0.3, 96)
    with pytest.warns(UserWarning, match="harmonised as a cohort"):
        assert np.corrcoef(model.predict(array), model.predict(new))[0, 1] > 0.99
    with pytest.raises(og.InputError, match="at least 20 together"):
        model.predict(array[:19])


def test_predict_validates_on_new_patients_in_any_time_unit(large, run, tmp_path):
    _, simulation, files = large
    values, days = simulation.expression, simulation.clinical
    values.iloc[:, :300].to_csv(tmp_path / "old.csv")
    new = values.iloc[:, 290:700]
    new.sub(new.mean(axis=1), axis=0).to_csv(tmp_path / "new.csv")
    months = days.assign(OS_months=days.OS_days * 12 / 365).drop(columns="OS_days")
    months.to_csv(tmp_path / "months.csv", index=False)
    months.rename(columns={"OS_months": "OS_time"}).to_csv(tmp_path / "unstated.csv", index=False)
    run(
        "train",
        tmp_path / "old.csv",
        "--clinical",
        files["clinical"],
        "--splits",
        0,
        "--out",
        tmp_path / "model",
    )

    scores = []
    for number, table in enumerate(
        (files["clinical"], tmp_path / "months.csv", tmp_path / "unstated.csv")
    ):
        out = tmp_path / str(number)
        printed = run(
            "predict", tmp_path / "model", tmp_path / "new.csv", "--clinical", table, "--out", out
        )
        assert "harmonised as a cohort" in printed
        assert "leaves out 10 training patients" in printed
        scores.append(pd.read_csv(out / "scores.csv").iloc[0, 3:].astype(float))
    assert_allclose(scores[0], scores[1], rtol=1e-3)
    assert 0.85 < scores[0].observed_expected < 1.15
    assert (scores[2].c_index, np.isnan(scores[2].brier)) == (scores[0].c_index, True)

    risks = pd.read_csv(out / "predictions.csv")[10:]
    assert ((risks.risk_low < risks.risk) & (risks.risk < risks.risk_high)).all()
    truth = days[300:700]
    theirs = concordance_index_censored(truth.OS_status == 1, truth.OS_days, risks.risk)[0]
    assert scores[0].c_index == pytest.approx(theirs)
    assert f"{theirs:.3f}" in (out / "report.html").read_text()


@pytest.mark.parametrize("patients", [30, 120])
def test_the_components_are_those_of_the_exact_svd(patients):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(patients, 5)) @ rng.normal(size=(5, 400))
    scores += rng.normal(size=scores.shape)
    weights = rng.uniform(0.5, 2, 400)
    weighted = scores * weights / np.linalg.norm(weights)
    ours = scores @ principal_axes(scores.astype("f4"), weights, 5)
    exact = weighted @ np.linalg.svd(weighted, full_matrices=False)[2][:5].T
    assert np.abs(ours) == pytest.approx(np.abs(exact), abs=1e-3)
