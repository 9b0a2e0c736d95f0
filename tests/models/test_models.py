"""The contract of every estimator, then what is particular to each."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import oncograph as og
from oncograph.cohort.genes import shipped_table
from oncograph.evaluation import survival_paper as paper
from oncograph.models.catalogue import MODELS, make_model
from oncograph.models.preprocessing.scaler import GeneScaler
from oncograph.models.sharing import SharedWork


# `atlas` needs genes that the atlas knows, and has its tests in tests/atlas.
@pytest.fixture(scope="module", params=[name for name in MODELS if name != "atlas"])
def fitted(request, cohort, network):
    return make_model(request.param, network=network, device="cpu", precision="float32").fit(
        cohort.X[:150], cohort.y[:150]
    )


def test_learns_what_holds_on_new_patients(fitted, cohort):
    assert fitted.score(cohort.X[150:], cohort.y[150:]) > 0.55


def test_a_clone_gives_the_same_numbers(fitted, cohort):
    with pytest.raises(NotFittedError):
        clone(fitted).predict(cohort.X)
    before, state = cohort.X.copy(), torch.get_rng_state()
    again = clone(fitted).fit(cohort.X[:150], cohort.y[:150])
    assert_array_equal(again.predict(cohort.X), fitted.predict(cohort.X))
    assert torch.equal(state, torch.get_rng_state())
    pd.testing.assert_frame_equal(cohort.X, before)


def test_a_patient_alone_with_genes_reordered_gets_the_same_risk(fitted, cohort):
    alone = [fitted.predict(cohort.X.iloc[[row], ::-1])[0] for row in range(150, 156)]
    assert_allclose(alone, fitted.predict(cohort.X)[150:156], rtol=0, atol=1e-7)


def test_survival_falls_with_time_and_risk(fitted, cohort):
    survival = fitted.predict_survival(cohort.X, [0, 365, 1825, 1e6]).to_numpy()
    by_risk = survival[np.argsort(fitted.predict(cohort.X)), :3]
    assert (by_risk[:, 0] == 1).all()
    assert (np.diff(by_risk, axis=0) <= 0).all()
    assert (np.diff(by_risk, axis=1) < 0).all()
    assert np.isnan(survival[:, 3]).all()
    assert set(fitted.predict_risk_group(cohort.X)) == {"low", "intermediate", "high"}


def test_saving_and_loading(fitted, cohort, tmp_path):
    og.save_model(fitted, tmp_path / "model")
    loaded = og.load_model(tmp_path / "model")
    assert repr(loaded) == repr(fitted)
    assert_array_equal(*(m.predict_survival(cohort.X, [365]) for m in (loaded, fitted)))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_cuda_agrees_with_the_cpu_and_with_itself(fitted, cohort):
    if "device" not in fitted.get_params():
        pytest.skip("this model is no network")
    first, second = (
        clone(fitted)
        .set_params(device="cuda")
        .fit(cohort.X[:150], cohort.y[:150])
        .predict(cohort.X)
        for _ in range(2)
    )
    assert_array_equal(first, second)
    assert_allclose(first, fitted.predict(cohort.X), atol=0.01)


def test_works_in_scikit_learn_and_genes_add(cohort):
    scores = [
        cross_val_score(m, cohort.X, cohort.y, cv=3) for m in (og.SurvGCNN(), og.ClinicalCox())
    ]
    assert scores[0].mean() > scores[1].mean() + 0.05


def test_shared_work_changes_nothing(cohort, network):
    options = [{"graph": g} for g in ("correlation", "network", "both", "shuffled")]
    options += [{"correlation": 0.7}, {"scaling": "min-max"}, {"random_state": 1}, {"order": 2}]
    options += [{"network_degree": 1}, {"units": "linear"}, {"covariates": []}]
    models = [og.SurvGCNN(network=network, epochs=4, hidden=8, **one) for one in options]
    alone = [clone(model).fit(cohort.X, cohort.y).predict(cohort.X) for model in models]
    work = SharedWork()
    together = [model.fit(cohort.X, cohort.y, work=work).predict(cohort.X) for model in models]
    assert_array_equal(alone, together)
    assert work.seconds_saved > 0


def test_the_three_graphs(cohort, network):
    graphs = {
        graph: og.SurvGCNN(network=network, graph=graph, epochs=1)
        .fit(cohort.X, cohort.y)
        .adjacency_.toarray()
        for graph in ("correlation", "network", "both")
    }
    assert (graphs["correlation"] != graphs["network"]).any()
    assert_array_equal(graphs["both"], graphs["correlation"] | graphs["network"])
    assert_array_equal(
        og.SurvGCNN(epochs=1).fit(cohort.X, cohort.y).adjacency_.toarray(), graphs["correlation"]
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"filters": 3},
        {"order": 3, "filters": 2},
        {"correlation": 1.0},  # a graph with no edges
        {"ties": "breslow", "strata": "sex"},
        {"batch_size": 3, "epochs": 1},  # many batches have no event
        paper.settings("surv-gcnn", paper.TABLE_1["LUSC"]),
    ],
)
def test_settings_that_must_learn(cohort, settings):
    model = og.SurvGCNN(**settings).fit(cohort.X[:150], cohort.y[:150])
    assert model.score(cohort.X[150:], cohort.y[150:]) > 0.6


@pytest.mark.parametrize("name", ["surv-gcnn", "cox-nnet", "cnn-random"])
def test_bfloat16_rounds_the_training_but_keeps_the_ranking(name, cohort):
    exact, rounded = (
        make_model(name, precision=precision, hidden=32, early_stopping=False, epochs=10)
        .fit(cohort.X[:150], cohort.y[:150])
        .predict(cohort.X[150:])
        for precision in ("float32", "bfloat16")
    )
    assert 0 < np.abs(exact - rounded).max() < 0.05 * exact.std()


def test_normal_scores_are_interpolated_between_the_quantiles():
    rng = np.random.default_rng(0)
    values = rng.normal(3, 1, (30, 90)).clip(2.5).round(1).astype("f4")  # with ties
    scaler, _ = GeneScaler.fit(values[:, :50], list(map(str, range(30))), "log", False)
    for row, knots, scaled in zip(
        values, scaler.quantiles, scaler.scale(values, "normal-scores"), strict=True
    ):
        expected = np.interp(row, knots, stats.norm.ppf((stats.rankdata(knots) - 0.5) / len(knots)))
        assert_allclose(scaled, expected, atol=1e-5)


def test_predicting_does_not_wait_for_pytorch(trained, data, tmp_path):
    code = "import sys, oncograph.cli as c; sys.exit(c.main() or 'torch' in sys.modules)"
    command = ["predict", trained, *data[:3], "--out", tmp_path / "out"]
    assert subprocess.run([sys.executable, "-c", code, *command]).returncode == 0


def test_early_stopping_stops_on_noise(cohort):
    y = np.random.default_rng(0).permutation(cohort.y)
    assert og.SurvGCNN(epochs=200, hidden_l2=0).fit(cohort.X, y).epochs_ < 20
    assert og.SurvGCNN(epochs=21, early_stopping=False).fit(cohort.X, y).epochs_ == 21


def test_a_constant_model_is_refused(cohort):
    dead = og.SurvGCNN(covariates=[], hidden=1, start="random", scaling="min-max", learning_rate=10)
    with pytest.raises(og.InputError, match="same risk"):
        dead.fit(cohort.X, cohort.y)


def test_clinical_columns_that_were_not_named_are_not_genes(cohort):
    X = cohort.X.assign(OS_time=cohort.y["time"], event=cohort.y["event"] * 5.0, site="north")
    X["lab"] = pd.Series(np.random.default_rng(0).normal(5, 1, len(X)), X.index, "Float64")
    model = og.CoxPH(covariates=["age"], gene_filter=False).fit(X, cohort.y)
    assert model.used_genes == cohort.genes


def test_the_gene_filter_applies_only_where_it_has_meaning(cohort):
    genes = cohort.X[cohort.genes]
    X = genes.assign(faint=genes.iloc[:, 0] / 50, flat=5 + genes.iloc[:, 0] / 50, constant=3.0)
    assert og.CoxPH().fit(X, cohort.y).used_genes == cohort.genes
    z_scores = ((X - X.mean()) / X.std()).fillna(0)
    assert og.CoxPH().fit(z_scores, cohort.y).used_genes == [*cohort.genes, "faint", "flat"]


def test_linear_and_log_values_give_one_model(cohort):
    logs = cohort.X[cohort.genes]
    on_logs, on_linear = og.CoxPH().fit(logs, cohort.y), og.CoxPH().fit(2**logs - 1, cohort.y)
    assert on_linear.preprocessor_.scalers_[0].units == "linear"
    for model in (on_logs, on_linear):
        for X in (logs, 2**logs - 1):
            assert_allclose(model.predict(X), on_logs.predict(logs), atol=0.01)


def test_sequencing_depth_does_not_move_a_risk(cohort):
    counts = np.round(20 * 2 ** cohort.X[cohort.genes])
    model = og.CoxPH().fit(counts, cohort.y)
    assert model.preprocessor_.scalers_[0].units == "counts"
    assert_allclose(model.predict(counts * 7), model.predict(counts), atol=1e-4)


@pytest.mark.parametrize("change", [lambda x: x - x.mean(), lambda x: x + 1, lambda x: x * 3])
def test_a_few_samples_on_another_scale_are_refused(cohort, change):
    genes = cohort.X[cohort.genes]
    with pytest.raises(og.InputError, match="far from the training patients"):
        og.CoxPH().fit(genes, cohort.y).predict(change(genes)[:15])


def test_missing_values_and_missing_genes(cohort):
    X = cohort.X.mask(np.random.default_rng(0).random(cohort.X.shape) < 0.3)
    model = og.SurvGCNN().fit(X[:150], cohort.y[:150])
    assert model.score(cohort.X[150:].drop(columns=cohort.genes[::2]), cohort.y[150:]) > 0.6
    with pytest.raises(og.InputError, match="Only 30 of the model's 240 genes"):
        model.predict(X.drop(columns=cohort.genes[30:]))


def test_new_patients_may_use_other_gene_ids(cohort):
    table = shipped_table().rows.query("ensembl != '' and start != ''")[:240]
    X = cohort.X[cohort.genes].set_axis(table.symbol, axis=1)
    model = og.SurvGCNN(epochs=4).fit(X, cohort.y)
    assert_array_equal(model.predict(X.set_axis(table.entrez, axis=1)), model.predict(X))


def test_covariates_as_words_and_categories(cohort, simulation):
    words = simulation.clinical.assign(arm=["a", "B", "b", "c"] * 50)
    assert_allclose(*(og.ClinicalCox().fit(X, cohort.y).predict(X) for X in (words, cohort.X)))
    model = og.ClinicalCox(covariates=["stage", "arm"]).fit(words, cohort.y)
    assert model.hazard_ratios().covariate.tolist() == ["stage", "arm: a vs b", "arm: c vs b"]


def test_twenty_patients_and_three_events(cohort):
    y = og.survival_outcome(np.arange(1, 21), np.arange(20) % 7 == 0)
    assert np.isfinite(og.SurvGCNN().fit(cohort.X[:20], y).predict(cohort.X[:20])).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"graph": "star"},
        {"graph": "network"},
        {"hidden": 0},
        {"hidden": 2.5},
        {"dropout": 1},
        {"early_stopping": "no"},
    ],
)
def test_bad_parameters_are_named(cohort, settings):
    with pytest.raises(og.InputError, match=next(iter(settings))):
        og.SurvGCNN(**settings).fit(cohort.X, cohort.y)
