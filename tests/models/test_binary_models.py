"""The contract of every model of a yes/no outcome, DR-GCN's graph, and the evaluation."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score
from sklearn.pipeline import make_pipeline

import oncograph as og
from oncograph.evaluation import splits
from oncograph.evaluation.classification import Classification
from oncograph.evaluation.comparison import Runner, Study
from oncograph.models.binary import convolutions, multitask
from oncograph.models.catalogue import BINARY_MODELS, make_model
from oncograph.report.binary import binary_verdict, verdict_of
from oncograph.stats.binary import platt
from oncograph.stats.concordance import harrell_c


def verdict(result, name):
    return binary_verdict(result, verdict_of(result, name))


TEST = np.arange(450) % 3 == 0

# `atlas` needs genes that the atlas knows, and has its tests in tests/atlas.
NAMES = [name for name in BINARY_MODELS if name != "atlas"]


@pytest.fixture(scope="module")
def pooled(pooled_files):
    return og.read_cohort(
        sorted(pooled_files.glob("sim-*")), pooled_files / "clinical.csv", label="spread"
    )


@pytest.fixture(scope="module")
def models(pooled_files):
    knowledge = {
        "network": og.read_network(pooled_files / "network.csv"),
        "gene_disease": og.read_gene_disease(pooled_files / "links.gmt"),
    }
    return {name: make_model(name, True, device="cpu", **knowledge) for name in NAMES}


@pytest.fixture(scope="module", params=NAMES)
def fitted(request, models, pooled):
    return clone(models[request.param]).fit(pooled.X[~TEST], pooled.y[~TEST])


def test_learns_and_is_calibrated(fitted, pooled):
    probabilities = fitted.predict_proba(pooled.X[TEST])
    assert fitted.score(pooled.X[TEST], pooled.y[TEST]) > 0.6
    within = harrell_c(pooled.outcome[TEST], probabilities[:, 1])
    assert (within > 0.6) == fitted.uses_genes
    assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities[:, 1].mean() == pytest.approx(pooled.y[TEST].mean(), abs=0.08)


def test_repeats_saves_and_scores_a_patient_alone(fitted, pooled, tmp_path):
    risks = fitted.predict_proba(pooled.X)
    og.save_model(clone(fitted).fit(pooled.X[~TEST], pooled.y[~TEST]), tmp_path / "model")
    loaded = og.load_model(tmp_path / "model")
    assert_array_equal(loaded.predict_proba(pooled.X), risks)
    for row in (0, 150, 300):
        assert_allclose(loaded.predict_proba(pooled.X.iloc[[row], ::-1])[0], risks[row], atol=1e-9)


def test_an_unseen_cohort_is_refused(fitted, pooled):
    with pytest.raises(og.InputError, match="not seen the cohort 'TCGA-PAAD'"):
        fitted.predict_proba(pooled.X[:5].assign(cohort="TCGA-PAAD"))
    assert_array_equal(
        *(fitted.predict_proba(pooled.X[:5].assign(cohort=c)) for c in ("sim-BRCA", "new_brca"))
    )


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_cuda_agrees_with_the_cpu_and_with_itself(models, pooled):
    cpu, first, second = (
        clone(models["dr-gcn"])
        .set_params(device=device)
        .fit(pooled.X, pooled.y)
        .predict_proba(pooled.X)
        for device in ("cpu", "cuda", "cuda")
    )
    assert_array_equal(first, second)
    assert_allclose(first, cpu, atol=0.01)


@pytest.mark.parametrize("leave_out", [False, True])
def test_nothing_of_a_test_patient_reaches_any_model(models, pooled, leave_out):
    split = (
        splits.cancer_splits(replace(pooled, units={})) if leave_out else splits.folds(pooled, 5)
    )[0]
    X, y = pooled.X.copy(), pooled.y.copy()
    y[split.test] ^= 1
    X.iloc[split.test[1:], :200] *= 3
    tuning = None if leave_out else og.Tuning(2)
    before, after = (
        Runner(jobs=1, tuning=tuning).run([Study.of(one, models, [split])]).predictions
        for one in (pooled, replace(pooled, X=X, y=y))
    )
    kept = before.patient == X.index[split.test[0]]
    assert set(before.model[kept]) == set(models)
    assert_allclose(after.risk[kept], before.risk[kept], rtol=0, atol=1e-9)


def test_direction_matters_on_a_graph_worked_out_by_hand():
    """With A -> B, A -> C and B -> C, A + I has in-degrees 1, 2, 3 and out-degrees 3, 2, 1."""
    links = {"x": ["C"], "y": ["A"]}

    def weights(source="AAB", target="BCC", **settings):
        network = og.GeneNetwork.from_edges(list(source), list(target), directed=True)
        model = og.DRGCN(network=network, gene_disease=links, **settings)
        return model.gene_weights(["A", "B", "C", "lone"], ["x", "y"])

    towards_c = [[3**-0.5, 1], [6**-0.5, 0], [1 / 3, 0]]
    assert_allclose(weights(), towards_c)
    assert_allclose(weights("BCC", "AAB"), np.flip(towards_c))
    assert_allclose(weights(degree="out"), [[3**-0.5, 1 / 3], [2**-0.5, 0], [1, 0]])
    assert_allclose(weights(direction="undirected"), np.full((3, 2), 1 / 3))
    assert weights(graph="none").to_dict("index") == {"A": {"x": 0, "y": 1}, "C": {"x": 1, "y": 0}}


def test_a_cancer_with_no_linked_gene(models, pooled):
    model = clone(models["dr-gcn"])
    model.gene_disease["SKCM"] = ["TP53"]
    with pytest.raises(og.InputError, match="'sim-SKCM' has no linked gene"):
        model.fit(pooled.X, pooled.y)


def test_the_convolutions_equal_the_plain_formula_and_see_few_patients_at_once(monkeypatch):
    rng = np.random.default_rng(0)
    x, h = torch.tensor(rng.normal(size=(150, 37))), torch.tensor(rng.random((37, 3)))
    weights = {
        n: torch.tensor(p.start) for n, p in convolutions.convolution_parameters(3, rng).items()
    }
    plain = torch.einsum("ng,gk->nkg", x, h)
    for layer, (_, kernel, stride) in enumerate(convolutions.LAYERS):
        filters = weights[f"filter{layer}"][:, :, 0]
        bias = weights[f"bias{layer}"] - 2 * bool(layer) * filters.sum(dim=(1, 2))
        plain = torch.nn.LeakyReLU(0.1)(torch.conv1d(plain, filters, bias, stride, kernel // 2))

    sizes = []
    monkeypatch.setattr(
        "torch.nn.functional.conv2d",
        lambda *given: sizes.append(len(given[0])) or torch.conv2d(*given),
    )
    ours = convolutions.convolve(weights, x, h, np.arange(150))
    assert ours.shape == (150, convolutions.flat_width(37))
    assert_allclose(ours, plain.transpose(1, 2).flatten(1), atol=1e-10)
    assert (len(sizes), max(sizes)) == (3 * 7, 64)


@pytest.mark.parametrize("seed", range(4))
def test_the_multitask_solver_meets_the_optimality_conditions(seed):
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(3, 40, 40)) / 40
    q = 0.9 * np.eye(40) + roots @ roots.transpose(0, 2, 1)
    b = rng.normal(size=(3, 40)) + rng.normal(size=40)
    specific_l1, common_l1 = multitask.penalties(b, 10)
    specific, common = multitask.solve([one.dot for one in q], b, specific_l1, common_l1)
    gradient = 2 * (np.einsum("tij,tj->ti", q, specific + common) - b)
    for part, relative in (
        (specific, gradient / specific_l1[:, None]),
        (common, gradient.sum(axis=0) / common_l1),
    ):
        assert 0 < np.count_nonzero(part) < part.size
        assert_allclose(relative[part != 0], -np.sign(part[part != 0]), atol=1e-3)
        assert np.abs(relative).max() < 1.001


def test_platt_scaling_matches_scikit_learn():
    rng = np.random.default_rng(0)
    score = rng.normal(size=500)
    label = rng.random(500) < expit(0.4 * score - 1)
    theirs = LogisticRegression(C=1e9, tol=1e-9).fit(score[:, None], label)
    assert_allclose(
        platt(score, score, label, 0), [*theirs.intercept_, theirs.coef_.item() - 1], atol=1e-4
    )


def test_folds_are_stratified_by_cancer_and_label(pooled):
    cells = pooled.X.cohort + pooled.y.astype(str)
    counts = pd.DataFrame(
        cells.iloc[s.test].value_counts() for s in splits.Protocol().splits(pooled)
    )
    assert counts.shape == (10, 6)
    assert (counts.max() - counts.min() <= 1).all()


def test_measures_match_scikit_learn_and_cancer_type_is_chance_within_a_cancer(pooled):
    theirs = make_pipeline(make_column_transformer(("passthrough", ["age"])), LogisticRegression())
    result = Classification(
        og.compare(pooled, {"genes": og.GeneLogistic(), "theirs": theirs}, folds=4, jobs=1)
    )
    summary = result.summary().set_index("model")
    assert list(summary.index) == ["cancer-type", "clinical", "genes", "theirs"]
    measures = {"auroc": roc_auc_score, "auprc": average_precision_score, "brier": brier_score_loss}
    for model, rows in result.predictions.items():
        for name, measure in measures.items():
            assert summary.at[model, name] == pytest.approx(measure(rows.label, rows.risk))
    cells = result.predictions["genes"].query("cancer == 'sim-LUAD'").groupby("split")
    scores = [
        (roc_auc_score(c.label, c.risk), c.label.sum() * (1 - c.label).sum()) for _, c in cells
    ]
    ours = result.by_cancer().set_index(["model", "cancer"]).auroc["genes", "sim-LUAD"]
    assert ours == pytest.approx(np.average([s for s, _ in scores], weights=[w for _, w in scores]))
    assert summary.at["cancer-type", "auroc_within"] == 0.5
    assert "predicts better with the genes than with age and sex" in verdict(result, "genes")


def test_a_high_pooled_auroc_from_cancer_type_alone_earns_nothing(pooled):
    rng = np.random.default_rng(0)
    y = (rng.random(450) < np.repeat([0.1, 0.5, 0.9], 150)).astype(int)
    result = Classification(og.compare(replace(pooled, y=y), ["logistic"], folds=5, jobs=1))
    assert result.pooled["logistic"].value > 0.8
    assert "does not clearly beat cancer type" in verdict(result, "logistic")
    assert "does not predict clearly better" in verdict(result, "logistic")


def test_train_and_predict(run, refuse, pooled_data, pooled_files, pooled, tmp_path):
    run(
        "train",
        *pooled_data,
        "--model",
        "dr-gcn",
        "--splits",
        2,
        "--jobs",
        1,
        "--out",
        tmp_path / "model",
    )
    model = og.load_model(tmp_path / "model")
    assert isinstance(model, og.DRGCN)
    new = tmp_path / "new.csv"
    new.write_bytes((pooled_files / "sim-LUAD.csv").read_bytes())
    command = [
        "predict",
        tmp_path / "model",
        new,
        "--clinical",
        pooled_files / "clinical.csv",
        "--out",
        tmp_path / "out",
    ]
    assert "new.csv: The model has not seen the cohort 'new'" in refuse(*command)
    assert "harmonised" in run(*command, "--cohort", "SKCM")
    assert "harmonised" not in run(*command, "--cohort", "luad", "--overwrite")
    risks = pd.read_csv(tmp_path / "out" / "predictions.csv").risk
    assert_allclose(risks, model.predict_proba(pooled.X[150:300])[:, 1], atol=1e-9)


def test_compare_can_leave_each_cancer_out(run, refuse, pooled_data, tmp_path):
    message = refuse("compare", *pooled_data, "--leave-cancer-out", "--out", tmp_path / "out")
    assert "'sim-SKCM' has no other on a like scale" in message
    pooled_data = pooled_data[:2] + pooled_data[3:]  # log values, and linear ones
    printed = run(
        "compare",
        *pooled_data,
        "--models",
        "dr-gcn",
        "--leave-cancer-out",
        "--jobs",
        1,
        "--out",
        tmp_path / "out",
    )
    predictions, scores = (
        pd.read_csv(tmp_path / "out" / f"{n}.csv") for n in ("predictions", "scores")
    )
    assert (predictions.split == predictions.cancer).all()
    assert set(scores.cohort) == {"pooled"}
    assert (scores.query("model == 'dr-gcn'").auroc > 0.65).all()
    assert "Pooled," not in printed


def test_reproduce_sets_the_tables_side_by_side(run, pooled_data, tmp_path):
    printed = run(
        "reproduce",
        "metastasis",
        *pooled_data,
        "--splits",
        2,
        "--jobs",
        1,
        "--out",
        tmp_path / "out",
    )
    one, two, scores = (
        pd.read_csv(tmp_path / "out" / f"{n}.csv") for n in ("table1", "table2", "scores")
    )
    assert list(one.paper_positives) == [102, 122, 153]
    assert (one.negatives + one.positives == 150).all()
    row = two.set_index("model").loc["dr-gcn"]
    assert (row.auroc, row.paper_auroc) == pytest.approx(
        (scores.query("model == 'dr-gcn'").auroc.mean(), 0.8365)
    )
    assert "LUSC, PAAD, STAD are missing" in printed
