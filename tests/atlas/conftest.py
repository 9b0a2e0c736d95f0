"""A small world of simulated studies, and an atlas of them."""

import numpy as np
import pandas as pd
import pytest

import oncograph as og
from oncograph.atlas.studies import joined, open_atlas
from oncograph.models.ensemble.borrowing import as_study

GENES = [f"SIM{number:04d}" for number in range(900)]
STUDIES = {"lung_a": 90, "lung_b": 120, "lung_c": 120, "breast_a": 120, "breast_b": 60}


class World:
    """Thirty programmes of thirty genes. Six of them act on survival, in every study alike."""

    def __init__(self, folder):
        self.folder = folder
        self.cohorts = {
            name: self.cohort(name, size, seed) for seed, (name, size) in enumerate(STUDIES.items())
        }
        self.atlas = self.build("atlas")

    def cohort(self, name, patients, seed, direction=1):
        rng = np.random.default_rng([14, seed])
        programmes, age = rng.normal(size=(30, patients)), rng.normal(60, 10, patients).round()
        values = 6 + 0.6 * programmes.repeat(30, axis=0) + rng.normal(size=(900, patients))
        risk = direction * 0.4 * np.tile([1, -1], 3) @ programmes[:6]
        death = rng.exponential(np.exp(-risk - 0.02 * (age - 60)))
        censoring, ids = rng.exponential(2, patients), [f"P{n}" for n in range(patients)]
        pd.DataFrame(values.round(2), GENES, ids).to_csv(self.folder / f"{name}.csv")
        clinical = {"patient": ids, "age": age, "OS_status": (death < censoring).astype(int)}
        clinical["OS_days"] = np.ceil(1000 * np.minimum(death, censoring))
        pd.DataFrame(clinical).to_csv(self.folder / f"{name}.clinical.csv", index=False)
        return og.read_cohort(self.folder / f"{name}.csv")

    def build(self, file, without=()):
        studies = [
            as_study(cohort, name, "LUAD" if "lung" in name else "BRCA")
            for name, cohort in self.cohorts.items()
            if name not in without
        ]
        joined(studies).save(self.folder / f"{file}.npz")
        return str(self.folder / f"{file}.npz")


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    return World(tmp_path_factory.mktemp("world"))


@pytest.fixture(scope="session")
def stranger(world):
    """Patients whom no study holds."""
    return world.cohort("stranger", 500, 99)


@pytest.fixture(scope="session")
def with_real_names():
    """Name simulated genes so that each programme's genes act alike in the shipped atlas."""
    atlas = open_atlas()
    effects = np.where(atlas.measured, atlas.effects, 0).sum(axis=0)
    ranked = np.array(atlas.genes)[effects.argsort()]
    return lambda genes: genes.set_axis([*ranked[:450], *ranked[-450:]], axis=1)
