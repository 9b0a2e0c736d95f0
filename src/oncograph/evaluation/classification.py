"""Held-out accuracy for a yes/no outcome: pooled, within each cancer, and against the baselines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from oncograph.evaluation.held_out import HeldOut
from oncograph.evaluation.scoring import score_labels
from oncograph.evaluation.splits import cohort_labels
from oncograph.models.catalogue import NO_GENES
from oncograph.stats.concordance import Estimate, harrell_c_estimate
from oncograph.stats.outcome import Outcome

BASELINES = ("cancer-type", "clinical", NO_GENES)


@dataclass(frozen=True)
class Classification(HeldOut):
    """What a yes/no outcome has beside that: the AUROC across cancers, AUPRC and Brier score."""

    @property
    def several_cancers(self) -> bool:
        return bool(cohort_labels(self.cohort).nunique() > 1)

    @property
    def cancers_left_out(self) -> bool:
        """Whether each split tested a cancer that it did not train on."""
        cancers = cohort_labels(self.cohort).to_numpy()
        return all(set(cancers[s.train]).isdisjoint(cancers[s.test]) for s in self.study.splits)

    def _across_cancers(self, rows: pd.DataFrame) -> Estimate:
        found = harrell_c_estimate(Outcome.of_labels(rows.label), rows.risk.to_numpy())
        return self.by_patient(found, rows)

    @cached_property
    def pooled(self) -> dict[str, Estimate]:
        """With one cohort there is nothing to pool, and this is `within`."""
        if not self.several_cancers:
            return self.within
        return {name: self._across_cancers(rows) for name, rows in self.predictions.items()}

    @cached_property
    def within(self) -> dict[str, Estimate]:
        return {model: self.accuracy(model) for model in self.predictions}

    def summary(self) -> pd.DataFrame:
        """A row for each model."""
        rows = []
        for model, tested in self.predictions.items():
            scores = score_labels(Outcome.of_labels(tested.label), tested.risk.to_numpy())
            row: dict[str, object] = {"model": model}
            for name, estimates in (("auroc", self.pooled), ("auroc_within", self.within)):
                low, high = np.clip(estimates[model].interval, 0, 1)
                row |= {name: estimates[model].value, f"{name}_low": low, f"{name}_high": high}
            rows.append(row | {name: scores[name] for name in ("auprc", "brier")})
        return pd.DataFrame(rows)

    def by_cancer(self) -> pd.DataFrame:
        """A row for each model and cancer. AUPRC is a mean over folds, as it cannot be pooled."""
        rows = []
        for model, tested in self.predictions.items():
            aurocs = self.by_cohort(model)
            for cancer, part in tested.groupby("cancer", sort=False):
                folds = pd.DataFrame(
                    score_labels(Outcome.of_labels(fold.label), fold.risk.to_numpy())
                    for _, fold in part.groupby("split")
                )
                auroc = aurocs[cancer].value
                brier = ((part.risk - part.label) ** 2).mean()
                rows.append((model, cancer, auroc, folds.auprc.mean(), brier))
        return pd.DataFrame(rows, columns=["model", "cancer", "auroc", "auprc", "brier"])
