"""From expression as measured to model inputs: logs, the gene filter, imputation and scaling."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from oncograph.cohort.scale import CENTRED, UNLOGGED, Units, could_be_unlogged, detect_units
from oncograph.errors import FitError, InputError
from oncograph.models.preprocessing.profile import SampleProfile
from oncograph.stats.outcome import Array
from oncograph.stats.ranks import midrank_scores, sorted_midranks

Scaling = Literal["normal-scores", "min-max", "standard"]

FILTER_MEAN, FILTER_SD = 0.7, 0.4
_KNOTS = 33
_BLOCK = 2048
# The values that are scaled at once, so that they stay in the processor's cache.
_CACHED = 100_000
_SCORES = midrank_scores(_KNOTS)


def log_scale(values: Array, units: Units, library: Array | None = None) -> Array:
    if units not in UNLOGGED:
        return values
    if not could_be_unlogged(values):
        raise InputError(f"There are negative values, so these are not {units}. Set --units.")
    if library is not None:
        values = values * (1e6 / np.maximum(library, 1)).astype(np.float32)
    return np.asarray(np.log2(np.maximum(values, 0) + 1))


def _mean_and_sd(values: Array) -> tuple[Array, Array]:
    """Both are 0 for a gene that is missing in half of the patients or more."""
    if not (missing := np.isnan(values)).any():
        return values.mean(axis=1), values.std(axis=1)
    values = np.where(2 * missing.sum(axis=1, keepdims=True) >= values.shape[1], 0, values)
    return np.nanmean(values, axis=1), np.nanstd(values, axis=1)


def _known_medians(values: Array) -> Array:
    """`np.nanmedian` of each row, by a sort that is many times quicker; 0 where all is missing."""
    ordered, known = np.sort(values, axis=1), (~np.isnan(values)).sum(axis=1, keepdims=True)
    middle = np.take_along_axis(ordered, np.hstack([(known - 1) // 2, known // 2]), axis=1)
    return np.asarray(np.nan_to_num(middle.mean(axis=1)))


def _normal_scores(logs: Array, knots: Array) -> Array:
    """`np.interp` for every gene at once, from its knots to their normal scores."""
    scores = _SCORES[(2 * sorted_midranks(knots)).astype(np.intp)]
    widths = np.diff(knots, append=np.float32(np.inf))
    slopes = np.diff(scores, append=np.float32(0)) / np.where(widths > 0, widths, np.inf)
    if (missing := np.isnan(logs)).any():
        logs = np.where(missing, knots[:, _KNOTS // 2, None], logs)
    logs, passed = np.maximum(logs, knots[:, :1]), np.zeros(logs.shape, np.uint8)
    for knot in knots.T[1:]:  # counting is several times quicker than searching
        passed += (logs >= knot[:, None]).view(np.uint8)
    place = passed + _KNOTS * np.arange(len(knots))[:, None]
    return np.asarray(scores.take(place) + (logs - knots.take(place)) * slopes.take(place))


def _order_statistics(logs: Array) -> Array:
    """Each gene's lowest value, its knots, and its highest value."""
    ordered = np.sort(logs, axis=1)  # missing values go last
    known = (~np.isnan(ordered)).sum(axis=1, keepdims=True)
    knots = ((np.arange(_KNOTS) + 0.5) / _KNOTS * known).astype(int)
    return np.take_along_axis(ordered, np.hstack([0 * known, knots, known - 1]), axis=1)


@dataclass(frozen=True)
class GeneScaler:
    """What the training patients say about each kept gene. Matrices are (genes, patients).

    `quantiles` holds evenly spaced training quantiles on the log scale. `library_share` is each
    gene's mean share of the reads, for counts only. The next three fields sum up the training
    patients' `departures`. There is no `profile` for too few genes or patients, nor in a model
    of format 1 or 2.
    """

    genes: list[str]
    units: Units
    filtered: bool
    library_share: Array | None
    mean: Array
    sd: Array
    lowest: Array
    highest: Array
    quantiles: Array
    distance_median: float = np.nan
    distance_limit: float = np.inf
    shift_sd: float = np.inf
    profile: SampleProfile | None = None

    @classmethod
    def fit(
        cls,
        values: Array,
        genes: list[str],
        units: Units | Literal["auto"],
        gene_filter: bool,
        *,
        profiled: bool = True,
    ) -> tuple["GeneScaler", Array]:
        """The scaler, and the training values of its genes on the log scale."""
        scale = detect_units(values) if units == "auto" else units
        library = np.nansum(values, axis=0, dtype=float) if scale == "counts" else None
        mean, sd = np.hstack(
            [
                _mean_and_sd(log_scale(values[start : start + _BLOCK], scale, library))
                for start in range(0, len(values), _BLOCK)
            ]
        )
        expressed = (mean > FILTER_MEAN) & (sd > FILTER_SD)
        # A filter that almost nothing passes was made for another kind of data.
        filtered = gene_filter and scale not in CENTRED and bool(expressed.mean() > 0.05)
        kept = np.flatnonzero(expressed if filtered else sd > 1e-5 * np.abs(mean))
        if not len(kept):
            raise FitError("No gene varies between the patients. Check the expression values.")

        values, share = values[kept] if len(kept) < len(values) else values, None
        if library is not None:
            share = np.nanmean(values / np.maximum(library, 1), axis=1)
            library = _library_size(values, share)
        logs = log_scale(values, scale, library)
        ordered = np.vstack(
            [_order_statistics(logs[n : n + _BLOCK]) for n in range(0, len(logs), _BLOCK)]
        )
        scaler = cls(
            genes=[genes[row] for row in kept],
            units=scale,
            filtered=filtered,
            library_share=share,
            mean=mean[kept],
            sd=sd[kept],
            lowest=ordered[:, 0].copy(),
            highest=ordered[:, -1].copy(),
            quantiles=ordered[:, 1:-1].copy(),
        )
        return scaler.with_usual_departures(logs, profiled=profiled), logs

    def limited_to(self, rows: Array) -> "GeneScaler":
        """The scaler of some of the genes. To judge new samples it needs its usual departures."""
        by_gene = ("library_share", "mean", "sd", "lowest", "highest", "quantiles")
        own = {name: vars(self)[name][rows] for name in by_gene if vars(self)[name] is not None}
        return replace(self, genes=[self.genes[row] for row in rows], profile=None, **own)

    def with_usual_departures(self, logs: Array, *, profiled: bool = True) -> "GeneScaler":
        """It learns from the training patients' `logs` how far a sample may lie from them."""
        distances, shifts = self.departures(logs)
        limit = max(1.25 * np.quantile(distances, 0.99), 2 * np.median(distances))
        # With few genes, one patient's distance is itself noisy.
        limit *= 1 + 3 / len(logs) ** 0.5
        return replace(
            self,
            distance_median=float(np.median(distances)),
            distance_limit=float(limit),
            shift_sd=float(shifts.std()),
            profile=SampleProfile.fit(logs, self.median, self.spread) if profiled else None,
        )

    @property
    def median(self) -> Array:
        return self.quantiles[:, _KNOTS // 2]

    @property
    def spread(self) -> Array:
        """Half of the range of the middle two thirds: an SD that outliers do not move."""
        middle = self.quantiles[:, -6] - self.quantiles[:, 5]
        return np.where(middle > 0, middle, self.highest - self.lowest) / 2

    @property
    def possible_units(self) -> list[Units]:
        """The scales that new values may be on, the training one first."""
        others: list[Units] = [] if self.units in CENTRED else ["log", "linear"]
        return list(dict.fromkeys([self.units, *others]))

    def departures(self, logs: Array) -> tuple[Array, Array]:
        """Each patient's distance and shift from the training medians, in the genes' own spreads.

        They are the medians over genes of the absolute and of the signed difference.
        """
        rows = slice(None, None, max(len(logs) // 2000, 1))
        away = (logs[rows] - self.median[rows, None]) / self.spread[rows, None]
        away = np.ascontiguousarray(away.T)
        return _known_medians(np.abs(away)), _known_medians(away)

    def logs(self, values: Array, units: Units) -> Array:
        """New patients' values on the log scale, each patient alone."""
        library = None
        if units == "counts" and self.library_share is not None:
            library = _library_size(values, self.library_share)
        return log_scale(values, units, library)

    def scale(self, logs: Array, scaling: Scaling) -> Array:
        """Complete float32 inputs, less the `typical` ones. A missing value counts as typical."""
        if scaling != "normal-scores":
            width = self.sd if scaling == "standard" else self.highest - self.lowest
            return np.asarray(np.nan_to_num(logs - self.mean[:, None]) / width[:, None])
        scaled, step = np.empty(logs.shape, np.float32), _CACHED // (logs.shape[1] + 1) + 1
        for start in range(0, len(logs), step):
            rows = slice(start, start + step)
            scaled[rows] = _normal_scores(logs[rows], self.quantiles[rows])
        return scaled

    def typical(self, scaling: Scaling) -> Array:
        """Where a typical patient lies on the scale: at a normal score of 0, or at the mean."""
        if scaling == "min-max":
            return np.asarray((self.mean - self.lowest) / (self.highest - self.lowest))
        return np.zeros(len(self.genes), np.float32)

    def imputed(self, logs: Array) -> Array:
        missing = np.isnan(logs)
        return np.where(missing, self.median[:, None], logs) if missing.any() else logs


def _library_size(counts: Array, share: Array) -> Array:
    """All of a sample's reads, judged from the genes at hand so that others may be absent."""
    present = np.maximum(share @ ~np.isnan(counts), 1e-12)
    return np.asarray(np.nansum(counts, axis=0, dtype=float) / present)
