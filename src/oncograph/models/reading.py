"""The account of how new patients' expression was read."""

import warnings
from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from oncograph.cohort.scale import Units

HARMONISED = (
    "These samples are on another scale or platform than the training data, so they were "
    "harmonised as a cohort: each gene's ranks here were mapped onto its training values. That "
    "takes them to be a mix of patients like the training ones, and makes each risk depend on the "
    "other samples."
)


@dataclass
class Reading:
    """`asked` fixes the scale. A model adds the `units` that it took, and rows to `patients`.

    As a context, it warns on leaving if the samples were harmonised.
    """

    asked: Units | None = None
    units: set[Units] = field(default_factory=set)
    patients: list[pd.DataFrame] = field(default_factory=list)
    harmonised: bool = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.harmonised:
            warnings.warn(HARMONISED, stacklevel=3)
