"""Attributions, planted genes, and the chance level of each claim."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import logit
from sklearn.linear_model import LinearRegression, RidgeCV

import oncograph as og
from oncograph.cohort.simulation import simulate
from oncograph.explain.associations import explained_variance
from oncograph.explain.gene_sets import unit_scores
from oncograph.explain.markers import marker_overlap
from oncograph.explain.neighbourhoods import importance_modules
from oncograph.explain.pathways import enrichment
from oncograph.explain.set_tests import SetTests
from oncograph.graph.nearest import nearest_and_graph
from oncograph.models.catalogue import make_model
from oncograph.stats.curves import log_rank_rows
from oncograph.stats.outcome import Outcome


def assert_they_sum_to_the_score(model, X, score):
    """Patients with equal covariates differ by their genes alone."""
    X = X.assign(**dict(zip(model.encoder_.columns, model.encoder_.mean, strict=True)))
    scores, summed = score(X), model.attributions(X).sum(axis=1).to_numpy()
    assert scores.std() > 0.005
    assert (scores - summed).std() < 0.02 * scores.std()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in ("ensemble", "cox-ph", "cox-nnet", "cnn-random", "surv-gcnn")),
        ("surv-gcnn", {"start": "random", "scaling": "min-max", "early_stopping": False}),
        ("surv-gcnn", {"order": 2, "filters": 2}),
    ],
)
def test_attributions_sum_to_the_log_hazard(name, settings, cohort, network):
    model = make_model(name, network=network, hidden=16, **settings).fit(cohort.X, cohort.y)
    assert_they_sum_to_the_score(model, cohort.X[:40], model.predict)


@pytest.mark.parametrize("name", ["ensemble", "logistic", "dr-gcn", "netml", "netsml"])
def test_attributions_sum_to_the_log_odds(name, pooled_files):
    pooled = og.read_cohort(
        sorted(pooled_files.glob("sim-*")), pooled_files / "clinical.csv", label="spread"
    )
    model = make_model(
        name,
        True,
        network=og.read_network(pooled_files / "network.csv"),
        gene_disease=og.read_gene_disease(pooled_files / "links.gmt"),
        epochs=5,
    ).fit(pooled.X, pooled.y)
    assert_they_sum_to_the_score(
        model, pooled.X[:40], lambda X: logit(model.predict_proba(X)[:, 1])
    )
    signs = np.sign(og.explain_model(model, pooled.X[:20]).genes.set_index("gene").importance)
    assert signs[pooled.genes[:25]].sum() > 0 > signs[pooled.genes[25:50]].sum()


def test_log_rank_tests_of_many_genes_equal_scipys():
    rng = np.random.default_rng(0)
    outcome = Outcome.of(rng.integers(1, 30, 120), rng.random(120) < 0.6)
    marked = rng.random((20, 120)) < 0.4
    for row, z, p in zip(marked, *log_rank_rows(outcome, marked), strict=True):
        parts = [
            stats.CensoredData.right_censored(outcome.time[r], ~outcome.event[r])
            for r in (row, ~row)
        ]
        expected = stats.logrank(*parts)
        assert_allclose([z, p], [expected.statistic, expected.pvalue])


def assert_found(result, genes, sign, among=50):
    top = result.genes[:among].set_index("gene").importance
    assert (np.sign(top[top.index.isin(genes)]) == sign).sum() >= 20
    modules = result.modules.query("heat == 'importance'").groupby("module").gene.agg(set)
    jaccard = modules.map(lambda module: len(module & set(genes)) / len(module | set(genes)))
    assert jaccard.max() >= 0.6
    summary = result.module_summary.query("heat == 'importance'").set_index("module")
    assert summary.p[jaccard.idxmax()] <= 0.05
    assert summary.effect[jaccard.idxmax()] == ("harmful" if sign > 0 else "protective")


@pytest.mark.parametrize("sign", [1, -1])
def test_genes_planted_in_real_expression_are_found(real, sign):
    cohort = og.read_cohort(real / "tcga/panel/TCGA-LUAD.tsv.gz", real / "tcga/clinical.tsv")
    rng, X = np.random.default_rng(sign + 1), cohort.X.copy()
    genes, driver = list(rng.choice(cohort.genes, 25, replace=False)), rng.normal(size=len(X))
    X[genes] = 0.6 * X[genes] + 0.8 * driver[:, None]
    death, censoring = rng.exponential(np.exp(-0.8 * sign * driver)), rng.exponential(size=len(X))
    y = og.survival_outcome(np.minimum(death, censoring), death < censoring)
    assert_found(og.explain_model(og.Ensemble().fit(X, y), X, y, permutations=19), genes, sign)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    files = simulate(patients=400, genes=600, effect=1.5).write(tmp_path_factory.mktemp("larger"))
    return og.read_cohort(files["expression"], files["clinical"])


@pytest.fixture(scope="module")
def explained(cohort):
    return og.explain_model(
        og.Ensemble().fit(cohort.X, cohort.y), cohort.X, cohort.y, permutations=19
    )


def test_simulated_modules_are_found_both_ways(explained, cohort):
    # Three modules of 25 drive survival here.
    assert_found(explained, cohort.genes[:25], 1, among=75)
    assert_found(explained, cohort.genes[25:50], -1, among=75)
    stability = explained.genes.set_index("gene").stability
    assert stability[cohort.genes[:50]].mean() > 5 * stability[cohort.genes[75:]].mean()


def test_reasons_are_each_patients_covariates_and_largest_attributions(explained, cohort):
    model, reasons = og.Ensemble().fit(cohort.X, cohort.y), explained.reasons
    parts = model.attributions(cohort.X)
    first = reasons.query("kind == 'gene'").drop_duplicates("patient").set_index("patient")
    assert (first.gene == parts.abs().idxmax(axis=1)).all()
    importance = explained.genes.set_index("gene").importance
    assert_allclose(importance.abs()[parts.columns], parts.abs().mean(), rtol=1e-4)
    covariates = reasons.query("kind == 'covariate'")
    assert set(covariates.query("reason == 'sex'").value) == {"female", "male"}
    whole = covariates.groupby("patient").attribution.sum() + first.gene_score
    assert np.ptp(whole[cohort.X.index] - model.predict(cohort.X)) < 1e-3


@pytest.mark.parametrize("name", ["ensemble", "surv-gcnn"])
def test_genes_that_are_co_expressed_in_real_tumours_are_found(real, name):
    cohort = og.read_cohort(real / "tcga/panel/TCGA-LUAD.tsv.gz", real / "tcga/clinical.tsv")
    ranks, rng = cohort.X[cohort.genes].rank(), np.random.default_rng(0)
    genes = (ranks.sub(ranks.mean()).T @ ranks.CDK1).nlargest(25).index
    driver = stats.zscore(ranks[genes].mean(axis=1))
    death, censoring = rng.exponential(np.exp(0.8 * driver)), rng.exponential(size=len(driver))
    y = og.survival_outcome(np.minimum(death, censoring), death < censoring)
    result = og.explain_model(make_model(name).fit(cohort.X, y), cohort.X, y, permutations=99)
    first = result.module_summary.iloc[0]
    members = result.modules.query("heat == 'importance' and module == 1").gene
    assert (first.effect, first.p) == ("protective", 0.01)
    assert members.isin(genes).sum() >= 20
    assert len(members) < 120
    assert result.genes.gene[:50].isin(genes).sum() >= 15


def test_modules_that_the_outcome_itself_picked_hold_their_level():
    scaled, least = simulate(patients=80, genes=150).expression.T.to_numpy(), []
    unit = unit_scores(scaled)
    nearest, graph = nearest_and_graph(unit, 100, 0.55)
    for seed in range(100):
        rng = np.random.default_rng(seed)
        outcome = Outcome.of(rng.exponential(size=80), rng.random(80) < 0.7)
        tests = SetTests.of(unit, scaled[:, :0], outcome, binary=False, permutations=39, seed=seed)
        overfitted = unit @ tests.runs[0][0]
        least.append(importance_modules(graph, nearest, overfitted, tests)[0].test["p"])
    assert np.sum(np.less_equal(least, 0.05)) <= 10
    assert 0.4 < np.mean(least) < 0.6


def test_a_module_of_the_network_is_found_though_its_genes_do_not_vary_together():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(8, 1, (300, 200)), columns=[f"G{n}" for n in range(200)])
    graph = nx.compose(nx.gnm_random_graph(200, 200, seed=0), nx.star_graph(14))
    network = og.GeneNetwork.from_edges(*X.columns.to_numpy()[np.array(graph.edges).T])
    y = og.survival_outcome(
        rng.exponential(np.exp(30 - X.iloc[:, :15].sum(axis=1) / 4)), np.ones(300)
    )
    result = og.explain_model(og.Ensemble().fit(X, y), X, y, network=network, permutations=19)
    members = set(result.modules.query("heat == 'importance' and module == 1").gene)
    assert len(members & set(X.columns[:15])) >= 12
    assert len(members) <= 20
    assert result.module_summary.p[0] == 0.05


def test_random_markers_touch_a_module_by_chance_alone():
    graph = nx.connected_caveman_graph(40, 20)
    adjacency, rng = nx.to_scipy_sparse_array(graph, dtype=bool), np.random.default_rng(0)
    lists = {str(n): rng.random(800) < 0.02 for n in range(200)}
    table = marker_overlap(adjacency, {"module": np.arange(800) < 60}, lists, 0)
    assert ((table[["overlap_p", "share_p"]] <= 0.05).mean() <= 0.07).all()
    assert table.share.mean() == pytest.approx(table.share_chance.mean(), abs=0.05)


def test_hubs_touch_markers_by_chance():
    graph = nx.barabasi_albert_graph(1000, 2, seed=0)
    adjacency, rng = nx.to_scipy_sparse_array(graph, dtype=bool), np.random.default_rng(0)
    hubs, marked = adjacency.sum(axis=0) >= 12, rng.random(1000) < 0.08
    table = marker_overlap(adjacency, {"hubs": hubs, "markers": marked}, {"list": marked}, 0)
    touching = [marked[n] or marked[list(graph[n])].any() for n in np.flatnonzero(hubs)]
    assert table.share[0] == pytest.approx(np.mean(touching))
    assert table.share[0] > 0.6
    assert table.share_chance[0] > 0.6
    assert table.share_p[0] > 0.05
    assert table.overlap_p[1] == 0.001


def test_enrichment_is_fishers_test_among_the_measured_genes():
    rng = np.random.default_rng(0)
    chosen, sets = rng.random(300) < 0.2, dict(zip("abcd", rng.random((4, 300)) < 0.2, strict=True))
    table = enrichment(np.arange(300).astype(str), {"x": chosen}, sets).sort_values("gene_set")
    p = [stats.fisher_exact(pd.crosstab(chosen, s), "greater").pvalue for s in sets.values()]
    assert_allclose(table.p, p)
    assert_allclose(table.fdr, stats.false_discovery_control(p))


def test_a_large_module_passes_the_r2_filter_but_not_its_cross_validation():
    rng = np.random.default_rng(0)
    _, r2, left_out, chance = explained_variance(
        rng.normal(size=(100, 70)), rng.normal(size=(100, 1))
    )
    assert r2 == pytest.approx(chance, abs=0.15)
    assert r2 > 0.5 > 0.1 > left_out


def test_r2_equals_scikit_learns():
    rng = np.random.default_rng(0)
    genes, targets = rng.normal(size=(60, 8)), rng.normal(size=(60, 2))
    targets[:, 1] += genes[:, :3].sum(axis=1)
    target = targets[:, 1]
    ridge = RidgeCV(np.geomspace(0.01, 100, 5) * genes.var(axis=0).sum()).fit(genes, target)
    plain = LinearRegression().fit(genes, target).score(genes, target)
    expected = 1, plain, 1 + ridge.best_score_ / target.var(), 8 / 59
    assert_allclose(explained_variance(genes, targets), expected)


def test_hidden_nodes_get_p_values_only_from_new_patients(cohort):
    model = og.SurvGCNN(hidden=4).fit(cohort.X[:200], cohort.y[:200])
    own, new = (
        og.explain_model(model, cohort.X[rows], cohort.y[rows], permutations=0).nodes
        for rows in np.s_[:200, 200:]
    )
    assert own.log_rank_p.isna().all()
    assert own.log_rank_z[0] > 3
    assert new.log_rank_p[0] < 0.01


def test_the_command_needs_no_outcomes(run, trained, data, simulation, tmp_path):
    simulation.expression.iloc[:, :1].to_csv(tmp_path / "one.csv")
    printed = run("explain", trained, tmp_path / "one.csv", *data[1:3], "--out", tmp_path / "out")
    assert "untested" in printed
    assert pd.read_csv(tmp_path / "out/reasons.csv").patient.nunique() == 1
    modules = pd.read_csv(tmp_path / "out/modules.csv").query("heat == 'importance'")
    assert set(nx.read_graphml(tmp_path / "out/modules_importance.graphml")) == set(modules.gene)


def test_a_signature_is_tested_among_all_the_genes_that_it_was_chosen_from():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(8, 1, (120, 300)), columns=[f"G{n}" for n in range(300)])
    y = og.survival_outcome(rng.exponential(size=120), np.ones(120))
    model = og.Signature().fit(X[:60], y[:60])
    genes = og.explain_model(model, X[:60], y[:60], permutations=99).genes
    assert len(genes) == 300
    assert set(genes.gene[genes.importance != 0]) == set(model.signature().gene)
    assert genes.p.min() > 0.05


def test_the_atlas_moves_importances_and_no_p_value(real):
    files = [real / "independent" / f"breast_NKI{end}" for end in (".tsv.gz", ".clinical.tsv")]
    cohort = og.read_cohort(*files, time="time", event="event")
    first, bare = (
        og.explain_model(model.fit(cohort.X, cohort.y), cohort.X, cohort.y, permutations=99)
        for model in (og.Ensemble(cancer="BRCA"), og.Ensemble(atlas="none"))
    )
    genes, bare_genes = first.genes.sort_index(), bare.genes.sort_index()
    assert (genes.p == bare_genes.p).all()
    assert genes.importance_without_atlas.corr(bare_genes.importance) > 0.99
    assert genes.importance.corr(bare_genes.importance) < 0.95
    assert genes.atlas_z.corr(genes.z) > 0.2
    assert "mitotic" in first.programmes.programme[0]
    assert (first.programmes.atlas[0], bare.programmes.atlas[0]) == ("agrees", "")


def test_a_model_without_genes_is_refused(cohort):
    with pytest.raises(og.InputError, match="no genes"):
        og.explain_model(og.ClinicalCox().fit(cohort.X, cohort.y), cohort.X)
