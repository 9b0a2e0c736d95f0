"""Times, covariates and their levels, as a paper names them."""

import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.covariates import RECOGNISED
from oncograph.cohort.endpoints import PER_YEAR, Endpoint, TimeUnit

MODEL, NO_GENES = "Model", "Without genes"
_LEVELS: dict[str, dict[float, str]] = {
    "sex": {0: "female", 1: "male"},
    "smoking": {0: "never", 1: "ever"},
    "family_history": {0: "no", 1: "yes"},
    "stage": {1: "I", 1.5: "I/II", 2: "II", 3: "III", 4: "IV"},
    **{f"{part}_stage": {n: f"{part.upper()}{n}" for n in range(5)} for part in "tnm"},
}


def time_name(time: float, unit: TimeUnit | None) -> str:
    """`5 years` for 1825 days, and `18 months` for 18 months."""
    if not unit:
        return f"time {time:g}"
    years = round(time / PER_YEAR[unit], 2)
    count, word = (years, "years") if years >= 1 and years % 1 == 0 else (time, unit)
    return f"{count:.4g} {word.removesuffix('s') if count == 1 else word}"


def endpoint_name(endpoint: Endpoint | str | None) -> str:
    return endpoint.name if isinstance(endpoint, Endpoint) else endpoint or "survival"


def covariate_name(column: str) -> str:
    return column.replace("_", " ").capitalize() if column in (*RECOGNISED, COHORT) else column


def level_name(column: str, value: float | str) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return "unknown"
    return _LEVELS.get(column, {}).get(value, f"{value:.4g}")
