"""The account of how new patients' expression was read."""

from dataclasses import dataclass, field

import pandas as pd

from oncograph.cohort.scale import Units


@dataclass
class Reading:
    """`asked` fixes the scale. A model adds the `units` that it took, and rows to `patients`."""

    asked: Units | None = None
    units: set[Units] = field(default_factory=set)
    patients: list[pd.DataFrame] = field(default_factory=list)
