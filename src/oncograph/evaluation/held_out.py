"""A cohort's test predictions taken together, for survival and for a yes/no outcome alike."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.evaluation.comparison import Comparison, Runner, Study
from oncograph.evaluation.fits import NO_GENES_SUFFIX
from oncograph.evaluation.splits import Split, cohort_labels
from oncograph.models.estimator import Model
from oncograph.stats.concordance import Estimate, harrell_c_estimate
from oncograph.stats.training_noise import with_training_noise

RISK_NO_GENES = f"risk{NO_GENES_SUFFIX}"


@dataclass(frozen=True)
class HeldOut:
    """The results of a comparison on one cohort, pooled or not.

    Accuracy is Harrell's C, which for a yes/no outcome is the AUROC. Only patients of one split
    and one cohort form pairs. Otherwise the small differences between the splits' models would
    count as a ranking, and so would cancer type.
    """

    comparison: Comparison

    @property
    def study(self) -> Study:
        return self.comparison.studies[0]

    @property
    def cohort(self) -> Cohort:
        return self.study.cohort

    @property
    def repeats(self) -> int:
        return 1 + max(split.repeat for split in self.study.splits)

    @property
    def folds(self) -> int:
        return len(self.study.splits) // self.repeats

    @cached_property
    def predictions(self) -> dict[str, pd.DataFrame]:
        """Each model's rows. A model whose every fit failed has none."""
        return dict(list(self.comparison.predictions.groupby("model", sort=False)))

    def out_of_fold(self, model: str) -> pd.DataFrame:
        """A model's first prediction for each patient, in the cohort's order."""
        first = self.predictions[model].drop_duplicates("patient").set_index("patient")
        return first.reindex(self.cohort.X.index).rename_axis("patient").dropna(axis=1, how="all")

    def _concordance(self, rows: pd.DataFrame, column: str) -> Estimate:
        places = self.cohort.X.index.get_indexer(rows.patient)
        outcome = self.cohort.outcome[places]
        split, names = pd.factorize(rows.split)
        within = replace(outcome, stratum=outcome.stratum * len(names) + split)
        return self.by_patient(harrell_c_estimate(within, rows[column].to_numpy()), rows)

    def by_patient(self, estimate: Estimate, rows: pd.DataFrame) -> Estimate:
        """A patient who is tested in several splits is still one patient."""
        patients = self.cohort.X.index
        influence = np.bincount(
            patients.get_indexer(rows.patient), estimate.influence, len(patients)
        )
        return Estimate(estimate.value, influence)

    def by_cohort(self, model: str, column: str = "risk") -> dict[str, Estimate]:
        """The accuracy of a column of the predictions in each of the pooled cohorts."""
        rows = self.predictions[model]
        names = cohort_labels(self.cohort)[rows.patient].to_numpy()
        parts = rows.groupby(names, sort=False)
        return {str(name): self._concordance(part, column) for name, part in parts}

    def _mean(self, model: str, column: str) -> Estimate:
        return Estimate.mean(self.by_cohort(model, column).values())

    def accuracy(self, model: str, column: str = "risk") -> Estimate:
        """The mean over the cohorts that have comparable pairs."""
        return with_training_noise(self._mean(model, column), chance=0.5)

    def gain(self, model: str) -> Estimate:
        """Of a model over the same model without genes, fitted to the same patients."""
        difference = self._mean(model, "risk") - self._mean(model, RISK_NO_GENES)
        return with_training_noise(difference, chance=0)

    def cohort_table(self, model: str) -> pd.DataFrame:
        """A row for each cohort: its size, and the model's accuracy with and without genes."""
        labels, events = cohort_labels(self.cohort), self.cohort.outcome.event
        has_baseline = RISK_NO_GENES in self.predictions[model]
        without = self.by_cohort(model, RISK_NO_GENES) if has_baseline else {}
        rows = []
        for name, own in self.by_cohort(model).items():
            inside = (labels == name).to_numpy()
            low, high = np.clip(own.interval, 0, 1)
            bare = without[name].value if without else own.value
            rows.append((name, inside.sum(), events[inside].sum(), own.value, low, high, bare))
        columns = ["cohort", "patients", "events", "c_index", "c_low", "c_high", "c_no_genes"]
        return pd.DataFrame(rows, columns=columns)


def cross_validate(
    cohort: Cohort,
    name: str,
    model: Model,
    splits: list[Split],
    runner: Runner,
    horizon: float | None = None,
) -> HeldOut:
    """The model must succeed in every split. A baseline that fails in one is left out there."""
    comparison = runner.run([Study.of(cohort, {name: model}, splits, horizon, with_no_genes=False)])
    comparison.require_every_fit(name)
    return HeldOut(comparison)
