"""Tables that describe a cohort."""

from typing import Any

import numpy as np
import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.graph.network import GeneNetwork
from oncograph.graph.operators import degrees
from oncograph.models.catalogue import GRAPHS, make_model
from oncograph.models.sharing import SharedWork


def covariate_summary(cohort: Cohort) -> pd.DataFrame:
    """Each covariate's counts or, where it takes many values, its median and range."""
    rows = []
    for name in cohort.covariates:
        cells = cohort.X[name].dropna()
        numeric = pd.api.types.is_numeric_dtype(cells)
        if numeric and cells.nunique() > 6:
            values = f"median {cells.median():.4g}, from {cells.min():.4g} to {cells.max():.4g}"
        else:
            counts = cells.value_counts().sort_index().items()
            values = ", ".join(
                f"{level:{'g' if numeric else ''}} (n = {n:,})" for level, n in counts
            )
        rows.append((name, values, len(cohort.X) - len(cells)))
    return pd.DataFrame(rows, columns=["covariate", "values", "unknown"])


def table_one_row(cohort: Cohort, network: GeneNetwork | None, **settings: Any) -> dict[str, Any]:
    """Size, follow-up, and the three graphs as built on all patients. An edge counts once."""
    time = cohort.y["time"]
    row = {
        "cohort": cohort.name,
        "patients": len(time),
        "events": cohort.events,
        "follow_up": f"{time.min():g} to {time.max():g} ({np.median(time):g})",
    }
    # The least training that makes a model build its graph.
    least = {"network": network, "hidden": 2, "epochs": 1, "early_stopping": False}
    work = SharedWork()
    for graph in GRAPHS if network else GRAPHS[:1]:
        model = make_model(f"surv-gcnn-{graph}", **settings | least)
        degree = degrees(model.fit(cohort.X, cohort.y, work=work).adjacency_)
        row["genes"] = len(degree)
        row[f"{graph}_edges"] = int(degree.sum() // 2)
        row[f"{graph}_singletons"] = int((degree == 0).sum())
    return row
