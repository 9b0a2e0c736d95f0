"""Programmes: how they are found, named, tested and held against other studies."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import oncograph as og
from oncograph.cohort.genes import read_gene_sets, shipped_table
from oncograph.explain.coexpression import coexpression_modules
from oncograph.explain.gene_sets import membership, unit_scores
from oncograph.explain.naming import Annotation
from oncograph.explain.other_studies import atlas_agreement, set_atlas_z
from oncograph.graph.nearest import nearest_and_graph

MITOSIS = [
    "CDK1",
    "CCNB1",
    "CCNB2",
    "BUB1",
    "BUB1B",
    "AURKA",
    "AURKB",
    "PLK1",
    "KIF2C",
    "CDC20",
    "TOP2A",
    "NDC80",
    "TTK",
    "CENPE",
]


def modules_of(values, cohort=None):
    unit = unit_scores(values, cohort)
    return coexpression_modules(unit, nearest_and_graph(unit, 100, 0.55)[0])


def test_blocks_of_genes_are_recovered_whole_and_noise_makes_none():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(100, 400))
    block = np.repeat([0, 1, 2], [80, 30, 12])
    values = noise.copy()
    values[:, : len(block)] += 1.3 * rng.normal(size=(100, 3))[:, block]
    found = [set(module) for module in modules_of(values)]
    assert found == [set(np.flatnonzero(block == number)) for number in range(3)]
    assert not modules_of(noise)


def test_genes_that_only_differ_between_cohorts_make_no_module():
    rng, cohort = np.random.default_rng(0), np.arange(100) % 2
    values = rng.normal(size=(100, 60))
    values[:, :20] = np.where(rng.random((100, 20)) < 0.05, 3, -0.1 * cohort[:, None])
    assert modules_of(values)
    assert not modules_of(values, cohort)


def test_a_module_is_named_by_its_function_or_its_chromosome_and_random_genes_are_not():
    rng, rows = np.random.default_rng(0), shipped_table().rows
    placed = rows[(rows.chromosome != "") & (rows.ensembl != "") & ~rows.symbol.isin(MITOSIS)]
    others = placed.iloc[rng.choice(len(placed), 4000, replace=False)]
    annotation = Annotation.of([*MITOSIS, *others.symbol])
    name = annotation.name(np.arange(len(MITOSIS)))
    assert any(word in name for word in ("mitotic", "division", "segregation", "cell cycle"))
    on_eight = len(MITOSIS) + np.flatnonzero(others.chromosome == "8")[:20]
    assert annotation.name(on_eight) == "chromosome 8"
    guesses = [annotation.name(rng.choice(4000, 60, replace=False)) for _ in range(20)]
    assert guesses.count("") >= 19


def test_genes_that_new_patients_lack_are_no_members(cohort):
    model, genes = og.Ensemble().fit(cohort.X, cohort.y), cohort.genes
    sets = {"half": genes[10:30], "gone": genes[:15]}
    result = og.explain_model(model, cohort.X.drop(columns=genes[:20]), gene_sets=sets)
    assert {name: set(own) for name, own in result.programme_genes.items()} == {
        "half": set(genes[20:30])
    }


def test_labels_in_words_give_the_same_programmes_as_zeros_and_ones():
    rng = np.random.default_rng(0)
    factor = rng.normal(size=80)
    X = pd.DataFrame(rng.normal(8, 1, (80, 40)), columns=[f"G{n}" for n in range(40)])
    X.iloc[:, :15] += 1.5 * factor[:, None]
    y = (factor + rng.normal(size=80) > 0).astype(int)
    words = np.where(y, "yes", "no")
    model = og.EnsembleClassifier().fit(X, words)
    first, second = (og.explain_model(model, X, one, permutations=0) for one in (words, y))
    pd.testing.assert_frame_equal(first.programmes, second.programmes)
    assert first.programmes.odds_ratio[0] > 2
    with pytest.raises(og.InputError, match="'no'"):
        og.explain_model(model, X, y + 1)


def test_other_studies_z_of_a_set_allows_for_its_genes_correlation():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2000, 10))
    values[:, :4] = values[:, :1]
    evidence = np.array([2.0] * 8 + [np.nan] * 2)
    sets = membership([np.arange(4), np.arange(4, 10), np.arange(8, 10)], 10)
    z = set_atlas_z(sets, unit_scores(values), evidence)
    assert_allclose(z, [2, 4, np.nan], atol=0.15)
    found = atlas_agreement(np.array([3, -3, 3, 3]), np.array([4, 4, 1, np.nan]))
    assert found.tolist() == ["agrees", "disagrees", "undecided", ""]


def test_a_programme_that_only_follows_stage_holds_alone_and_not_beside_it():
    rng = np.random.default_rng(0)
    stage, own = rng.integers(1, 5, 200), rng.normal(size=200)
    X = pd.DataFrame(rng.normal(8, 1, (200, 60)), columns=[f"G{n}" for n in range(60)])
    X.iloc[:, :15] += stage[:, None]
    X.iloc[:, 15:30] += 1.2 * own[:, None]
    death = rng.exponential(np.exp(0.7 * (own - stage)))
    X, y = X.assign(stage=stage), og.survival_outcome(death, np.ones(200))
    sets = {
        "stage": X.columns[:15],
        "own": X.columns[15:30],
        "noise": X.columns[30:60],
        "few": ["G1"],
    }
    result = og.explain_model(og.Ensemble().fit(X, y), X, y, gene_sets=sets, permutations=199)
    table = result.programmes.set_index("programme").loc[["stage", "own", "noise"]]
    assert len(result.programmes) == 3
    assert (table.p <= 0.05).tolist() == [True, True, False]
    assert (table.p_with_covariates <= 0.05).tolist() == [False, True, False]
    assert table.z["stage"] > 0 > table.z["own"]
    assert table.ci_low["own"] < np.exp(-0.7) < table.ci_high["own"]
    assert table.score_share.sum() == pytest.approx(1)
    assert table.score_share["own"] > 0.6


@pytest.mark.parametrize(
    ("name", "known"),
    [
        ("breast_NKI", {"E2F_TARGETS": 1, "G2M_CHECKPOINT": 1}),
        ("breast_GSE25066", {"ESTROGEN_RESPONSE_EARLY": -1, "ESTROGEN_RESPONSE_LATE": -1}),
    ],
)
def test_what_is_known_of_breast_cancer_is_found(real, name, known):
    files = [real / "independent" / f"{name}{end}" for end in (".tsv.gz", ".clinical.tsv")]
    cohort = og.read_cohort(*files, time="time", event="event")
    hallmarks = read_gene_sets(real / "genesets/h.all.v7.1.symbols.gmt")
    model = og.Ensemble().fit(cohort.X, cohort.y)
    top = og.explain_model(model, cohort.X, cohort.y, gene_sets=hallmarks).programmes[:2]
    assert dict(zip(top.programme.str[9:], np.sign(top.z), strict=True)) == known
    assert (top.p < 0.01).all()
