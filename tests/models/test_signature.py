"""Signatures, the lasso, and limiting a model to some genes."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sksurv.linear_model import CoxnetSurvivalAnalysis

import oncograph as og
from oncograph.models.catalogue import make_model
from oncograph.models.signature.selection import greedy_ridge


def by_hand(table, logs, suffix=""):
    z = (logs[table.gene] - table[f"centre{suffix}"].to_numpy()) / table[
        f"scale{suffix}"
    ].to_numpy()
    return z.fillna(0).to_numpy() @ table.coefficient.to_numpy()


def gene_score(model, X, **options):
    return model.assess(X, **options).table.gene_score.to_numpy()


@pytest.fixture(scope="module")
def logs(simulation, cohort):
    return simulation.expression.T.loc[cohort.X.index].set_axis(cohort.genes, axis=1)


@pytest.fixture(scope="module", params=[og.Signature, og.LassoCox])
def short(request, logs, cohort):
    return request.param().fit(logs[:150], cohort.y[:150])


@pytest.mark.parametrize("seed", range(3))
def test_the_greedy_path_equals_trying_every_gene_in_a_ridge_fit(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(12, 25)) + rng.normal(size=(12, 1))
    target, penalties = rng.normal(size=12), rng.uniform(0.1, 5, 25)

    def ridge(columns):
        own = x[:, columns]
        beta = np.linalg.solve(own.T @ own + np.diag(penalties[columns]), own.T @ target)
        return np.sum((target - own @ beta) ** 2) + penalties[columns] @ beta**2, beta

    path, chosen = greedy_ridge(x, target, penalties, 15), []
    for size in range(1, 16):
        chosen.append(min(set(range(25)) - set(chosen), key=lambda j: ridge([*chosen, j])[0]))
        places, coefficients = path.first(size)
        assert places.tolist() == chosen
        assert_allclose(coefficients, ridge(chosen)[1])


@pytest.mark.parametrize("units", ["log", "linear", "counts"])
def test_the_formula_gives_the_gene_score(units, logs, cohort):
    X = logs if units == "log" else 2**logs - 1
    if units == "counts":
        depth = np.random.default_rng(0).uniform(20, 200, (len(X), 1))
        X["steady"] = X.sum(axis=1) * 2 ** np.random.default_rng(1).normal(0, 0.5, len(X))
        X = (X * depth).round().clip(lower=0)  # the filter drops that gene, with half of the reads
        logs = np.log2(X.div(X.sum(axis=1), axis=0) * 1e6 + 1)
    elif units == "linear":
        logs = np.log2((X := X.clip(lower=0)) + 1)
    model = og.Signature(size=7).fit(X[:150], cohort.y[:150])
    assert len(model.signature()) == 7
    assert "steady" not in model.full_model.used_genes
    assert_allclose(gene_score(model, X[150:]), by_hand(model.signature(), logs[150:]), atol=1e-4)


def test_a_panel_of_only_its_genes_is_scored_alike(short, logs):
    panel, whole = logs[150:][short.used_genes], gene_score(short, logs[150:])
    assert_allclose(whole, by_hand(short.signature(), panel), atol=1e-5)
    assert_array_equal(gene_score(short, panel), whole)
    assert_allclose([gene_score(short, panel[n : n + 1])[0] for n in range(8)], whole[:8])
    assert short.assess(logs[:20][short.used_genes]).table.training_patient.all()


def test_a_panel_from_another_platform_is_harmonised(short, logs):
    panel, rng = logs[150:][short.used_genes], np.random.default_rng(0)
    other = panel * rng.uniform(0.3, 2, panel.shape[1]) + rng.uniform(0, 6, panel.shape[1])
    assessment = short.assess(other)
    assert assessment.depend_on_each_other
    assert np.corrcoef(assessment.table.gene_score, gene_score(short, panel))[0, 1] > 0.97
    with pytest.raises(og.InputError, match="--reference"):
        short.assess(other[:1])
    alone = gene_score(short, other[:1], reference=other)
    assert_allclose(alone, assessment.table.gene_score[:1], atol=1e-5)


def test_a_panel_of_read_counts_is_freed_of_depth_or_refused(logs, cohort):
    rng = np.random.default_rng(0)
    counts = (2**logs * rng.lognormal(4, 0.7, (len(logs), 1))).round()
    per_million = counts.div(counts.sum(axis=1), axis=0) * 1e6
    table = og.Signature().fit(counts, cohort.y).signature()
    for signs in (np.resize([1, -1], 20), np.ones(20)):
        published = og.read_signature(table.assign(coefficient=signs * table.scale))
        for model in (published, clone(published).fit(counts, cohort.y)):
            expected = gene_score(model, per_million)
            assert_allclose(gene_score(model, per_million[table.gene]), expected, atol=1e-4)
            if signs.sum():
                with pytest.raises(og.InputError, match="housekeeping"):
                    model.assess(counts[table.gene])
            else:
                assert np.corrcoef(gene_score(model, counts[table.gene]), expected)[0, 1] > 0.98


def test_it_is_refused_without_most_of_its_weight(short, logs):
    genes = short.signature().gene.tolist()
    for absent in (genes[4:], genes[:9]):
        for X in (logs, logs[genes]):
            with pytest.raises(og.InputError, match=r"of the signature's .* genes are present"):
                short.assess(X[150:].drop(columns=absent))
    holed = logs[150:].copy()
    holed.loc[holed.index[3], genes[4:]] = np.nan
    with pytest.raises(og.InputError, match=f"{holed.index[3]}' lack values"):
        short.assess(holed)
    holed = logs[150:].copy()
    holed.loc[holed.index[3], genes[8:]] = np.nan
    assert f"doubtful: '{holed.index[3]}'" in short.assess(holed).notes[-1]
    holed.loc[holed.index[:9], genes[8:]] = np.nan
    with pytest.raises(og.InputError, match="lack values"):
        short.assess(holed)
    assessment = short.assess(logs[150:].drop(columns=genes[-2:]))
    assert genes[-1] in assessment.notes[-1]
    assert_allclose(assessment.table.gene_score, by_hand(short.signature()[:-2], logs[150:]), 1e-4)


def test_among_all_genes_it_scores_alike(short, logs):
    wide = short.on_all_genes(logs)
    assert wide.used_genes == short.full_model.used_genes
    assert len(wide.used_genes) > 200
    assert_allclose(wide.predict(logs[150:]), short.predict(logs[150:]), atol=1e-6)
    assert short.on_all_genes(logs[short.used_genes]) is short


@pytest.mark.parametrize("binary", [False, True])
def test_pooled_cohorts_each_have_their_own_centres(binary, logs, cohort):
    X = logs.copy()
    X.iloc[100:] = 1.5 * X.iloc[100:] + 2
    X.iloc[100:, ::3] = np.nan
    X["cohort"] = np.repeat(["a", "b"], 100)
    model = make_model("signature", binary).fit(X, cohort.y["event"] if binary else cohort.y)
    table = model.signature()
    assert len(table) == 20
    assert_array_equal(table.centre, table.centre_a)
    for name, own in X.groupby("cohort"):
        assert_allclose(gene_score(model, own), by_hand(table, own, f"_{name}"), atol=1e-5)


def test_each_traced_size_is_the_signature_of_that_size(cohort):
    X, y = cohort.X[:150], cohort.y[:150]
    traced = og.Signature().fit(X, y).trace_sizes(cohort.X[150:])
    for size, model in {"5": og.Signature(size=5), "all": og.Ensemble()}.items():
        assert np.ptp(model.fit(X, y).predict(cohort.X[150:]) - traced[size]) < 1e-5


def test_genes_chosen_by_the_outcome_do_not_make_a_verdict(logs, cohort):
    from oncograph.evaluation.verdict import gene_information, judge

    noise = og.read_cohort(
        logs, pd.DataFrame(cohort.y[::-1], logs.index).astype(float), time="time", event="event"
    )
    model = og.LassoCox().fit(noise.X, noise.y)
    assert gene_information(noise, model) < 0.01
    assert judge(noise, "lasso", model, None).p > 0.05


def test_the_lasso_equals_coxnet(logs, cohort):
    model = og.LassoCox(size=12, ties="breslow").fit(logs, cohort.y)
    wide = model.on_all_genes()
    z = ((logs - logs.mean()) / logs.std(ddof=0))[wide.used_genes]
    alphas = model.penalty_ * np.geomspace(3, 1, 10)
    peer = CoxnetSurvivalAnalysis(l1_ratio=1, alphas=list(alphas), tol=1e-12).fit(z, cohort.y)
    assert 9 <= len(model.used_genes) <= 12
    assert_allclose(wide.gene_effects, peer.coef_[:, -1], atol=1e-4)


@pytest.mark.parametrize("name", ["ensemble", "signature", "lasso", "surv-gcnn"])
def test_a_gene_list_equals_cutting_the_matrix(name, logs, cohort):
    listed = cohort.genes[::3]
    options = {"epochs": 3, "hidden": 8, "atlas": "none"}
    limited = make_model(name, gene_list=[*listed, "NOT-A-GENE"], **options)
    limited.fit(logs[:150], cohort.y[:150])
    expected = make_model(name, **options).fit(logs[listed][:150], cohort.y[:150])
    for X in (logs, logs[listed]):
        assert_allclose(limited.predict(X[150:]), expected.predict(X[150:]), atol=1e-3)


def test_candidates_limit_only_the_choice(logs, cohort, tmp_path):
    model = og.Signature(candidates=pd.Series(cohort.genes[::3])).fit(logs, cohort.y)
    og.save_model(model, tmp_path / "model")
    assert og.load_model(tmp_path / "model").candidates == cohort.genes[::3]
    assert set(model.used_genes) < set(cohort.genes[::3])
    assert len(model.full_model.used_genes) > 200
    with pytest.raises(og.InputError, match="None of the listed genes"):
        og.Ensemble(gene_list=["NOT-A-GENE"]).fit(logs, cohort.y)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "TP53\nEGFR\nMKI67\n"),
        ("a.txt", "TP53, EGFR, MKI67"),
        ("a.txt", "TP53 EGFR MKI67\n"),
        ("a.txt", "TP53, EGFR,\nMKI67\n"),
        ("a.csv", "\ufeffGene symbol\r\nTP53\r\nENSG00000146648.5\r\n4288\r\nTP53\r\n"),
        ("a.csv", '"","x"\n"1","TP53"\n"2","EGFR"\n"3","MKI67"\n'),
        ("a.csv", "role,gene\nguard,TP53\nreceptor,EGFR\nmarker,MKI67\n"),
        ("a.tsv", "TP53\t0.5\nEGFR\t-1\nMKI67\t2\n"),
        ("a.tsv", "gene\ts1\ts2\nTP53\t1.5\t2\nEGFR\t3\t4\nMKI67\t5\t6\n"),
        ("a.csv", "id,TP53,EGFR,MKI67\ns1,1.5,2,3\ns2,4,5,6\n"),
        ("a.gmt", "one\tna\tTP53\tEGFR\ntwo\tna\tEGFR\tMKI67\n"),
    ],
)
def test_lists_of_genes(name, text, tmp_path):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert og.read_genes(tmp_path / name) == ["TP53", "EGFR", "MKI67"]
