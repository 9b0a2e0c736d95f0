"""A model that is added as docs/architecture.md says works in every command."""

import json
from dataclasses import field

import numpy as np
import pandas as pd
import pytest

from oncograph.cohort.simulation import simulate
from oncograph.models import catalogue
from oncograph.models.binary.base import BinaryModel
from oncograph.models.parameters import estimator
from oncograph.models.survival.base import SurvivalModel


@estimator
class MeanDifference:
    """Each gene counts by how much higher it is in the patients with an event."""

    strength: float = 0.1

    effects_: np.ndarray = field(init=False)

    def describe(self):
        return "a sum of the genes' mean differences"

    def _fit(self, training):
        genes, event = training.inputs.genes, training.outcome.event
        self.effects_ = self.strength * (genes[event].mean(axis=0) - genes[~event].mean(axis=0))

    def _clinical_score(self, inputs):
        return np.zeros(len(inputs))

    @property
    def gene_effects(self):
        return self.effects_


@estimator
class SurvivalDifference(MeanDifference, SurvivalModel):
    pass


@estimator
class BinaryDifference(MeanDifference, BinaryModel):
    pass


@pytest.mark.parametrize("binary", [False, True])
def test_every_command_takes_it(binary, run, data, pooled_data, monkeypatch, tmp_path):
    kind = BinaryDifference if binary else SurvivalDifference
    monkeypatch.setitem(catalogue.CLASSES, "difference", f"{__name__}.{kind.__name__}")
    models = catalogue.BINARY_MODELS if binary else catalogue.MODELS
    monkeypatch.setitem(models, "difference", ("difference", {}))
    files = [pooled_data[0], *pooled_data[3:7]] if binary else data[:3]
    model, fitting = tmp_path / "model", ["--splits", 2, "--jobs", 1, "--set", "strength=0.2"]

    run("train", *files, "--model", "difference", *fitting, "--repeats", 1, "--out", model)
    assert "mean differences" in (model / "report.html").read_text()
    assert json.loads((model / "verdict.json").read_text())["genes_add"]
    run("predict", model, *files, "--out", tmp_path / "risks")
    assert pd.read_csv(tmp_path / "risks" / "predictions.csv").gene_score.std() > 0
    other = [pooled_data[1], *pooled_data[3:7], "--cohort", "sim-BRCA"]
    if not binary:
        written = simulate(patients=60, genes=240, seed=9).write(tmp_path / "other")
        other = [written["expression"], "--clinical", written["clinical"]]
    run("validate", model, *other, "--harmonise", "yes", "--out", tmp_path / "validated")
    assert pd.read_csv(tmp_path / "validated" / "validation.csv").p.notna().all()
    run("compare", *files, "--models", "difference", *fitting, "--out", tmp_path / "compared")
    assert pd.read_csv(tmp_path / "compared" / "scores.csv").error.isna().all()
    run("explain", model, *files, "--permutations", 0, "--jobs", 1, "--out", tmp_path / "why")
    assert pd.read_csv(tmp_path / "why" / "genes.csv").importance.abs().min() > 0
