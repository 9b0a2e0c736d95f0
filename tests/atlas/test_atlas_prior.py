"""What the atlas gains, what it costs where it is wrong, and how cancers are named."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import oncograph as og
from oncograph.atlas.planning import cancer_given
from oncograph.atlas.studies import SHIPPED, open_atlas
from oncograph.models.catalogue import make_model
from oncograph.stats.accuracy import calibration_slope
from oncograph.vocabulary.cancers import CANCERS, cancers_named


def held_out_c(model, cohort, size):
    """The mean over a few training sets, on the last 200 patients."""
    X, y = cohort.X, cohort.y
    fits = (model.fit(X[n : n + size], y[n : n + size]) for n in range(0, 301 - size, size))
    return np.mean([fit.score(X[300:], y[300:]) for fit in fits])


@pytest.mark.parametrize("name", ["ensemble", "surv-gcnn"])
def test_other_studies_help_a_small_one(world, stranger, name):
    helped, alone = (
        held_out_c(make_model(name, atlas=atlas, cancer="lung"), stranger, 75)
        for atlas in (world.atlas, "none")
    )
    assert helped > alone + 0.03


def test_a_wrong_atlas_is_overruled(world, stranger):
    reversed_cohort = world.cohort("reversed", 500, 98, direction=-1)
    shuffled = dict(
        zip(stranger.genes, np.random.default_rng(0).permutation(stranger.genes), strict=True)
    )
    misnamed = og.Cohort(**vars(stranger) | {"X": stranger.X.rename(columns=shuffled)})
    for cohort in (reversed_cohort, misnamed):
        helped, alone = (
            held_out_c(og.Ensemble(atlas=atlas, cancer="lung"), cohort, 100)
            for atlas in (world.atlas, "none")
        )
        assert helped > alone - 0.01


def test_mixed_up_names_turn_the_atlas_off(stranger, with_real_names):
    X, y = with_real_names(stranger.X[stranger.genes][:80]), stranger.y[:80]
    assert len(og.Ensemble().fit(X, y).atlas_.studies) == len(open_atlas().studies)
    X = X.set_axis(np.random.default_rng(1).permutation(X.columns), axis=1)
    model = og.Ensemble().fit(X, y)
    assert "do not vary together" in model.atlas_notes()[0]
    assert_allclose(model.predict(X), og.Ensemble(atlas="none").fit(X, y).predict(X))


def test_risks_stay_calibrated(world, stranger):
    model = og.Ensemble(atlas=world.atlas, cancer="lung").fit(stranger.X[:150], stranger.y[:150])
    slope = calibration_slope(stranger.outcome[150:], model.predict(stranger.X[150:]))
    assert 0.8 < slope < 1.25


def test_the_atlas_model_learns_only_a_slope(world, stranger):
    model = make_model("atlas", atlas=world.atlas, covariates=[])
    X, y = stranger.X[:100], stranger.y
    first, second = (model.fit(X, own).predict(stranger.X[200:]) for own in (y[:100], y[100:200]))
    assert abs(np.corrcoef(first, second)[0, 1]) == pytest.approx(1)
    assert first.std() > second.std()
    with pytest.raises(og.InputError, match="no score for these genes"):
        make_model("atlas").fit(X, y[:100])


@pytest.mark.parametrize("event_is_good", [False, True])
def test_a_label_may_be_good_or_bad_news(world, stranger, event_is_good):
    labels = (stranger.y["time"] < 300) != event_is_good
    helped, alone = (
        og.EnsembleClassifier(atlas=atlas).fit(stranger.X[:100], labels[:100])
        for atlas in (world.atlas, "none")
    )
    test = stranger.X[100:], labels[100:]
    assert helped.score(*test) > alone.score(*test)


def test_its_evidence_is_a_z_score_from_other_studies(world):
    own = world.cohorts["lung_a"]
    first, second = (og.Ensemble(atlas=world.atlas).fit(own.X, y) for y in (own.y, own.y[::-1]))
    evidence = first.atlas_evidence()
    assert_allclose(evidence, second.atlas_evidence())
    assert evidence[:30].mean() > 0.7 > -0.7 > evidence[30:60].mean()
    assert 0.6 < evidence[180:].std() < 1.2


def test_strong_genes_enter_only_on_evidence():
    rng = np.random.default_rng(0)
    X = rng.normal(6, 1, (300, 3000))
    y = og.survival_outcome(rng.exponential(np.exp(6 - X[:, 0])), np.ones(300))
    model = og.Ensemble().fit(X[:150], y[:150])
    assert model.score(X[150:], y[150:]) > 0.68
    assert og.Ensemble(screening=False).fit(X[:150], y[:150]).score(X[150:], y[150:]) < 0.6
    nulls = [og.Ensemble().fit(X[:150], rng.permutation(y[:150])) for _ in range(8)]
    assert not any("strong genes" in null.blocks_ for null in nulls)


def test_the_variants_and_controls_have_no_atlas():
    for name in ("surv-gcnn-correlation", "surv-gcnn-shuffled+clinical", "cox-nnet"):
        assert not make_model(name, atlas="auto").uses_atlas
    assert make_model("surv-gcnn").uses_atlas


def test_the_shipped_atlas_is_small_and_knows_proliferation():
    atlas = open_atlas()
    assert SHIPPED.stat().st_size < 8e6
    assert set(atlas.cancers) <= set(CANCERS)
    assert 0.4 < (atlas.effects[atlas.measured] == 0).mean() < 0.8
    known = atlas.on_genes(["MKI67", "AURKA", "BIRC5", "CCNB1"])
    assert (np.where(known.measured, known.effects, 0).sum(axis=0) > 20).all()


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        ("TCGA-READ", ["READ"]),
        ("luad", ["LUAD"]),
        ("lung_2019", ["LUAD", "LUSC"]),
        ("Lung squamous cell carcinoma", ["LUSC"]),
        ("non-small cell lung cancer", ["LUAD", "LUSC"]),
        ("glioma", ["GBM", "LGG"]),
        ("pedglioma", ["PHGG"]),
        ("colorectal", ["COAD", "READ"]),
        ("acute myeloid leukaemia", ["LAML"]),
        ("myeloma", ["HAEM"]),
        ("read_counts", []),
        ("all_samples", []),
        ("breast_to_lung_metastases", []),
        ("covariates", []),
        ("delivery_3", []),
        ("GSE1992", []),
    ],
)
def test_a_name_tells_the_cancer_only_where_it_is_sure(name, codes):
    assert cancers_named(name) == codes


def test_every_cancer_answers_to_its_own_name():
    for code, cancer in CANCERS.items():
        assert code in cancer_given(cancer.name)
    assert cancer_given("neuroblastoma") == cancer_given("other") == []
