"""The gene score's hazard or odds ratio: beside the covariates, and within subgroups."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from oncograph.cohort.covariates import RECOGNISED, encode
from oncograph.errors import InputError, examples
from oncograph.evaluation.evidence.labels import covariate_name, level_name
from oncograph.io.cells import to_numbers
from oncograph.stats.effects import Effects, regress, subgroup_effects
from oncograph.stats.outcome import Array, Outcome

GENE_SCORE = "Gene score, per SD"
# With fewer events, a subgroup's ratio is mostly noise and often infinite.
LEAST_SUBGROUP_EVENTS = 5
MOST_SUBGROUPS = 20
_MOST_ORDERED_LEVELS = 6


def ratio_name(binary: bool) -> str:
    return "odds_ratio" if binary else "hazard_ratio"


def per_sd(score: pd.Series) -> pd.Series:
    return (score - score.mean()) / score.std()


def _plain(cells: pd.Series) -> pd.Series:
    """Floats or text, with NaN for what is unknown."""
    return cells.astype(float if pd.api.types.is_numeric_dtype(cells) else object)


def reference_value(cells: pd.Series, level: str) -> Any:
    """The value among `cells` that the user's `level` names, or None."""
    column, values = str(cells.name), cells.dropna().unique()
    if len(values) > MOST_SUBGROUPS:
        return None
    if not pd.api.types.is_numeric_dtype(cells):
        return next((value for value in values if str(value).lower() == level.lower()), None)
    given = pd.Series([level])
    number = (encode(column, given)[0] if column in RECOGNISED else to_numbers(given)).iloc[0]
    return number if number in values else None


def _terms(cells: pd.Series, reference: str | None) -> pd.DataFrame:
    """One covariate as columns. Categories are set against `reference`, or the commonest."""
    column = str(cells.name)
    if reference is None and pd.api.types.is_numeric_dtype(cells):
        if column == "age":
            return (cells / 10).to_frame("Age, per 10 years")
        return cells.to_frame(RECOGNISED[column].label if column in RECOGNISED else column)
    names = {value: level_name(column, value) for value in sorted(cells.dropna().unique())}
    first = cells.mode()[0] if reference is None else reference_value(cells, reference)
    if first is None:
        raise InputError(
            f"{reference!r} cannot be the reference level of {column!r}, which holds "
            f"{examples(names.values(), 6)}. Name one of at most {MOST_SUBGROUPS} levels."
        )
    indicators = {
        f"{covariate_name(column)}: {name} vs {names[first]}": (cells == value).mask(cells.isna())
        for value, name in names.items()
        if value != first
    }
    return pd.DataFrame(indicators)


def covariate_terms(
    covariates: pd.DataFrame, reference_levels: Mapping[str, str]
) -> list[pd.DataFrame]:
    """The columns of each covariate that varies, with their mean for what is unknown."""
    terms = [
        _terms(_plain(cells), reference_levels.get(name)).astype(float)
        for name, cells in covariates.items()
        if cells.nunique() > 1
    ]
    return [table.fillna(table.mean()) for table in terms]


def design_of(terms: Sequence[pd.DataFrame], patients: int) -> Array:
    return np.hstack([np.empty((patients, 0)), *terms])


def _ratio_columns(effects: Effects, binary: bool) -> pd.DataFrame:
    values = np.column_stack([*effects.ratios, effects.p_values])
    return pd.DataFrame(values, columns=[ratio_name(binary), "ci_low", "ci_high", "p"])


def effects_table(terms: Sequence[pd.DataFrame], outcome: Outcome, binary: bool) -> pd.DataFrame:
    """Each term in one model of all, and in a model of its own covariate alone."""
    together = regress(design_of(terms, len(outcome)), outcome, binary=binary)
    alone = pd.concat(
        (_ratio_columns(regress(one.to_numpy(), outcome, binary=binary), binary) for one in terms),
        ignore_index=True,
    )
    table = _ratio_columns(together, binary).join(alone.add_suffix("_alone"))
    table.insert(0, "label", [label for one in terms for label in one])
    return table.assign(penalised=together.separated)


def _information(event: Array, binary: bool) -> int:
    """The events or, for a yes/no outcome, the patients of the rarer class."""
    return int(min(event.sum(), (~event).sum()) if binary else event.sum())


def subgroup_members(cells: pd.Series, event: Array, binary: bool) -> dict[str, Array]:
    """Who is in each subgroup. Measurements are cut at the median; thin grades join a neighbour."""
    cells = _plain(cells)
    column, values = str(cells.name), sorted(cells.dropna().unique())
    if not pd.api.types.is_numeric_dtype(cells):
        if len(values) > MOST_SUBGROUPS:
            raise InputError(
                f"{column!r} has over {MOST_SUBGROUPS} levels, too many for subgroups. Merge some."
            )
        return {str(value): (cells == value).to_numpy() for value in values}
    numbers = cells.to_numpy()
    if len(values) > _MOST_ORDERED_LEVELS:
        median = np.nanmedian(numbers)
        cut = round(median) if column == "age" else float(f"{median:.3g}")
        return {f"up to {cut:g}": numbers <= cut, f"over {cut:g}": numbers > cut}

    def thin(run: list[float]) -> bool:
        return _information(event[np.isin(numbers, run)], binary) < LEAST_SUBGROUP_EVENTS

    runs: list[list[float]] = []
    for value in values:
        if runs and len(values) > 2 and thin(runs[-1]):
            runs[-1].append(value)
        else:
            runs.append([value])
    if len(runs) > 2 and thin(runs[-1]):
        runs[-2:] = [runs[-2] + runs[-1]]
    ends = [dict.fromkeys(level_name(column, run[end]) for end in (0, -1)) for run in runs]
    return {
        " to ".join(names): np.isin(numbers, run) for names, run in zip(ends, runs, strict=True)
    }


def subgroup_table(
    score: Array, cells: pd.Series, terms: Sequence[pd.DataFrame], outcome: Outcome, binary: bool
) -> pd.DataFrame:
    """The ratio for one unit of `score` in each subgroup of `cells`, with a test of interaction."""
    groups = subgroup_members(cells, outcome.event, binary)
    if len(groups) < 2:
        return pd.DataFrame()
    table = pd.DataFrame(
        {
            "variable": covariate_name(str(cells.name)),
            "label": list(groups),
            "patients": [int(members.sum()) for members in groups.values()],
            "events": [int(outcome.event[members].sum()) for members in groups.values()],
        }
    )
    code = np.full(len(score), -1)
    for number, members in enumerate(groups.values()):
        if _information(outcome.event[members], binary) >= LEAST_SUBGROUP_EVENTS:
            code[members] = number
    rows, covariates = code >= 0, design_of(terms, len(score))
    effects, p = subgroup_effects(
        score[rows], code[rows], covariates[rows], outcome[rows], binary=binary
    )
    ratios = _ratio_columns(effects, binary).set_axis(np.unique(code[rows]))
    return table.join(ratios).assign(interaction_p=p)
