"""The estimators inside scikit-learn's and scikit-survival's tools, and on data in memory."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import SelectFromModel
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv import metrics

import oncograph as og
from oncograph.models.estimator import Model


@pytest.fixture(scope="module")
def words(cohort):
    """The later word in sort order is the one that means no."""
    return np.where(cohort.y["time"] < np.median(cohort.y["time"]), "metastasis", "no metastasis")


def test_the_graph_network_has_three_of_our_classes_in_one_line():
    ours = [kind for kind in og.SurvGCNN.__mro__[1:] if kind.__module__.startswith("oncograph")]
    assert len(ours) == 3
    assert ours[-1] is Model


def test_a_pipeline_that_hands_over_a_bare_array(cohort):
    pipeline = make_pipeline(StandardScaler(), og.Ensemble(random_state=None))
    pipeline.fit(cohort.X[cohort.genes][:150], cohort.y[:150])
    assert pipeline.score(cohort.X[cohort.genes][150:], cohort.y[150:]) > 0.7
    assert pipeline[-1].n_features_in_ == 240


def test_a_grid_search_prefers_genes(cohort):
    search = GridSearchCV(og.Ensemble(), {"gene_strength": [0, 1]}, cv=2).fit(cohort.X, cohort.y)
    assert search.best_params_ == {"gene_strength": 1}


@pytest.mark.parametrize("model", [og.Ensemble(), og.CoxPH(), og.GeneLogistic()])
def test_select_from_model_finds_planted_genes(model, cohort, simulation, words):
    selector = SelectFromModel(model, max_features=20, threshold=-np.inf)
    selector.fit(cohort.X, words if model.binary else cohort.y)
    assert np.isin(selector.get_feature_names_out(), simulation.planted.gene).sum() >= 16
    assert_array_equal(selector.estimator_.feature_names_in_, cohort.X.columns)


def test_coefficients_give_the_risk(cohort):
    clinical = og.ClinicalCox().fit(cohort.X, cohort.y)
    assert_allclose(np.exp(clinical.coef_[-3:]), clinical.hazard_ratios().hazard_ratio)
    model = og.CoxPH().fit(cohort.X, cohort.y)
    assessed = model.assess(cohort.X)
    by_hand = np.hstack([assessed.inputs.genes, assessed.inputs.covariates]) @ model.coef_
    assert_allclose(by_hand - by_hand.mean(), assessed.table.risk, atol=1e-5)
    assert not hasattr(og.CoxNnet(epochs=1).fit(cohort.X, cohort.y), "coef_")


def test_scikit_survivals_scorers(cohort):
    X, y, times = cohort.X, cohort.y, [200, 500, 1000]
    scorers = {
        metrics.as_integrated_brier_score_scorer(og.Ensemble(), times): (-0.17, 0),
        metrics.as_cumulative_dynamic_auc_scorer(og.Ensemble(), times): (0.75, 1),
        metrics.as_concordance_index_ipcw_scorer(og.Ensemble(), tau=1500): (0.7, 1),
    }
    for scorer, (least, most) in scorers.items():
        assert least < scorer.fit(X[:150], y[:150]).score(X[150:], y[150:]) < most
    model = scorer.estimator_
    curves = model.predict_survival_function(X[:3])
    assert_allclose([curve(times) for curve in curves], model.predict_survival(X[:3], times))
    assert_array_equal(model.predict_survival_function(X[:3], return_array=True)[0], curves[0].y)


def test_labels_as_words(cohort, words, tmp_path):
    model = og.EnsembleClassifier().fit(cohort.X, words)
    as_numbers = og.EnsembleClassifier().fit(cohort.X, (words == "metastasis").astype(int))
    assert_array_equal(model.classes_, ["metastasis", "no metastasis"])
    assert_allclose(model.predict_proba(cohort.X), as_numbers.predict_proba(cohort.X)[:, ::-1])
    assert_allclose(model.assess(cohort.X).table.risk, as_numbers.predict_proba(cohort.X)[:, 1])
    assert_allclose(model.coef_, -as_numbers.coef_)
    assert model.score(cohort.X, words) == pytest.approx(
        roc_auc_score(words, model.predict_proba(cohort.X)[:, 1])
    )
    assert cross_val_score(model, cohort.X, words, cv=2, scoring="roc_auc").mean() > 0.7
    og.save_model(model, tmp_path / "model")
    assert (og.load_model(tmp_path / "model").predict(cohort.X) == words).mean() > 0.7


def test_no_seed_gives_a_new_one_each_time(cohort):
    model = og.CoxNnet(random_state=None, epochs=2)
    first, second = (model.fit(cohort.X, cohort.y).predict(cohort.X) for _ in range(2))
    assert np.abs(first - second).max() > 0
    again = og.CoxNnet(random_state=model.seed_, epochs=2).fit(cohort.X, cohort.y)
    assert_array_equal(again.predict(cohort.X), second)


def test_a_failed_refit_leaves_the_earlier_fit_whole(cohort):
    model = og.Ensemble().fit(cohort.X, cohort.y)
    before = model.predict(cohort.X)
    with pytest.raises(og.InputError, match="No gene varies"):
        model.fit(cohort.X[:50].assign(**dict.fromkeys(cohort.genes, 1.0)), cohort.y[:50])
    assert_array_equal(model.predict(cohort.X), before)


def test_a_covariate_stays_one_after_a_join(simulation, files):
    marker = np.random.default_rng(0).normal(5, 1, 200)
    clinical = simulation.clinical.assign(marker=marker, arm=["a", "b"] * 100)
    cohort = og.read_cohort(files["expression"], clinical, covariates=["age", "marker", "arm"])
    X = cohort.X.join(pd.DataFrame({"EXTRA1": marker[::-1]}, cohort.X.index))
    model = og.Ensemble().fit(pd.concat([X[:100], X[100:]]), cohort.y)
    assert model.encoder_.columns == ["age", "marker", "arm"]
    assert model.used_genes == [*cohort.genes, "EXTRA1"]


def test_a_copy_of_the_outcome_never_becomes_a_gene(cohort):
    y = np.random.default_rng(0).permutation(cohort.y)
    X = cohort.X.assign(x17=np.log2(y["time"] / 30))
    with pytest.warns(UserWarning, match="Not used as a gene: 'x17'"):
        assert og.Ensemble().fit(X, y).used_genes == cohort.genes


def test_compare_takes_x_and_y_and_checks_them_as_files(cohort):
    y = np.random.default_rng(0).permutation(cohort.y)
    X = cohort.X.assign(x17=np.log2(y["time"]))
    twice = pd.concat([X, X.set_axis("again-" + X.index)]), np.concatenate([y, y])
    with pytest.warns(UserWarning, match="Dropped") as said:
        result = og.compare(*twice, ["ensemble"], folds=3, jobs=1)
    assert "1 column" in str(said[0].message)
    assert "200 samples" in str(said[1].message)
    assert result.predictions.patient.nunique() == 200
    assert result.means().c_index.max() < 0.6


def test_compare_checks_a_cohort_that_was_changed(cohort):
    changed = replace(cohort, X=cohort.X.assign(x17=np.log2(cohort.y["time"])))
    with pytest.warns(UserWarning, match="Dropped 1 column"):
        result = og.compare(changed, ["ensemble"], folds=2, jobs=2)
    untouched = og.compare(cohort, ["ensemble"], folds=2, jobs=1)
    assert_array_equal(result.predictions.risk, untouched.predictions.risk)


def test_ranks_and_tests_of_a_yes_no_outcome(cohort, words):
    result = og.compare(cohort.X, words, models=["logistic"], folds=4, jobs=1)
    assert result.ranks().Overall.to_dict() == {"cancer-type": 3, "clinical": 2, "logistic": 1}
    (genes,) = result.tests().query("question == 'genes' and baseline == 'clinical'").itertuples()
    assert (genes.model, genes.difference > 0.1) == ("logistic", True)
