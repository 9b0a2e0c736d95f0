"""No model is judged on patients that its atlas has seen."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import oncograph as og
from oncograph.atlas.studies import open_atlas
from oncograph.models.catalogue import make_model


def left_out(world, X, y, **parameters):
    return og.Ensemble(atlas=world.atlas, **parameters).fit(X, y).studies_left_out


@pytest.mark.parametrize("name", ["ensemble", "atlas", "surv-gcnn"])
def test_leaving_a_study_out_equals_a_rebuild_without_it(world, stranger, name):
    own = world.cohorts["lung_a"]
    whole, rebuilt = (
        make_model(name, atlas=atlas, cancer="lung").fit(own.X, own.y)
        for atlas in (world.atlas, world.build("rebuilt", without=["lung_a"]))
    )
    assert (whole.studies_left_out, rebuilt.studies_left_out) == (["lung_a"], [])
    assert_allclose(whole.predict(stranger.X), rebuilt.predict(stranger.X), atol=1e-6)


@pytest.mark.parametrize("study", ["lung_b", "breast_b"])
def test_half_of_a_study_is_told_in_any_guise(world, study):
    cohort = world.cohorts[study]
    rows = np.random.default_rng(0).permutation(len(cohort.X))[::2]
    genes = cohort.X[cohort.genes[::-1]].iloc[rows].reset_index(drop=True)
    y = cohort.y[rows]
    assert left_out(world, 2**genes, y) == [study]
    assert left_out(world, (genes - genes.mean()) / genes.std(), y[::-1]) == [study]
    labels = og.EnsembleClassifier(atlas=world.atlas).fit(genes, y["event"])
    assert labels.studies_left_out == [study]


def test_a_study_that_shares_patients_goes_too(world):
    first, second = world.cohorts["lung_b"], world.cohorts["lung_c"]
    X = pd.concat([first.X[:70], second.X[:60]], ignore_index=True)
    assert left_out(world, X, np.concatenate([first.y[:70], second.y[:60]])) == ["lung_b", "lung_c"]


def test_strangers_lose_nothing(world, stranger):
    model = og.Ensemble(atlas=world.atlas, cancer="lung")
    for start in range(0, 500, 50):
        rows = slice(start, start + 50)
        assert model.fit(stranger.X[rows], stranger.y[rows]).studies_left_out == []


def test_a_barcode_tells_its_tcga_study_and_cancer(stranger, with_real_names):
    X = with_real_names(stranger.X[stranger.genes][:40])
    X.index = [f"TCGA-05-{4000 + n}-01A" for n in range(40)]
    model = og.Ensemble().fit(X, stranger.y[:40])
    assert model.studies_left_out == ["TCGA-LUAD"]
    assert "for lung adenocarcinoma" in " ".join(model.methods())
    squamous = X[:1].set_axis(["TCGA-18-3406-01A"])
    assert "TCGA-LUSC" in " ".join(model.assess(squamous).notes)


@pytest.mark.parametrize("name", ["ensemble", "surv-gcnn"])
def test_a_validation_takes_its_study_out(world, stranger, name, tmp_path):
    seen, X, y = world.cohorts["lung_b"], stranger.X[:80], stranger.y[:80]
    model = make_model(name, atlas=world.atlas, cancer="lung").fit(X, y)
    og.save_model(model, tmp_path / "model")
    model = og.load_model(tmp_path / "model")
    honest = make_model(name, atlas=world.atlas, cancer="lung").keep_out([seen]).fit(X, y)
    assert honest.studies_left_out == ["lung_b"]
    flattered = model.risks(model.held_out_inputs(seen.X)).risk
    distances = [
        np.std(risk - honest.predict(seen.X)) for risk in (model.predict(seen.X), flattered)
    ]
    assert distances[0] < distances[1] / 2
    assert model.score(seen.X, seen.y) == pytest.approx(honest.score(seen.X, seen.y), abs=0.01)
    assessment = model.assess(seen.X)
    assert "lung_b" in assessment.notes[-1]
    assert_allclose(
        model.attributions(seen.X[:40]).sum(axis=1), assessment.table.gene_score[:40], atol=0.02
    )
    assert model.blind_to(stranger.X[80:], stranger.y[80:]) is model


def test_dr_gcn_refuses_a_validation_that_it_cannot_mend(world, stranger):
    network = og.GeneNetwork.from_edges(stranger.genes[1:], stranger.genes[:-1])
    model = og.DRGCN(network=network, atlas=world.atlas, epochs=2, device="cpu")
    model.fit(stranger.X[:80], stranger.y["event"][:80])
    weights = np.zeros(900)
    weights[model.weighted_] = model.gene_weights_[:, 0]
    assert weights[:180].mean() > 3 * weights[180:].mean()
    seen = world.cohorts["lung_b"]
    assert model.predict_proba(seen.X).shape == (120, 2)
    with pytest.raises(og.InputError, match="--leave-out lung_b"):
        model.score(seen.X, seen.y["event"])


def test_the_commands_leave_it_out_and_say_so(world, run, refuse, tmp_path):
    data = [world.folder / "lung_a.csv", "--atlas", world.atlas, "--jobs", 1]
    printed = run("train", *data, "--leave-out", "BREAST_B", "--splits", 0, "--out", tmp_path / "m")
    assert "Left out of the atlas: lung_a and breast_b." in printed
    verdict = json.loads((tmp_path / "m" / "verdict.json").read_text())
    assert verdict["atlas_left_out"] == ["lung_a", "breast_b"]
    printed = run("compare", *data, "--models", "atlas", "--splits", 2, "--out", tmp_path / "c")
    assert "Left out of the atlas: lung_a." in printed
    printed = run("predict", tmp_path / "m", world.folder / "lung_b.csv", "--out", tmp_path / "p")
    assert "held these patients, in lung_b" in printed
    assert "lung_c" in refuse("train", *data, "--leave-out", "lung", "--out", tmp_path / "x")
    assert "--cancer" in refuse("train", *data, "--cancer", "LAUD", "--out", tmp_path / "x")


def test_test_patients_in_the_atlas_keep_their_study_out_of_the_fit(world, stranger):
    seen = world.cohorts["breast_a"]
    X = pd.concat([stranger.X[:60].assign(cohort="new"), seen.X.assign(cohort="old")])
    y = np.concatenate([stranger.y[:60], seen.y])
    model = og.Ensemble(atlas=world.atlas)
    result = og.compare(X.reset_index(drop=True), y, {"m": model}, leave_cancer_out=True, jobs=1)
    assert result.studies[0].models["m"].atlas.left_out == ["breast_a"]


def test_a_renamed_copy_is_not_borrowed_and_equal_numbers_are_no_bar(world, tmp_path):
    study = world.cohorts["lung_a"]
    for suffix in ("csv", "clinical.csv"):
        text = (world.folder / f"lung_a.{suffix}").read_text().replace("P", "Q")
        (tmp_path / f"copy.{suffix}").write_text(text)
    borrowed = og.read_borrowed([tmp_path / "copy.csv", world.folder / "lung_b.csv"], None, study)
    assert borrowed.cohorts == ["lung_b"]
    shipped = open_atlas(world.atlas).without(set(world.cohorts) - {"lung_b"})
    assert (borrowed.atlas.on_genes(shipped.genes).effects == shipped.effects).all()
