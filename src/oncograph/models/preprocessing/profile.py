"""What the training samples look like once their main biological differences are set aside.

Tumours differ mostly along a few principal components, and those carry the risk. What is left of a
sample beside them says nothing about its risk. It tells a platform, a tissue and a patient.
"""

from dataclasses import dataclass

import numpy as np

from oncograph.stats.outcome import Array

_LEAST_GENES, _LEAST_PATIENTS = 30, 15
_PROBES, _MOST_PATIENTS, _MOST_COMPONENTS, _FOLDS = 1000, 300, 30, 4
# A gene that lies further from its median than this many spreads counts as lying here.
_CLIP = 6
# The share of the training platform's own patients that are not called unlike it.
_COVERED = 0.975


def _leading_components(rows: Array, gram: Array, count: int) -> Array:
    """(genes, count), orthonormal. `gram` holds the rows' products with each other."""
    variance, turn = np.linalg.eigh(gram)
    kept = np.flatnonzero(variance > 1e-6 * variance[-1])[::-1][:count]
    return np.asarray(rows.T @ (turn[:, kept] / np.sqrt(variance[kept])))


def _beside(components: Array, rows: Array) -> Array:
    return np.asarray(rows - rows @ components @ components.T)


def _sizes(rows: Array) -> Array:
    return np.asarray(np.sqrt(np.mean(rows**2, axis=-1)))


def _in_spreads(logs: Array, centre: Array, spread: Array) -> Array:
    """(genes, samples) to (samples, genes). A missing value counts as typical."""
    return np.asarray(np.nan_to_num(np.clip((logs.T - centre) / spread, -_CLIP, _CLIP)))


def _doubling(spread: Array) -> Array:
    """What doubling all values does to each gene, in spreads. No few genes may dominate it."""
    return np.minimum(1 / spread, np.quantile(1 / spread, 0.9))


def _shifts(components: Array, residuals: Array, doubling: Array) -> Array:
    direction = _beside(components, doubling)
    return np.asarray(residuals @ direction / max(direction @ direction, 1e-12))


def _common_shift(components: Array, residuals: Array, doubling: Array) -> float:
    """By least absolute error, so that the genes of another tissue do not pass for a shift."""
    direction = _beside(components, doubling)
    direction = np.where(direction == 0, 1e-12, direction)
    ratios = np.median(residuals, axis=0) / direction
    return float(np.quantile(ratios, 0.5, weights=np.abs(direction), method="inverted_cdf"))


@dataclass(frozen=True)
class Likeness:
    """How some new samples compare with the training ones.

    Attributes
    ----------
    residuals : ndarray of shape (samples, genes)
        What is left of each sample on the probe genes that are `present`.
    present : ndarray of bool, shape (probes,)
    strangeness : ndarray of shape (samples,)
        The size of each residual, where that of a typical training patient is 1.
    shift : float
        The log2 factor by which all genes have moved, as from TPM to FPKM.
    offset : float
        The size of the residual that the samples share beside that shift, on the same scale as
        `strangeness`. It stays near 0 for any subgroup of the training platform.
    imbalance : float
        How far the samples' mean lies from the training mean along the components, in spreads.
    """

    residuals: Array
    present: Array
    strangeness: Array
    shift: float
    offset: float
    imbalance: float


@dataclass(frozen=True)
class SampleProfile:
    """The training samples on about a thousand evenly spaced genes, the `probes`.

    `typical_size`, `limit` and `shift_sd` describe training patients who were held out from the
    components. `signs` has one bit for each patient and probe: whether their residual is positive.
    """

    probes: Array
    centre: Array
    spread: Array
    components: Array
    typical_size: float
    limit: float
    shift_sd: float
    signs: Array

    @classmethod
    def fit(cls, logs: Array, median: Array, spread: Array) -> "SampleProfile | None":
        """From (genes, patients) log values; None where there are too few of either."""
        if len(logs) < _LEAST_GENES or logs.shape[1] < _LEAST_PATIENTS:
            return None
        probes = np.linspace(0, len(logs) - 1, min(len(logs), _PROBES)).astype(np.int32)
        logs, spread = logs[probes], spread[probes]
        centre = median[probes] + spread * _in_spreads(logs, median[probes], spread).mean(axis=0)
        everyone = _in_spreads(logs, centre, spread)
        some = everyone[
            np.linspace(0, len(everyone) - 1, min(len(everyone), _MOST_PATIENTS), dtype=int)
        ]
        count, gram = min(_MOST_COMPONENTS, len(some) // 5, len(probes) // 10), some @ some.T
        sizes, shifts = np.empty((2, len(some)))
        for fold in range(_FOLDS):
            held = np.arange(len(some)) % _FOLDS == fold
            components = _leading_components(some[~held], gram[~held][:, ~held], count)
            residuals = _beside(components, some[held])
            sizes[held] = _sizes(residuals)
            shifts[held] = _shifts(components, residuals, _doubling(spread))
        components = _leading_components(some, gram, count)
        typical = max(float(np.median(sizes)), 1e-6)
        # The quantile of a few patients is too low as often as not, so it gets a margin.
        limit = float(np.quantile(sizes, _COVERED)) / typical * (1 + 3 / len(some))
        signs = np.packbits(_beside(components, everyone) > 0, axis=1)
        return cls(probes, centre, spread, components, typical, limit, float(shifts.std()), signs)

    def compare(self, logs: Array) -> Likeness | None:
        """From (genes, samples) log values, NaN where absent; None if too few probes are there."""
        logs = logs[self.probes]
        present = np.isnan(logs).mean(axis=1) < 0.5
        count = self.components.shape[1]
        if present.sum() < max(_LEAST_GENES, 3 * count):
            return None
        rows = _in_spreads(logs, self.centre, self.spread)[:, present]
        components = np.linalg.qr(self.components[present])[0]
        residuals, doubling = _beside(components, rows), _doubling(self.spread)[present]
        # The components take a larger share of fewer genes.
        typical = self.typical_size * np.sqrt((1 - count / present.sum()) / (1 - count / len(logs)))
        shift = _common_shift(components, residuals, doubling)
        mean = rows.mean(axis=0) - shift * doubling
        shared = _beside(components, mean)
        by_chance = residuals.var(axis=0).mean() / max(len(rows) - 1, 1)
        offset = np.sqrt(max(_sizes(shared) ** 2 - by_chance, 0)) / typical
        strangeness = _sizes(residuals) / typical
        return Likeness(
            residuals, present, strangeness, shift, float(offset), float(_sizes(mean - shared))
        )

    def resemblance(self, likeness: Likeness) -> Array:
        """How near each sample comes to one training patient, as a correlation less its noise.

        It is about 0.7 for the same sample, and under 0.2 for another patient.
        """
        bits = np.unpackbits(self.signs, axis=1, count=len(self.probes))[:, likeness.present]
        signs = 2 * bits.astype(np.float32) - 1
        residuals = likeness.residuals
        # Roots keep a few far genes from deciding.
        roots = np.sign(residuals) * np.sqrt(np.abs(residuals))
        roots /= np.maximum(_sizes(roots), 1e-12)[:, None] * signs.shape[1]
        blocks = np.array_split(roots, 1 + len(roots) // 1000)
        best = np.concatenate([(block @ signs.T).max(axis=1) for block in blocks])
        return np.asarray(best - np.sqrt(2 * np.log(len(signs)) / signs.shape[1]))
