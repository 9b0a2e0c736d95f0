"""One model's scores for patients that it was not trained on, beside what happened to them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.endpoints import PER_YEAR, TimeUnit
from oncograph.errors import InputError, examples
from oncograph.evaluation.evidence import accuracy, effects, genes
from oncograph.evaluation.evidence.labels import MODEL, NO_GENES, time_name
from oncograph.evaluation.evidence.risk_groups import GROUP_NAMES, kaplan_meier_table
from oncograph.stats.accuracy import observed_risk
from oncograph.stats.outcome import Array, Outcome

# `Outcome.of_labels` puts every event at this time, and nobody is censored until later.
LABEL_HORIZON = 1.0
ROC_YEARS = (1, 3, 5)
USUAL_SUBGROUPS = ("stage", "age", "sex", COHORT)
# An ROC curve needs this many patients on each side of its time.
_LEAST_FOR_ROC = 5


def roc_times(unit: TimeUnit | None) -> list[float]:
    return [years * PER_YEAR[unit] for years in ROC_YEARS] if unit else []


def clinical_column(cohort: Cohort, heading: str) -> pd.Series:
    in_X = heading in (*cohort.covariates, COHORT) and heading in cohort.X
    return cohort.X[heading] if in_X else cohort.column(heading)


@dataclass(frozen=True, repr=False, eq=False)
class Evidence:
    """A model's held-out scores in one cohort, from which each figure's table is worked out.

    `validate` gives one for each cohort. A table is empty where the cohort cannot supply it, as
    calibration is without a time unit.

    Attributes
    ----------
    name, endpoint : str
        The names of the cohort and of its outcome.
    binary : bool
        Whether the outcome is yes or no.
    outcome : Outcome
    scores : DataFrame
        For each patient `risk` and `gene_score`, `risk_no_genes` where there is such a model, and
        for survival `risk_percentile` among the training patients.
    covariates : DataFrame
        What the gene score is adjusted for.
    column : callable
        Gives any clinical column by its heading, as `Cohort.column` does.
    time_unit : {"days", "months", "years"} or None
    horizon : float
        The time for calibration and the decision curve, in that unit.
    probabilities : dict of DataFrame
        For the model and the model without genes, the chance of the event: patients by times.
    expression : DataFrame
        All of the cohort's genes, scaled, to draw random sets from.
    leading_genes : DataFrame
        Those that the model gives most weight, as it read them.
    model_size : int
        How many of the genes the model uses.
    """

    name: str
    endpoint: str
    binary: bool
    outcome: Outcome
    scores: pd.DataFrame
    covariates: pd.DataFrame
    column: Callable[[str], pd.Series]
    time_unit: TimeUnit | None = None
    horizon: float = LABEL_HORIZON
    probabilities: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    expression: pd.DataFrame = field(default_factory=pd.DataFrame)
    leading_genes: pd.DataFrame = field(default_factory=pd.DataFrame)
    model_size: int = 0

    @classmethod
    def of(
        cls,
        cohort: Cohort,
        scores: pd.DataFrame,
        probabilities: Mapping[str, pd.DataFrame],
        horizon: float,
    ) -> "Evidence":
        return cls(
            name=cohort.name,
            endpoint=cohort.endpoint.name,
            binary=cohort.binary,
            outcome=cohort.outcome,
            scores=scores,
            covariates=cohort.X[[c for c in cohort.covariates if cohort.X[c].nunique() > 1]],
            column=partial(clinical_column, cohort),
            time_unit=cohort.time_unit,
            horizon=horizon,
            probabilities=probabilities,
        )

    def __repr__(self) -> str:
        return f"Evidence({self.name}: {len(self.outcome):,} patients, {self.events:,} events)"

    @property
    def events(self) -> int:
        return int(self.outcome.event.sum())

    @property
    def has_genes(self) -> bool:
        return bool(np.ptp(self.scores.gene_score) > 1e-9)

    def time_name(self, time: float) -> str:
        return "" if self.binary else time_name(time, self.time_unit)

    def _predicted(self, time: float) -> dict[str, Array]:
        """The probabilities of the event by `time`, of each model that has them."""
        return {
            name: table[time].to_numpy()
            for name, table in self.probabilities.items()
            if time in table and table[time].notna().all()
        }

    def _checkable_predictions(self) -> dict[str, Array]:
        """Those at the horizon, if follow-up reaches it and some event comes before it."""
        return (
            self._predicted(self.horizon) if observed_risk(self.outcome, self.horizon) > 0 else {}
        )

    def effects(self, reference_levels: Mapping[str, str] | None = None) -> pd.DataFrame:
        """The gene score and the covariates in one Cox or logistic model, for `plot_forest`.

        Parameters
        ----------
        reference_levels : dict, optional
            For a covariate, the level that its others are set against; by default the commonest.
            A stage or grade that is named here is taken as categories.

        Returns
        -------
        DataFrame
            Each term's `hazard_ratio` or `odds_ratio` with `ci_low`, `ci_high` and `p`, and the
            same unadjusted, in columns that end in `_alone`.
        """
        if absent := [name for name in reference_levels or () if name not in self.covariates]:
            raise InputError(
                f"{self.name} has no covariate {examples(absent)} to take a reference level of. It "
                f"has {examples(self.covariates, 10) or 'none'}."
            )
        terms = effects.covariate_terms(self.covariates, reference_levels or {})
        if self.has_genes:
            terms.insert(0, effects.per_sd(self.scores.gene_score).to_frame(effects.GENE_SCORE))
        return effects.effects_table(terms, self.outcome, self.binary) if terms else pd.DataFrame()

    def subgroups(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The adjusted ratio for one SD of the gene score in subgroups, for `plot_forest`.

        Parameters
        ----------
        columns : list of str, optional
            Any clinical columns. By default stage, age, sex and the pooled cohort, where known.

        Returns
        -------
        DataFrame
            A row for each subgroup, with the `interaction_p` of its `variable`.
        """
        if not self.has_genes:
            return pd.DataFrame()
        terms, tables = effects.covariate_terms(self.covariates, {}), []
        score = effects.per_sd(self.scores.gene_score).to_numpy()
        for name in USUAL_SUBGROUPS if columns is None else columns:
            try:
                cells = self.column(name)
                tables.append(
                    effects.subgroup_table(score, cells, terms, self.outcome, self.binary)
                )
            except InputError:
                if columns is not None:
                    raise
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    def kaplan_meier(self, groups: int = 3) -> pd.DataFrame:
        """The life table of each risk group, for `plot_kaplan_meier`.

        Parameters
        ----------
        groups : {2, 3}, default 3
            They are cut at the median, or at the thirds, of the training patients' risks.
        """
        if groups not in GROUP_NAMES:
            raise InputError(f"There can be 2 or 3 risk groups, not {groups}.")
        if self.binary:
            return pd.DataFrame()
        cuts = 100 * np.arange(1, groups) / groups
        group = np.array(GROUP_NAMES[groups])[np.searchsorted(cuts, self.scores.risk_percentile)]
        return kaplan_meier_table(self.outcome, group, self.endpoint, self.time_unit)

    def _reaches(self, time: float) -> bool:
        cases = (self.outcome.event & (self.outcome.time <= time)).sum()
        return bool(min(cases, (self.outcome.time > time).sum()) >= _LEAST_FOR_ROC)

    def roc(self) -> pd.DataFrame:
        """ROC curves at 1, 3 and 5 years, as far as follow-up reaches, for `plot_roc`."""
        times = [time for time in roc_times(self.time_unit) if self._reaches(time)]
        columns = {MODEL: "risk", NO_GENES: "risk_no_genes"}
        risks = {name: self.scores[c].to_numpy() for name, c in columns.items() if c in self.scores}
        # Risks compare only within a stratum; probabilities compare across them.
        stratified = len(np.unique(self.outcome.stratum)) > 1
        tables = []
        for time in times or [self.horizon]:
            for name, risk in (risks | self._predicted(time) if stratified else risks).items():
                tables.append(
                    accuracy.roc_table(self.outcome, risk, time, name, self.time_name(time))
                )
        return pd.concat(tables, ignore_index=True)

    def calibration(self) -> pd.DataFrame:
        """Predicted and observed risk at the horizon, by groups, for `plot_calibration`."""
        predicted = self._checkable_predictions()
        if MODEL not in predicted:
            return pd.DataFrame()
        table = accuracy.calibration_table(self.outcome, predicted[MODEL], self.horizon)
        return table.assign(horizon=self.time_name(self.horizon))

    def decision_curve(self) -> pd.DataFrame:
        """Net benefit at the horizon, with and without genes, for `plot_decision_curve`."""
        predicted = self._checkable_predictions()
        if MODEL not in predicted:
            return pd.DataFrame()
        table = accuracy.decision_table(self.outcome, predicted, self.horizon)
        return table.assign(horizon=self.time_name(self.horizon))

    def heat_map(self) -> pd.DataFrame:
        """The z-scores of the leading genes, in patients of rising risk, for `plot_heat_map`."""
        if self.leading_genes.empty:
            return pd.DataFrame()
        risk = self.scores.risk.to_numpy()
        return genes.heat_map_table(self.leading_genes, risk, self.outcome.event)

    def random_sets(self, seed: int = 0) -> pd.DataFrame:
        """The concordance of the gene score and of 1,000 random gene sets, for `plot_random_sets`.

        Parameters
        ----------
        seed : int, default 0
            The same seed draws the same sets.
        """
        score, size = self.scores.gene_score.to_numpy(), self.model_size
        measure = "auroc" if self.binary else "c_index"
        return genes.random_sets_table(self.expression, size, score, self.outcome, measure, seed)
