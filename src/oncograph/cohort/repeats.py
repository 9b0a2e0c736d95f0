"""Samples of one patient, told by their expression.

How alike two tumours can be depends on the cancer, the platform and the choice of genes, so no
fixed correlation serves. What marks repeats is a gap: they lie much closer to each other than to
the next nearest sample. A pair's `closeness` is the first distance over the second.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from oncograph.cohort.samples import is_global_id, join_key
from oncograph.cohort.scale import UNLOGGED, detect_units
from oncograph.stats.outcome import Array
from oncograph.stats.ranks import unit_ranks

# The closeness under which a pair is one patient, by what else is known of it. Different patients
# seldom get under 0.3 in published cohorts, and those who do look like mixed-up tubes.
_CONTRADICTED, _UNSUPPORTED, _SUPPORTED = 0.05, 0.3, 0.6
# Where noisy repeats are plainly part of the design, somewhat noisier ones count too.
_DESIGN_SHARE, _DESIGN_PAIRS, _DESIGN_LENIENCY = 0.05, 3, 1.5
_MOST_REPEATS = 5
_LEAST_GENES, _PROFILE_GENES, _SCANNED_GENES = 10, 1000, 4000
_IDENTICAL = 1e-4
_BLOCK = 512


def _logged(values: Array) -> Array:
    """Log values, with a gene's mean for those that are missing."""
    values = np.asarray(values, np.float32)
    if detect_units(values) in UNLOGGED:
        values = np.log2(np.maximum(values, 0) + 1)
    known = np.isfinite(values)
    means = np.where(known, values, 0).sum(axis=1) / np.maximum(known.sum(axis=1), 1)
    return np.where(known, values, means[:, None].astype(np.float32))


def _variable_genes(values: Array) -> Array:
    spread = np.abs(values - values.mean(axis=1, keepdims=True)).mean(axis=1)
    varying = np.flatnonzero(np.ptp(values, axis=1) > 0)
    return varying[np.argsort(-spread[varying], kind="stable")[:_PROFILE_GENES]]


def _centred(values: Array) -> Array:
    """Without each gene's level, and each sample's depth of sequencing or brightness."""
    values = values - np.median(values, axis=1, keepdims=True)
    return np.asarray(values - np.median(values, axis=0))


def _profiles(centred: Array) -> Array:
    """(samples, genes), such that the product of two rows is the correlation of their ranks."""
    ranks = unit_ranks(centred).T
    ranks = ranks - ranks.mean(axis=1, keepdims=True)
    return np.asarray(ranks / np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-9))


def _nearest(profiles: Array, others: Array | None = None) -> pd.DataFrame:
    """Each `sample`'s nearest few among `others`, or among the rest, with their `closeness`."""
    targets = profiles if others is None else others
    # A large part of a small cohort that lies together is a subtype, not one patient.
    count = min(_MOST_REPEATS, max(len(targets) // 4, 1)) + 1
    parts = []
    for start in range(0, len(profiles), _BLOCK):
        distance = 1 - profiles[start : start + _BLOCK] @ targets.T
        rows = np.arange(len(distance))
        if others is None:
            distance[rows, rows + start] = np.inf
        places, nearest = np.empty((2, len(rows), count))
        for rank in range(count):
            places[:, rank] = place = distance.argmin(axis=1)
            nearest[:, rank] = distance[rows, place]
            distance[rows, place] = np.inf
        nearest = nearest.clip(_IDENTICAL, 1)
        gaps = nearest[:, :-1] / nearest[:, 1:]
        # With three samples of a patient, the gap comes after the second neighbour.
        closeness = np.minimum.accumulate(gaps[:, ::-1], axis=1)[:, ::-1]
        closeness[nearest[:, :-1] <= _IDENTICAL] = 0
        pairs = {
            "sample": np.repeat(rows + start, count - 1),
            "other": places[:, :-1].astype(int).ravel(),
            "closeness": closeness.ravel(),
        }
        parts.append(pd.DataFrame(pairs))
    return pd.concat(parts, ignore_index=True)


def _mutual(forward: pd.DataFrame, backward: pd.DataFrame) -> pd.DataFrame:
    """The pairs that are near from both sides, with the less close of the two views."""
    backward = backward.rename(columns={"sample": "other", "other": "sample", "closeness": "back"})
    pairs = forward.merge(backward, how="left")
    # Of very many identical samples, not all can list each other.
    pairs["back"] = pairs.back.fillna((pairs.closeness > 0).astype(float))
    return pairs.assign(closeness=np.maximum(pairs.closeness, pairs.back))


def _close_enough(pairs: pd.DataFrame, limits: Array, genes: int, samples: int) -> pd.DataFrame:
    # On few genes, chance alone leaves gaps. In d dimensions, a closeness c has a chance of
    # c^(d/2), and three genes are taken as one dimension because genes correlate.
    allowed_chance = np.where(limits == _SUPPORTED, 1e-2, 1e-5) / samples
    ceiling = allowed_chance ** (6 / genes)
    found = pairs[pairs.closeness < np.minimum(limits, ceiling)]
    if len(found) < max(_DESIGN_PAIRS, _DESIGN_SHARE * samples):
        return found
    lenient = np.clip(3 * found.closeness.median(), limits, limits * _DESIGN_LENIENCY)
    return pairs[pairs.closeness < np.minimum(lenient, ceiling)]


def _limits_by_outcome(pairs: pd.DataFrame, outcome: Array | None) -> Array:
    if outcome is None:
        return np.full(len(pairs), _UNSUPPORTED)
    if outcome.dtype.names:
        outcome = np.where(outcome["event"], outcome["time"], -outcome["time"])
    _, level, counts = np.unique(outcome, return_inverse=True, return_counts=True)
    first, second = level[pairs["sample"]], level[pairs["other"]]
    rare = counts[first] <= max(0.02 * len(outcome), min(_MOST_REPEATS + 1, len(outcome) // 8))
    alike = first == second
    if outcome.dtype.kind == "f":
        alike |= np.isclose(outcome[pairs["sample"]], outcome[pairs["other"]], rtol=0.1)
    return np.select([(first == second) & rare, alike], [_SUPPORTED, _UNSUPPORTED], _CONTRADICTED)


def _repeated_pairs(logged: Array, outcome: Array | None) -> pd.DataFrame:
    values, samples = logged[_variable_genes(logged)], logged.shape[1]
    if len(values) < _LEAST_GENES:
        return pd.DataFrame({"sample": [], "other": []}, dtype=int)
    values = _centred(values)
    nearest = _nearest(_profiles(values))
    pairs = _mutual(nearest, nearest)
    pairs = pairs[pairs.closeness < _SUPPORTED * _DESIGN_LENIENCY]
    pairs = pairs[(pairs["sample"] < pairs["other"]) | (pairs.closeness == 0)]

    def differences(some: pd.DataFrame) -> Array:
        return np.asarray(np.abs(values[:, some["sample"]] - values[:, some["other"]]).mean(axis=0))

    # Two samples of another tissue or batch have like ranks too, the extreme ones. Unlike
    # repeats, their values differ as much as those of ordinary neighbours.
    ordinary = np.quantile(differences(nearest.drop_duplicates("sample", keep="last")), 0.6)
    by_values = (differences(pairs) / max(ordinary, 1e-6)) ** 2
    pairs = pairs.assign(closeness=np.maximum(pairs.closeness, by_values))
    return _close_enough(pairs, _limits_by_outcome(pairs, outcome), len(values), samples)


def _scanned(genes: int) -> slice:
    return slice(None, None, max(genes // _SCANNED_GENES, 1))


def repeated_samples(values: Array, outcome: Array | None = None) -> Array:
    """Find the samples whose expression is so alike that they must be one patient's.

    Parameters
    ----------
    values : ndarray of shape (genes, samples)
        Expression on any one scale. Missing values are NaN.
    outcome : ndarray of shape (samples,), optional
        A structured array of `event` and `time`, or labels. A pair with the very same follow-up
        may be noisier, and one with different outcomes must be all but identical.

    Returns
    -------
    ndarray of shape (samples,)
        For each sample, the position of its patient's first sample.
    """
    samples = values.shape[1]
    if samples < 3:
        return np.arange(samples)
    pairs = _repeated_pairs(_logged(values[_scanned(len(values))]), outcome)
    links = (np.ones(len(pairs)), (pairs["sample"], pairs["other"]))
    patient = connected_components(sparse.coo_array(links, (samples, samples)), directed=False)[1]
    return np.asarray(np.unique(patient, return_index=True)[1][patient])


def _alike_across(first: Array, second: Array, keys: Array, other_keys: Array) -> pd.DataFrame:
    """Each cohort is ranked by itself, so that it may have been normalised anew."""
    genes = _variable_genes(first)
    genes = genes[np.ptp(second[genes], axis=1) > 0]
    if len(genes) < _LEAST_GENES:
        return pd.DataFrame({"sample": [], "other": []}, dtype=int)
    own, others = (_profiles(_centred(values[genes])) for values in (first, second))
    pairs = _mutual(_nearest(own, others), _nearest(others, own))
    same_id = keys[pairs["sample"]] == other_keys[pairs["other"]]
    limits = np.where(same_id, _SUPPORTED, _UNSUPPORTED)
    return _close_enough(pairs, limits, len(genes), min(len(own), len(others)))


def shared_patients(X: pd.DataFrame, other: pd.DataFrame) -> Array:
    """Find which patients of one cohort are in another too.

    They are those with the same barcode or accession, and those with near-identical expression
    under any id. An id such as `1` or `P01` is not enough: other studies use it too.

    Parameters
    ----------
    X, other : DataFrame
        Patients in rows, with their ids as the index. The genes are the columns of plain floats.

    Returns
    -------
    ndarray of shape (len(X),)
        True for the rows of `X` whose patient is in `other`.
    """
    keys, other_keys = (np.array([join_key(str(one)) for one in t.index]) for t in (X, other))
    is_global = np.array([is_global_id(str(one)) for one in X.index], bool)
    shared = is_global & pd.Index(keys).isin(other_keys)
    genes = _float_columns(X).intersection(_float_columns(other))
    if len(genes) < _LEAST_GENES or shared.all():
        return np.asarray(shared)
    genes = genes[_scanned(len(genes))]
    first, second = (_logged(table[genes].to_numpy(np.float32).T) for table in (X, other))
    # Side by side, even a single sample is found, as long as its values were left as they were.
    together = _repeated_pairs(np.hstack([first, second]), None)
    low, high = np.sort(together[["sample", "other"]].to_numpy(), axis=1).T
    shared[low[(low < len(X)) & (high >= len(X))]] = True
    if min(len(X), len(other)) >= 8:
        shared[_alike_across(first, second, keys, other_keys)["sample"]] = True
    return np.asarray(shared)


def _float_columns(table: pd.DataFrame) -> pd.Index:
    """`read_cohort` gives genes as float32, and covariates as float64."""
    single = table.columns[table.dtypes == np.float32]
    return single if len(single) else table.columns[table.dtypes == np.float64]
