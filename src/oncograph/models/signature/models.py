"""A short gene signature that imitates the ensemble."""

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
from oncograph.models.preprocessing.limiting import limited, standardised
from oncograph.models.sharing import SharedWork
from oncograph.models.signature.formula import formula_table
from oncograph.models.signature.selection import CANDIDATES, GenePath, best_candidates, imitate
from oncograph.models.survival.base import SurvivalModel
from oncograph.stats.outcome import Array

SIZE_RANGE: Ranges = {"size": (1, 500)}
# The sizes that cross-validation tests beside the model's own.
TRACED_SIZES = (1, 2, 3, 5, 10, 15, 20, 30, 50)
ALL_GENES = "all"


@estimator
class SignatureMixin(Model):
    """A few genes that imitate an ensemble's gene score, beside that ensemble's clinical part.

    Parameters
    ----------
    size : int
        The most genes in the signature.

    Attributes
    ----------
    ensemble_ : estimator
        The model of all genes that is imitated.
    path_ : GenePath
        The signatures of every size, by their genes' places among those of `ensemble_`.
    """

    size: int = 20

    ensemble_: Model = field(init=False)
    path_: GenePath = field(init=False)

    ensemble_class: ClassVar[type[Model]]
    search_space: ClassVar[Ranges] = {}

    def _ensemble(self) -> Model:
        """Unfitted, with each of this model's parameters but its size."""
        parameters = self.get_params(deep=False)
        del parameters["size"]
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
        inputs, X = ranked.inputs, training.X
        score = self.ensemble_._gene_score(inputs)
        if not np.ptp(score):
            raise FitError("The genes gave every patient the same score, so none can be chosen.")
        cohort = pd.Categorical.from_codes(inputs.cohort, self.cohorts_)
        candidates = best_candidates(inputs.genes, score)
        genes = standardised(ranking, candidates).transform(X, cohort)
        path = imitate(genes, score, ranking.reliability[candidates], max(self.size, *TRACED_SIZES))
        self.path_ = replace(path, places=candidates[path.places])

        chosen = np.sort(path.first(self.size)[0])
        own = limited(ranking.changed(scaling="standard"), candidates[chosen], X, cohort)
        inputs = replace(inputs, genes=genes[:, chosen])
        return own.changed(weights_=self.gene_effects), replace(training, inputs=inputs)

    def _fit(self, training: Training) -> None:
        """Choosing the genes was the whole fit."""

    def _clinical_score(self, inputs: ModelInputs) -> Array:
        return self.ensemble_._clinical_score(inputs)

    @property
    def gene_effects(self) -> Array:
        places, coefficients = self.path_.first(self.size)
        return coefficients[np.argsort(places)]

    @property
    def full_model(self) -> Model:
        return self.ensemble_

    @property
    def _starts_from_atlas(self) -> bool:
        return True

    def _fitted_atlas(self, training: Training) -> AtlasPrior | None:
        return self.ensemble_.atlas_

    def prior_score(self, inputs: ModelInputs) -> None:
        """The atlas's score needs the genes of `full_model`."""

    def signature(self) -> pd.DataFrame:
        """The formula: `gene_score` is the sum of coefficient x (log expression - centre) / scale.

        Returns
        -------
        DataFrame
            The columns `gene`, `coefficient`, `centre` and `scale`, with the heaviest gene first.
            Pooled cohorts also each have their own `centre_NAME` and `scale_NAME`.
        """
        return formula_table(self.fitted_preprocessor, self.gene_effects, self.cohorts_)

    def trace_sizes(self, X: pd.DataFrame) -> dict[str, list[float]]:
        inputs, places = self.ensemble_.held_out_inputs(X), np.sort(self.path_.places)
        cohort = pd.Categorical.from_codes(inputs.cohort, self.cohorts_)
        genes = standardised(self.ensemble_.fitted_preprocessor, places).transform(X, cohort)
        scores = {}
        for size in sorted({self.size, *TRACED_SIZES}):
            chosen, coefficients = self.path_.first(size)
            scores[str(len(chosen))] = genes[:, places.searchsorted(chosen)] @ coefficients
        scores[ALL_GENES] = self.ensemble_._gene_score(inputs)
        clinical = self._clinical_score(inputs)
        return {size: (clinical + score).tolist() for size, score in scores.items()}

    def methods(self) -> list[str]:
        # The genes are filtered and ranked for the ensemble, before any is chosen.
        return [self.ensemble_.fitted_preprocessor.describe(), *super().methods()[1:]]

    def _fitting_details(self) -> list[str]:
        candidates = min(CANDIDATES, len(self.ensemble_.used_genes))
        return [
            *self.ensemble_._fitting_details(),
            f"Of the {candidates:,} genes that went best with that score, {len(self.used_genes)} "
            "were chosen by forward ridge regression of the score on their standardised log "
            "values. Any covariates kept their coefficients in the full model.",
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
