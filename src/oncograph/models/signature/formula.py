"""What the models of a few genes share: a formula, and a view of it among all genes."""

import copy
from dataclasses import field, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from oncograph.errors import InputError
from oncograph.models.estimator import Model
from oncograph.models.fitting import with_genes
from oncograph.models.inputs import Training
from oncograph.models.parameters import Ranges, estimator
from oncograph.models.preprocessing.columns import as_table
from oncograph.models.preprocessing.genes import GenePreprocessor
from oncograph.models.preprocessing.limiting import limited
from oncograph.stats.outcome import Array

SIZE_RANGE: Ranges = {"size": (1, 500)}


@estimator
class FormulaMixin(Model):
    """The gene score is a weighted sum of a few standardised log values.

    A subclass chooses the genes in `_with_genes`, and ends that with `_keep_genes`.

    Attributes
    ----------
    coefficients_ : ndarray
        Those of `used_genes`, for one SD of each.
    """

    coefficients_: Array = field(init=False)

    search_space: ClassVar[Ranges] = {}

    def _keep_genes(
        self, among: GenePreprocessor, places: Array, coefficients: Array, training: Training
    ) -> tuple[GenePreprocessor, Training]:
        """The preprocessor and the training inputs of the genes at some places of `among`."""
        if any(scaler.units == "counts" and scaler.filtered for scaler in among.scalers_):
            # The formula's counts per million are of all reads, the filtered genes' too.
            genes, unfiltered = np.array(among.genes_)[places], self._preprocessor()
            among = with_genes(self, replace(unfiltered, gene_filter=False), training)[0]
            places = pd.Index(among.genes_).get_indexer(genes)
        order, X = np.argsort(places), training.X
        cohort = pd.Categorical.from_codes(training.inputs.cohort, self.cohorts_)
        own = limited(among.changed(scaling="standard"), places[order], X, cohort)
        self.coefficients_ = coefficients[order]
        inputs = replace(training.inputs, genes=own.transform(X, cohort))
        return own.changed(weights_=self.coefficients_), replace(training, inputs=inputs)

    @property
    def _chosen_from(self) -> GenePreprocessor:
        """The preprocessor of the genes that the formula's were chosen from."""
        raise NotImplementedError

    @property
    def gene_effects(self) -> Array:
        return self.coefficients_

    def on_all_genes(self, X: pd.DataFrame | None = None) -> Self:
        among, wide = self._chosen_from, copy.copy(self)
        if X is not None:
            try:
                among.aligned(as_table(X))
            except InputError:  # a panel of little but the signature
                return self
        wide.coefficients_ = np.zeros(len(among.genes_))
        wide.coefficients_[among.places_of(self.used_genes)] = self.coefficients_
        whole = among.whole_ and among.whole_.changed(scaling="standard")
        wide.preprocessor_ = among.changed(
            scaling="standard", whole_=whole, weights_=wide.coefficients_
        )
        return wide

    @property
    def full_model(self) -> Model:
        return self.on_all_genes()

    def methods(self) -> list[str]:
        # The genes are filtered and scaled before any is chosen.
        return [self._chosen_from.describe(), *super().methods()[1:]]

    def signature(self) -> pd.DataFrame:
        """The formula: `gene_score` is the sum of coefficient x (log expression - centre) / scale.

        Returns
        -------
        DataFrame
            The columns `gene`, `coefficient`, `centre` and `scale`, with the heaviest gene first.
            Pooled cohorts each have their own `centre_NAME` and `scale_NAME`, which are empty for
            a gene that the cohort lacks. `centre` and `scale` are then those of the cohort with
            the most genes.
        """
        scalers = self.fitted_preprocessor.scalers_
        by_suffix = {"": max(scalers, key=lambda scaler: len(scaler.genes))}
        if len(scalers) > 1:
            by_suffix |= zip([f"_{name}" for name in self.cohorts_], scalers, strict=True)
        columns = {"coefficient": pd.Series(self.coefficients_, self.used_genes)}
        for suffix, scaler in by_suffix.items():
            columns[f"centre{suffix}"] = pd.Series(scaler.mean, scaler.genes, float)
            columns[f"scale{suffix}"] = pd.Series(scaler.sd, scaler.genes, float)
        table = pd.DataFrame(columns, pd.Index(self.used_genes, name="gene")).reset_index()
        table = table[table.coefficient != 0]
        return table.sort_values("coefficient", key=lambda values: -values.abs(), ignore_index=True)
