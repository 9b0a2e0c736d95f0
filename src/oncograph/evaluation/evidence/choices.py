"""The tables that a report shows, as the user chose them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import pandas as pd

from oncograph.errors import InputError
from oncograph.evaluation.evidence.effects import reference_value
from oncograph.evaluation.evidence.evidence import Evidence


@dataclass(frozen=True)
class Choices:
    """What the user asked of the figures. A cohort skips the columns and levels that it lacks."""

    risk_groups: int = 3
    subgroups: Sequence[str] | None = None
    reference_levels: Mapping[str, str] = field(default_factory=dict)

    def effects(self, evidence: Evidence) -> pd.DataFrame:
        covariates = evidence.covariates
        known = {
            name: level
            for name, level in self.reference_levels.items()
            if name in covariates and reference_value(covariates[name], level) is not None
        }
        return evidence.effects(known)

    def subgroup_effects(self, evidence: Evidence) -> pd.DataFrame:
        if self.subgroups is None:
            return evidence.subgroups()
        tables = [pd.DataFrame()]
        for name in self.subgroups:
            with suppress(InputError):
                tables.append(evidence.subgroups([name]))
        return pd.concat(tables, ignore_index=True)

    def tables(self, evidence: Evidence) -> dict[str, pd.DataFrame]:
        """By the names of their figures. One that the cohort cannot supply is empty."""
        roc = evidence.roc()
        return {
            "effects": self.effects(evidence),
            "kaplan_meier": evidence.kaplan_meier(self.risk_groups),
            "roc": roc,
            "precision_recall": roc if evidence.binary else pd.DataFrame(),
            "calibration": evidence.calibration(),
            "decision_curve": evidence.decision_curve(),
            "subgroups": self.subgroup_effects(evidence),
            "heat_map": evidence.heat_map(),
        }
