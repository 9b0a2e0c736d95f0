"""The shipped atlas on the studies that it was fitted to, and on others."""

import numpy as np
import pytest

import oncograph as og


def independent(real, name):
    return og.read_cohort(real / f"independent/{name}.tsv.gz", time="time", event="event")


def left_out(cohort, rows=slice(None)):
    """Without ids, covariates or a name."""
    X = cohort.X[cohort.genes].iloc[rows].reset_index(drop=True)
    model = og.EnsembleClassifier() if cohort.binary else og.Ensemble()
    return model.fit(X, cohort.y[rows]).studies_left_out


@pytest.mark.parametrize(
    ("code", "endpoint"), [("KIRC", "OS"), ("PAAD", "OS"), ("STAD", "new-tumor-event")]
)
def test_tcga_is_told_without_its_ids(real, code, endpoint):
    path = real / f"tcga/panel/TCGA-{code}.tsv.gz"
    assert left_out(og.read_cohort(path, real / "tcga/clinical.tsv", endpoint=endpoint)) == [
        f"TCGA-{code}"
    ]


@pytest.mark.parametrize("name", ["lung_Beer2002", "ovarian_GSE19829", "dlbcl_GSE10846_CHOP"])
def test_half_of_a_study_is_told(real, name):
    assert left_out(independent(real, name), slice(None, None, 2)) == [name]


def test_it_helps_a_cohort_that_it_does_not_hold(real):
    cohort = independent(real, "breast_NKI")
    assert left_out(cohort) == []
    X, y = cohort.X[cohort.genes], cohort.y
    gains = [
        og.Ensemble(cancer="breast").fit(X[rows], y[rows]).score(X[~rows], y[~rows])
        - og.Ensemble(atlas="none").fit(X[rows], y[rows]).score(X[~rows], y[~rows])
        for rows in (np.arange(len(X)) % 3 == part for part in range(3))
    ]
    assert np.mean(gains) > 0.01
