"""Whether the genes earned their place: two questions, for every model and kind of outcome.

1. Do the genes carry information beyond the covariates? A permutation score test says.
2. How much better does this model predict than without them? Cross-validation says.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from oncograph.cohort.cohort import Cohort
from oncograph.evaluation.held_out import RISK_NO_GENES, HeldOut
from oncograph.models.estimator import Model
from oncograph.models.preprocessing.covariates import CovariateEncoder
from oncograph.stats.concordance import Estimate
from oncograph.stats.information import information_test
from oncograph.stats.score_test import ScoreTest

LEVEL = 0.05
# Below this many events, or patients of the rarer class, the intervals mean little.
LEAST_EVENTS = 15
# A matrix of no more genes than this was probably cut down by someone, perhaps by the outcome.
FEW_GENES = 200


@dataclass(frozen=True)
class Verdict:
    """What is known of one model on one cohort. What was not measured is None.

    Attributes
    ----------
    model : str
    cohort : Cohort
        Its covariates are what the genes are held against.
    uses_genes, uses_covariates : bool
    p : float, optional
        Of the test that the genes carry no information beyond the covariates.
    accuracy, without_genes, gain, clinical : Estimate, optional
        The held-out C-index or AUROC of the model, that of the same model without genes, their
        paired difference, and that of plain regression on the covariates.
    atlas_left_out : list of str
        The studies of the atlas that hold these patients, and were therefore not used.
    genes_given : int
        Those of the matrix, or those of a shorter list that the model was limited to.
    """

    model: str
    cohort: Cohort
    uses_genes: bool
    uses_covariates: bool
    p: float | None
    accuracy: Estimate | None
    without_genes: Estimate | None
    gain: Estimate | None
    clinical: Estimate | None
    atlas_left_out: list[str]
    genes_given: int

    @property
    def genes_add(self) -> bool:
        return self.p is not None and self.p <= LEVEL

    @property
    def too_few_events(self) -> bool:
        others = len(self.cohort.X) - self.cohort.events if self.cohort.binary else np.inf
        return min(self.cohort.events, others) < LEAST_EVENTS

    def as_json(self) -> dict[str, Any]:
        """The content of `verdict.json`."""

        def known(value: float | None) -> float | None:
            return float(value) if value is not None and np.isfinite(value) else None

        low, high = self.gain.interval if self.gain else (None, None)
        return {
            "genes_add": self.genes_add,
            "p": self.p,
            "gain": known(self.gain.value if self.gain else None),
            "gain_low": known(low),
            "gain_high": known(high),
            "atlas_left_out": self.atlas_left_out,
            "measure": "auroc" if self.cohort.binary else "c_index",
            "with_genes": known(self.accuracy.value if self.accuracy else None),
            "without_genes": known(self.without_genes.value if self.without_genes else None),
            "covariates": self.cohort.covariates,
        }


def gene_information(cohort: Cohort, fitted: Model) -> float:
    """The p-value of the first question. Of the model it uses only what no outcome has touched."""
    covariates = CovariateEncoder.fit(cohort.X, cohort.covariates).transform(cohort.X)
    test = ScoreTest.beside(covariates, cohort.outcome, binary=cohort.binary)
    inputs = fitted.held_out_inputs(cohort.X)
    weights = fitted.fitted_preprocessor.reliability
    return information_test(test, inputs.genes, weights, fitted.prior_score(inputs))


def judge(cohort: Cohort, name: str, model: Model, held_out: HeldOut | None) -> Verdict:
    """The first question is asked only of a fitted `model`, and the second needs `held_out`."""
    tested = model.uses_genes and model.is_fitted
    listed_genes = cohort.genes if model.gene_list is None else model.gene_list
    accuracy = without_genes = gain = clinical = None
    if held_out and name in held_out.predictions:
        accuracy = held_out.accuracy(name)
        if model.uses_genes:
            without_genes, gain = held_out.accuracy(name, RISK_NO_GENES), held_out.gain(name)
        if "clinical" in held_out.predictions:
            clinical = held_out.accuracy("clinical")
    return Verdict(
        model=name,
        cohort=cohort,
        uses_genes=model.uses_genes,
        uses_covariates=bool(cohort.covariates if model.covariates is None else model.covariates),
        p=gene_information(cohort, model.full_model) if tested else None,
        accuracy=accuracy,
        without_genes=without_genes,
        gain=gain,
        clinical=clinical,
        atlas_left_out=model.studies_left_out if tested else [],
        genes_given=min(len(cohort.genes), len(listed_genes)),
    )
