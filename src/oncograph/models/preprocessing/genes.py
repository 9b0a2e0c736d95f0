"""The one gene preprocessor: expression as measured to model inputs, cohort by cohort."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.cohort.scale import DESCRIPTIONS, UNLOGGED, Units, detect_units
from oncograph.errors import InputError, about, examples, listed
from oncograph.models.preprocessing.columns import gene_columns, gene_values
from oncograph.models.preprocessing.scaler import FILTER_MEAN, FILTER_SD, GeneScaler, Scaling
from oncograph.stats.outcome import Array

LEAST_GENE_SHARE = 0.2
# Genes go together so closely that this many stand for a genome-wide model, as an array's do.
_ENOUGH_GENES = 1000
_SCALED_TO: dict[Scaling, str] = {
    "normal-scores": "normal scores of their ranks",
    "min-max": "the range 0 to 1",
    "standard": "a mean of 0 and an SD of 1",
}
# On the log2 scale. Genes that vary more are measured more surely, up to about here.
_FULL_WEIGHT_SD, _WEIGHT_POWER = 2.0, 1.5


def _trusted_spread(scaler: GeneScaler) -> Array:
    if scaler.units == "z-scores":
        return np.ones(len(scaler.sd))
    if scaler.units == "log-ratios":  # their scale differs from one platform to the next
        return np.asarray(np.minimum(scaler.sd / np.median(scaler.sd), 3))
    return np.asarray(np.minimum(scaler.sd, _FULL_WEIGHT_SD))


@dataclass(kw_only=True, eq=False, repr=False)
class GenePreprocessor(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Logs, the gene filter, imputation and scaling, learned for each cohort by itself.

    The output is float32, (patients, genes), and 0 for a typical patient. A gene that a cohort
    lacks or does not express counts as typical there. Methods take `cohort`, a categorical of each
    patient's training cohort that is missing where there is none; without it there is one cohort.

    Parameters
    ----------
    units, gene_filter, gene_table
        As every model takes them.
    scaling : {"normal-scores", "min-max", "standard"}
        "standard" is the log value less its training mean, over its training SD.
    together : bool
        Scale all cohorts as one if they are in the same units, which keeps their differences.

    Attributes
    ----------
    scalers_ : list of GeneScaler
        One for each cohort, or one for all.
    genes_ : list of str
        The genes that some cohort kept.
    whole_ : GenePreprocessor or None
        Where the genes were limited to some, the preprocessor of all. A few genes say little of a
        sample's library size, platform or identity, so it reads any sample that it can.
    weights_ : ndarray or None
        For a model that rests on few genes, each gene's weight. New samples need most of it.
    """

    units: Units | Literal["auto"] = "auto"
    gene_filter: bool = True
    gene_table: GeneTable | None = None
    scaling: Scaling = "normal-scores"
    together: bool = False

    scalers_: list[GeneScaler] = field(init=False)
    genes_: list[str] = field(init=False)
    whole_: "GenePreprocessor | None" = field(init=False)
    weights_: Array | None = field(init=False)

    def fit(self, X: pd.DataFrame, y: None = None, cohort: pd.Categorical | None = None) -> Self:
        self.fit_transform(X, cohort=cohort)
        return self

    def fit_transform(
        self, X: pd.DataFrame, y: None = None, cohort: pd.Categorical | None = None
    ) -> Array:
        """Every column of `X` must be a gene."""
        return self.fit_values(gene_values(X, X.columns), X.columns.tolist(), cohort)

    def fit_values(
        self,
        values: Array,
        genes: list[str],
        cohort: pd.Categorical | None,
        *,
        profiled: bool = True,
    ) -> Array:
        """`fit_transform` for (genes, patients) values."""
        cohort = pd.Categorical([""] * values.shape[1]) if cohort is None else cohort
        groups = {name: np.asarray(cohort == name) for name in cohort.categories}
        if self.together and len({detect_units(values[:, g]) for g in groups.values()}) == 1:
            groups = {"": np.ones(len(cohort), bool)}
        self.whole_ = self.weights_ = None
        self.scalers_, parts = [], []
        for name, rows in groups.items():
            own, names = values, genes
            if not rows.all():
                own = values.compress(rows, axis=1)  # indexing would lay it out by patient
                measured = np.flatnonzero(~np.isnan(own).all(axis=1))
                own, names = own[measured], [genes[row] for row in measured]
            with about(name):
                scaler, logs = GeneScaler.fit(
                    own, names, self.units, self.gene_filter, profiled=profiled
                )
            self.scalers_.append(scaler)
            parts.append(scaler.scale(logs, self.scaling))
        kept = set().union(*(scaler.genes for scaler in self.scalers_))
        self.genes_ = [gene for gene in genes if gene in kept]
        if len(parts) == 1:
            return parts[0].T
        scaled = np.zeros((len(self.genes_), len(cohort)), np.float32)
        for scaler, rows, part in zip(self.scalers_, groups.values(), parts, strict=True):
            scaled[np.ix_(self.rows_of(scaler), rows)] = part
        return scaled.T

    def transform(self, X: pd.DataFrame, cohort: pd.Categorical | None = None) -> Array:
        """For patients from the training files, such as a test fold: nothing is checked."""
        groups = list(self.by_cohort(cohort, len(X)))
        # A library size takes all genes, and so does the choice of the nearest cohort.
        if self.whole_ and any(scaler is None or scaler.units == "counts" for scaler, _ in groups):
            return self.whole_.transform(X, cohort)[:, self.whole_.places_of(self.genes_)]
        if self.whole_ and (places := X.columns.get_indexer(self.genes_)).min() >= 0:
            X = X.iloc[:, places]  # telling what each of the other columns is takes longer
        values = self.aligned(X, 0 if self.whole_ else LEAST_GENE_SHARE)
        if len(self.scalers_) == len(groups) == 1 and (only := groups[0][0]):
            return only.scale(only.logs(values, only.units), self.scaling).T
        scaled = np.zeros(values.shape, np.float32)
        for scaler, patients in groups:
            if scaler is None:
                scaled[:, patients] = self._as_nearest_cohort(values[:, patients])
            else:
                place = np.ix_(self.rows_of(scaler), patients)
                scaled[place] = scaler.scale(scaler.logs(values[place], scaler.units), self.scaling)
        return scaled.T

    def changed(self, **attributes: object) -> "GenePreprocessor":
        """A fitted copy with other attributes. Several models may share the original."""
        other = copy.copy(self)
        other.__dict__.update(attributes)
        return other

    def get_feature_names_out(self, input_features: object = None) -> Array:
        return np.array(self.genes_, object)

    def by_cohort(
        self, cohort: pd.Categorical | None, patients: int
    ) -> Iterator[tuple[GeneScaler | None, Array]]:
        """Each scaler and its patients' rows. Those of no training cohort come with None."""
        codes = np.full(patients, -(len(self.scalers_) > 1)) if cohort is None else cohort.codes
        codes = np.minimum(codes, len(self.scalers_) - 1)
        for code in np.unique(codes):
            yield self.scalers_[code] if code >= 0 else None, np.flatnonzero(codes == code)

    def places_of(self, genes: list[str]) -> Array:
        """Where some of `genes_`, in the same order, are among all."""
        if len(genes) == len(self.genes_):
            return np.arange(len(self.genes_))
        return np.asarray(pd.Index(self.genes_).get_indexer(genes))

    def rows_of(self, scaler: GeneScaler) -> Array:
        return self.places_of(scaler.genes)

    def aligned(self, X: pd.DataFrame, least: float = LEAST_GENE_SHARE) -> Array:
        """The values of `genes_`, found under any id: (genes, patients), NaN where absent."""
        available = gene_columns(X, [])
        if not available:
            raise InputError("X has no gene columns, and the model needs them.")
        place = pd.Index(available).get_indexer(self.genes_)
        if (place < 0).any():
            place = (self.gene_table or shipped_table()).locate(self.genes_, available)
        found = place >= 0
        needed = self.genes_needed(least)
        if found.sum() < needed:
            raise InputError(
                f"Only {found.sum():,} of the model's {len(found):,} genes are present, and it "
                f"needs {needed:,}. It has {examples(self.genes_, 2)}; the new data "
                f"has {examples(available, 2)}. Give human symbols, Ensembl or Entrez ids."
            )
        values = gene_values(
            X, [available[n] for n in np.where(found, place, place.max()).tolist()]
        )
        if not found.all():
            values = np.where(found[:, None], values, np.nan)
        if (sparse := (~np.isnan(values)).sum(axis=0) < needed).any():
            raise InputError(
                f"{examples(X.index[sparse])} have values for under {needed:,} of the "
                "model's genes. Leave those samples out."
            )
        return values

    def genes_needed(self, share: float = LEAST_GENE_SHARE) -> int:
        """How many genes a sample must have: a share of those of the cohort that had fewest."""
        fewest = min(len(scaler.genes) for scaler in self.scalers_ if scaler.genes)
        return min(math.ceil(share * fewest), _ENOUGH_GENES)

    def _as_nearest_cohort(self, values: Array) -> Array:
        """Each patient of an unseen cohort is scaled, alone, as the cohort they are most like."""
        scaled, nearest = np.zeros(values.shape, np.float32), np.full(values.shape[1], np.inf)
        for scaler in self.scalers_:
            rows = self.rows_of(scaler)
            for units in scaler.possible_units:
                own = np.maximum(values[rows], 0) if units in UNLOGGED else values[rows]
                logs = scaler.logs(own, units)
                distance = scaler.departures(logs)[0]
                closer, nearest = distance < nearest, np.minimum(distance, nearest)
                scaled[:, closer] = 0
                scaled[np.ix_(rows, closer)] = scaler.scale(logs[:, closer], self.scaling)
        return scaled

    def mean_over_cohorts(self, values: list[Array]) -> Array:
        total, count = np.zeros((2, len(self.genes_)), np.float32)
        for scaler, own in zip(self.scalers_, values, strict=True):
            rows = self.rows_of(scaler)
            total[rows] += own
            count[rows] += 1
        return np.asarray(total / count)

    @property
    def typical(self) -> Array:
        """What was taken off each gene so that a typical patient has 0."""
        return self.mean_over_cohorts([scaler.typical(self.scaling) for scaler in self.scalers_])

    @property
    def reliability(self) -> Array:
        """A weight for each gene, about 1: those that vary more are measured more surely."""
        if self.whole_:
            weights_of_all = self.whole_.reliability[self.whole_.places_of(self.genes_)]
            return np.asarray(weights_of_all / weights_of_all.mean())
        weights = [_trusted_spread(scaler) ** _WEIGHT_POWER for scaler in self.scalers_]
        return self.mean_over_cohorts([one / one.mean() for one in weights])

    def describe(self) -> str:
        """What was done, for the methods paragraph."""
        scales = list(dict.fromkeys(DESCRIPTIONS[scaler.units] for scaler in self.scalers_))
        rule = "varied"
        if any(scaler.filtered for scaler in self.scalers_):
            rule = f"had a log2 mean above {FILTER_MEAN} and an SD above {FILTER_SD}"
        target = _SCALED_TO[self.scaling]
        if len(self.scalers_) > 1:
            rule, target = f"{rule} in some cohort", f"{target}, each cohort by itself"
        genes = "listed genes" if self.whole_ else "genes"
        return (
            f"Expression came as {listed(scales)}. The {len(self.genes_):,} {genes} that {rule} "
            f"were kept and scaled to {target}."
        )
