"""Held-out accuracy for a yes/no outcome: pooled, within each cancer, and against the baselines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.evaluation.comparison import Comparison
from oncograph.evaluation.scoring import score_labels
from oncograph.models.catalogue import NO_GENES
from oncograph.stats.concordance import Estimate, harrell_c_estimate
from oncograph.stats.outcome import Outcome

BASELINES = ("cancer-type", "clinical", NO_GENES)


@dataclass(frozen=True)
class Classification:
    """Every test prediction of a comparison, taken together.

    The AUROC within a cancer pairs only patients of one fold. Otherwise the small differences
    between the folds' models would count as a ranking, and cancer type would not score 0.5.
    """

    comparison: Comparison

    @property
    def cohort(self) -> Cohort:
        return self.comparison.studies[0].cohort

    @cached_property
    def predictions(self) -> dict[str, pd.DataFrame]:
        return dict(list(self.comparison.predictions.groupby("model", sort=False)))

    @property
    def cancers_left_out(self) -> bool:
        """Whether each split tested a cancer that it did not train on."""
        cancers = self.cohort.X[COHORT].to_numpy()
        splits = self.comparison.studies[0].splits
        return all(set(cancers[s.train]).isdisjoint(cancers[s.test]) for s in splits)

    def _auroc(self, rows: pd.DataFrame, *, by_split: bool) -> Estimate:
        strata = pd.factorize(rows.split)[0] if by_split else None
        found = harrell_c_estimate(Outcome.of_labels(rows.label, strata), rows.risk.to_numpy())
        # A patient who is tested in several splits is still one patient.
        patients = self.cohort.X.index
        influence = np.bincount(patients.get_indexer(rows.patient), found.influence, len(patients))
        return Estimate(found.value, influence)

    @cached_property
    def pooled(self) -> dict[str, Estimate]:
        return {name: self._auroc(rows, by_split=False) for name, rows in self.predictions.items()}

    @cached_property
    def _in_cancer(self) -> dict[str, dict[str, Estimate]]:
        return {
            model: {name: self._auroc(part, by_split=True) for name, part in rows.groupby("cancer")}
            for model, rows in self.predictions.items()
        }

    @cached_property
    def within(self) -> dict[str, Estimate]:
        """The mean AUROC over the cancers that have both classes."""
        return {model: Estimate.mean(each.values()) for model, each in self._in_cancer.items()}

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
            for cancer, part in tested.groupby("cancer", sort=False):
                folds = pd.DataFrame(
                    score_labels(Outcome.of_labels(fold.label), fold.risk.to_numpy())
                    for _, fold in part.groupby("split")
                )
                auroc = self._in_cancer[model][cancer].value
                brier = ((part.risk - part.label) ** 2).mean()
                rows.append((model, cancer, auroc, folds.auprc.mean(), brier))
        return pd.DataFrame(rows, columns=["model", "cancer", "auroc", "auprc", "brier"])
