"""A short gene signature that imitates the ensemble."""

from collections.abc import Sequence
from dataclasses import field, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from oncograph.atlas.prior import AtlasPrior
from oncograph.errors import FitError
from oncograph.models.binary.base import BinaryModel
from oncograph.models.ensemble.binary import EnsembleClassifier
from oncograph.models.ensemble.survival import Ensemble
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs, Training
from oncograph.models.parameters import Ranges, estimator
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.models.preprocessing.limiting import listed_places, standardised
from oncograph.models.sharing import SharedWork
from oncograph.models.signature.formula import SIZE_RANGE, FormulaMixin
from oncograph.models.signature.selection import CANDIDATES, GenePath, best_candidates, imitate
from oncograph.models.survival.base import SurvivalModel
from oncograph.stats.outcome import Array

# The sizes that cross-validation tests beside the model's own.
TRACED_SIZES = (1, 2, 3, 5, 10, 15, 20, 30, 50)


@estimator
class SignatureMixin(FormulaMixin):
    """A few genes that imitate an ensemble's gene score, beside that ensemble's clinical part.

    Parameters
    ----------
    size : int
        The most genes in the signature.
    candidates : list of str, optional
        Choose only among these genes, such as those of another platform. Unlike `gene_list`, it
        lets the ensemble learn from all.

    Attributes
    ----------
    ensemble_ : estimator
        The model of all genes that is imitated.
    path_ : GenePath
        The signatures of every size, by their genes' places among those of `ensemble_`.
    """

    size: int = 20
    candidates: Sequence[str] | None = None

    ensemble_: Model = field(init=False)
    path_: GenePath = field(init=False)

    ensemble_class: ClassVar[type[Model]]

    def _ensemble(self) -> Model:
        """Unfitted, with each of this model's parameters that it takes."""
        parameters = self.get_params(deep=False)
        del parameters["size"], parameters["candidates"]
        return self.ensemble_class(**parameters)

    def without_genes(self) -> Model:
        """The ensemble's clinical part."""
        return self._ensemble().without_genes()

    def describe(self) -> str:
        return (
            f"a signature of at most {self.size} genes that imitates the gene score of a full "
            f"model, which was {self._ensemble().describe()}"
        )

    def _learn(self, X: pd.DataFrame, y: Any, work: SharedWork) -> None:
        self.ensemble_ = self._ensemble().fit(X, y, work=work)
        super()._learn(X, y, work)

    def _fitted_baseline(self, X: pd.DataFrame, y: Any) -> Model | None:
        return self.ensemble_.baseline_

    def _with_genes(self, training: Training) -> tuple[GenePreprocessor, Training]:
        # The ensemble takes ranks, while a formula needs the candidates' log values.
        ranking, ranked = super()._with_genes(training)  # the ensemble's, as shared work
        score, effects = self.ensemble_._gene_score(ranked.inputs), self.ensemble_.gene_effects
        if self.candidates is not None:
            allowed = listed_places(ranking, self.candidates, self.gene_names)
            effects = effects * np.isin(np.arange(len(effects)), allowed)
        if not (np.ptp(score) and effects.any()):
            raise FitError("No gene has any weight in the full model, so none can be chosen.")
        places = best_candidates(effects)
        cohort = pd.Categorical.from_codes(ranked.inputs.cohort, self.cohorts_)
        genes = standardised(ranking, places).transform(training.X, cohort)
        path = imitate(genes, score, effects[places], max(self.size, *TRACED_SIZES))
        self.path_ = replace(path, places=places[path.places])
        return self._keep_genes(ranking, *self.path_.first(self.size), training)

    def _fit(self, training: Training) -> None:
        """Choosing the genes was the whole fit."""

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        return self.ensemble_._clinical_score(inputs)

    @property
    def _chosen_from(self) -> GenePreprocessor:
        return self.ensemble_.fitted_preprocessor

    @property
    def full_model(self) -> Model:
        return self.ensemble_

    @property
    def _starts_from_atlas(self) -> bool:
        return True

    def _fitted_atlas(self, training: Training) -> AtlasPrior | None:
        return self.ensemble_.atlas_

    def prior_score(self, inputs: ModelInputs) -> Array | None:
        """The atlas's score takes all genes, as `on_all_genes()` has them."""
        return super().prior_score(inputs) if self.used_genes == self.ensemble_.used_genes else None

    def trace_sizes(self, X: pd.DataFrame) -> dict[str, list[float]]:
        inputs, places = self.ensemble_.held_out_inputs(X), np.sort(self.path_.places)
        cohort = pd.Categorical.from_codes(inputs.cohort, self.cohorts_)
        genes = standardised(self.ensemble_.fitted_preprocessor, places).transform(X, cohort)
        scores = {}
        for size in sorted({self.size, *TRACED_SIZES}):
            chosen, coefficients = self.path_.first(size)
            scores[str(len(chosen))] = genes[:, places.searchsorted(chosen)] @ coefficients
        scores["all"] = self.ensemble_._gene_score(inputs)
        clinical = self._clinical_score(inputs)
        return {size: (clinical + score).tolist() for size, score in scores.items()}

    def _fitting_details(self) -> list[str]:
        among = "" if self.candidates is None else ", among those that other cohorts have too"
        return [
            *self.ensemble_._fitting_details(),
            f"The candidates were up to {CANDIDATES:,} genes with the largest effects in the full "
            f"model{among}. Forward ridge regression of its gene score on their standardised log "
            f"values chose {len(self.used_genes)}, with each gene's ridge inversely proportional "
            "to its effect. Any covariates kept their coefficients in the full model.",
        ]


@estimator
class Signature(SignatureMixin, SurvivalModel):
    """A survival model of a few genes, whose gene score is a formula.

    The genes are chosen to imitate the gene score of an `Ensemble` of all genes. That holds in
    other cohorts far better than choosing them by the outcome does.
    """

    ensemble_class: ClassVar[type[Model]] = Ensemble
    ranges: ClassVar[Ranges] = SurvivalModel.ranges | SIZE_RANGE


@estimator
class SignatureClassifier(SignatureMixin, BinaryModel):
    """A model of a yes/no outcome on a few genes, whose gene score is a formula.

    The genes are chosen to imitate the gene score of an `EnsembleClassifier` of all genes.
    """

    ensemble_class: ClassVar[type[Model]] = EnsembleClassifier
    ranges: ClassVar[Ranges] = BinaryModel.ranges | SIZE_RANGE
