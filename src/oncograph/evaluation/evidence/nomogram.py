"""An additive model as a nomogram: points for each predictor, and probabilities for their total."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from oncograph.evaluation.evidence.labels import (
    covariate_name,
    endpoint_name,
    level_name,
    time_name,
)
from oncograph.evaluation.scoring import standard_times
from oncograph.models.estimator import Model
from oncograph.models.inputs import ModelInputs
from oncograph.models.survival.base import SurvivalModel
from oncograph.stats.outcome import Array

POINTS, TOTAL = "Points", "Total points"
_MOST_LEVELS = 6
_PROBABILITIES = np.array([1, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99]) / 100


def round_values(low: float, high: float, most: int = 8) -> Array:
    """Multiples of 1, 2 or 5 times a power of ten that span `low` to `high`."""
    least_step = (high - low) / most
    power = 10 ** np.floor(np.log10(least_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least_step)
    return np.asarray(np.arange(math.floor(low / step), math.ceil(high / step) + 1) * step)


def _axis(name: str, kind: str, labels: list[str], points: Array) -> pd.DataFrame:
    return pd.DataFrame({"axis": name, "kind": kind, "label": labels, "points": points})


def nomogram_table(
    effects: Mapping[str, pd.Series],
    span: tuple[float, float],
    probabilities: Mapping[str, Callable[[Array], Array]],
) -> pd.DataFrame:
    """The ticks of each axis, with their points, as `nomogram` of R's rms gives them.

    `effects` holds each predictor's part of the linear score at some of its values, and `span`
    the range of their sum that is worth showing. `probabilities` turn that sum into a probability.
    """
    effects = {name: parts for name, parts in effects.items() if np.ptp(parts) > 1e-9}
    per_unit = 100 / max(np.ptp(parts) for parts in effects.values())
    least_sum = sum(parts.min() for parts in effects.values())
    ruler = np.arange(0.0, 101, 10)
    axes = [_axis(POINTS, "points", [f"{n:g}" for n in ruler], ruler)]
    for name, parts in effects.items():
        points = (parts.to_numpy() - parts.min()) * per_unit
        axes.append(_axis(name, "predictor", list(parts.index), points))

    lowest, highest = (max((end - least_sum) * per_unit, 0) for end in span)
    totals = round_values(lowest, highest, most=12)
    axes.append(_axis(TOTAL, "total", [f"{n:g}" for n in totals], totals))
    grid = np.linspace(totals[0], totals[-1], 500)
    for name, probability in probabilities.items():
        values = probability(least_sum + grid / per_unit)
        if np.isnan(values).any():  # this stratum was not followed for so long
            continue
        ticks = _PROBABILITIES[(values.min() < _PROBABILITIES) & (values.max() > _PROBABILITIES)]
        if len(ticks) < 3 and np.ptp(values) > 1e-4:
            ticks = round_values(values.min(), values.max())[1:-1]
        order = np.argsort(values)
        points = np.interp(ticks, values[order], grid[order])
        axes.append(_axis(name, "probability", [f"{tick:.3g}" for tick in ticks], points))
    return pd.concat(axes, ignore_index=True)


def _covariate_effects(model: Model, X: pd.DataFrame, column: str) -> pd.Series:
    """A covariate's part of the score at each of its levels, or at round values of its range."""
    encoder = model.encoder_
    values: list[Any] = encoder.levels.get(column, [])
    if not values:
        term = encoder.sources.index(column)
        ends = encoder.lowest[term], encoder.highest[term]
        values = list(pd.Series([*encoder.raw(X)[:, term], *ends]).dropna().sort_values().unique())
        if len(values) > _MOST_LEVELS:
            values = list(round_values(*ends))
    parts = model.covariate_parts(model.clinical_inputs(pd.DataFrame({column: values})))[column]
    return parts.set_axis([level_name(column, value) for value in values])


def _survival_at(
    model: SurvivalModel, stratum: str, time: float, offset: float, total: Array
) -> Array:
    patients = pd.DataFrame(dict.fromkeys(model.label_columns, stratum), range(len(total)))
    return np.asarray(model.survival_from_risk(patients, total + offset, [time]))[:, 0]


def _probabilities(model: Model, offset: float) -> dict[str, Callable[[Array], Array]]:
    """From the sum of the parts, which with `offset` is the log hazard or odds."""
    if model.binary:
        return {"Probability": lambda total: expit(total + offset)}
    times = list(standard_times(model.follow_up_, model.time_unit).values())[:3]
    axes: dict[str, Callable[[Array], Array]] = {}
    for stratum in model.strata_ or [""]:
        for time in times[-1:] if model.strata_ else times:
            name = f"Event-free at {time_name(time, model.time_unit)}"
            if endpoint_name(model.endpoint).endswith("survival"):
                name = name.replace("Event-free", "Survival")
            if model.strata:
                level = level_name(model.strata, float(stratum)) if stratum.isdecimal() else stratum
                name = f"{name}, {model.strata} {level}"
            axes[name] = partial(_survival_at, model, stratum, time, offset)
    return axes


def nomogram_of(model: Model, X: pd.DataFrame, inputs: ModelInputs) -> pd.DataFrame:
    """`inputs` are the patients of `X`, as the model read them."""
    scores = model.risks(inputs)
    total = model.covariate_parts(inputs).sum(axis=1) + scores.gene_score
    offsets = (logit(scores.risk) if model.binary else scores.risk) - total
    competing = not model.binary and model.competing_
    # One total must settle the probability, which it does not where cancers differ in their odds.
    if competing or not np.ptp(offsets) < 1e-3 or np.ptp(total) < 1e-9:
        return pd.DataFrame()
    effects = {}
    if np.ptp(scores.gene_score) > 1e-9:
        values = round_values(scores.gene_score.min(), scores.gene_score.max())
        effects["Gene score"] = pd.Series(values, [f"{value:.4g}" for value in values])
    for column in model.encoder_.columns:
        effects[covariate_name(column)] = _covariate_effects(model, X, column)
    return nomogram_table(
        effects, (total.min(), total.max()), _probabilities(model, offsets.mean())
    )


def nomogram(model: Model, X: pd.DataFrame, **options: Any) -> pd.DataFrame:
    """Lay a model out as a nomogram of its gene score and covariates, for `plot_nomogram`.

    It gives the model's own predictions: nothing is fitted again.

    Parameters
    ----------
    model : estimator
        A fitted model.
    X : DataFrame of shape (patients, columns)
        Patients whose scores the axes should span, usually the training ones.
    **options
        As for the model's `assess`.

    Returns
    -------
    DataFrame
        The `label` and the `points` of each tick of each `axis`. It is empty where one total does
        not settle the probability: with competing events, or a yes/no outcome in several cancers.
    """
    return nomogram_of(model, X, model.assess(X, **options).inputs)
