"""Ways to part a cohort into training and test patients."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.samples import join_key
from oncograph.cohort.scale import CENTRED
from oncograph.errors import InputError, about, examples
from oncograph.io.tables import read_table
from oncograph.stats.outcome import Array, Outcome

TEST_SHARE = 0.2
BALANCE = 0.15
REPEATS, SURVIVAL_FOLDS, BINARY_FOLDS = 10, 5, 10
MOST_SPLITS = 1000
_MOST_DRAWS = 2000
_MOST_COHORT_SPLITS = 10


@dataclass(frozen=True)
class Split:
    """Row numbers in a cohort. `number` counts a cohort's splits from 0.

    `repeat` counts the rounds of a repeated cross-validation.
    """

    number: int
    name: str
    train: Array
    test: Array
    repeat: int = 0


def cohort_labels(cohort: Cohort) -> pd.Series:
    """Which of the pooled cohorts each patient is in; all are in one where none are pooled."""
    if COHORT in cohort.X and COHORT not in (*cohort.covariates, cohort.strata):
        return cohort.X[COHORT].astype(str)
    return pd.Series(cohort.name, cohort.X.index)


def usual_folds(cohort: Cohort) -> int:
    return BINARY_FOLDS if cohort.binary else SURVIVAL_FOLDS


def _split(number: int, is_test: Array) -> Split:
    return Split(number, f"split_{number + 1}", np.flatnonzero(~is_test), np.flatnonzero(is_test))


def _check_count(count: int, least: int, most: int, why: str) -> None:
    if not least <= count <= most:
        raise InputError(f"{count} splits cannot be made: {why}. Choose from {least} to {most}.")


def stratified_folds(outcome: Outcome, count: int, seed: int) -> list[Split]:
    """Folds with an even share of the events and of each stratum."""
    if (events := int(outcome.event.sum())) < 2:
        raise InputError("With a single event, nothing can be tested. Use more patients.")
    _check_count(count, 2, min(events, MOST_SPLITS), f"each needs one of the {events} events")
    fold = np.empty(len(outcome), int)
    fold[outcome.stratified_order(np.random.default_rng(seed))] = np.arange(len(outcome)) % count
    return [_split(number, fold == number) for number in range(count)]


def _grouped_folds(groups: pd.Series, event: Array, count: int, seed: int) -> list[Split]:
    if groups.isna().any():
        raise InputError(
            f"The group is unknown for {examples(groups.index[groups.isna()])}. Add it."
        )
    group = pd.factorize(groups)[0]
    events, sizes = np.bincount(group, event), np.bincount(group)
    if (usable := int((events > 0).sum())) < 2:
        raise InputError("All events lie in one group. Choose another --group.")
    _check_count(count, 2, usable, f"each needs one of the {usable} groups with events")
    # The groups with most events go first, each to the fold that has fewest so far.
    fold, load = np.empty(len(sizes), int), np.zeros(count)
    for next_group in np.lexsort((np.random.default_rng(seed).random(len(sizes)), -events)):
        fold[next_group] = load.argmin()
        load[fold[next_group]] += events[next_group] + sizes[next_group] / (len(group) + 1)
    return [_split(number, fold[group] == number) for number in range(count)]


def folds(cohort: Cohort, count: int, seed: int = 0) -> list[Split]:
    """K-fold cross-validation. Where the cohort has groups, each lies whole in one fold."""
    outcome = cohort.outcome
    with about(cohort.name):
        if cohort.groups is not None:
            return _grouped_folds(cohort.groups, outcome.event, count, seed)
        return stratified_folds(outcome, count, seed)


def repeated_folds(cohort: Cohort, count: int, repeats: int, seed: int = 0) -> list[Split]:
    """`folds`, dealt anew for each repeat."""
    # Groups are dealt by their size, so a second round would differ little.
    repeats = repeats if cohort.groups is None else 1
    seeds = [seed, *np.random.SeedSequence(seed).generate_state(repeats - 1).tolist()]
    splits = []
    for repeat, own_seed in enumerate(seeds):
        for fold in folds(cohort, count, own_seed):
            number = repeat * count + fold.number
            splits.append(Split(number, f"split_{number + 1}", fold.train, fold.test, repeat))
    return splits


def cohort_splits(cohort: Cohort, most: int = _MOST_COHORT_SPLITS) -> list[Split]:
    """Each of the pooled cohorts is tested by a model of the others.

    Past `most` cohorts, several are left out at a time, so that the work grows only in step.
    """
    place, names = pd.factorize(cohort_labels(cohort))
    return [
        replace(_split(number, place % most == number), name=", ".join(names[number::most]))
        for number in range(min(most, len(names)))
    ]


def cancer_splits(cohort: Cohort) -> list[Split]:
    """Leave one cancer out: `cohort_splits`, one at a time however many there are."""
    if (count := cohort_labels(cohort).nunique()) < 2:
        raise InputError("Leaving a cancer out needs two pooled cohorts or more.")
    centred = pd.Series({name: units in CENTRED for name, units in cohort.units.items()})
    if cohort.binary and len(centred) > 1 and len(alone := centred.drop_duplicates(keep=False)):
        raise InputError(
            f"Of these files, {examples(alone.index)} has no other on a like scale (centred or "
            "not), so no model of the others could read it. Put all on one scale."
        )
    return cohort_splits(cohort, count)


def _alike(first: float, second: float) -> bool:
    return abs(first - second) <= BALANCE * max(first, second)


def balanced_splits(cohort: Cohort, count: int, seed: int = 0) -> list[Split]:
    """Repeated 80/20 splits whose parts are within 15% in median time and in the share censored.

    Draws are stratified by event, which gives the closest shares that the cohort's size allows.
    """
    _check_count(count, 1, MOST_SPLITS, "that is out of range")
    outcome, rng = cohort.outcome, np.random.default_rng(seed)
    parts = round(1 / TEST_SHARE)
    if outcome.event.sum() < 2:
        raise InputError(f"{cohort.name}: With a single event, nothing can be tested.")
    splits = []
    for number in range(count):
        for _ in range(_MOST_DRAWS):
            is_test = np.zeros(len(outcome), bool)
            is_test[outcome.stratified_order(rng)[::parts]] = True
            if _alike(*(float(np.median(outcome.time[rows])) for rows in (is_test, ~is_test))):
                break
        else:
            raise InputError(f"{cohort.name}: No balanced 80/20 split was found. Use --folds.")
        splits.append(_split(number, is_test))
    return splits


def splits_from_file(cohort: Cohort, path: Path) -> list[Split]:
    """A table of `patient`, then a column for each split. Patients not in it are left out."""
    table = read_table(path)
    with about(path):
        if table.columns.has_duplicates:
            raise InputError("Two of its columns have the same name. Name each split once.")
        ids = next((n for n, name in enumerate(table) if name.lower() == "patient"), 0)
        table = table.iloc[:, ids + 1 :].set_axis(table.iloc[:, ids].map(join_key))
        table = table.loc[:, (table != "").any()].apply(lambda cells: cells.str.lower())
        if table.index.has_duplicates:
            repeated = table.index[table.index.duplicated()]
            raise InputError(f"It has duplicate ids: {examples(repeated)}. List each patient once.")
        if odd := sorted(set(table.to_numpy().ravel()) - {"train", "test", "", "na"}):
            raise InputError(f"It holds {examples(odd)}. Each cell must be train, test or empty.")
        table = table.reindex(cohort.X.index.map(join_key))
        splits = [
            Split(number, name, np.flatnonzero(cells == "train"), np.flatnonzero(cells == "test"))
            for number, (name, cells) in enumerate(table.items())
        ]
        if not splits or not all(len(split.train) and len(split.test) for split in splits):
            raise InputError(
                f"Each split needs both training and test patients of {cohort.name}, such as "
                f"{examples(cohort.X.index[:2])}. List them, or leave that cohort out."
            )
    return splits


@dataclass(frozen=True)
class Protocol:
    """Which splits to make. For a yes/no outcome, a number of `repeats` is a number of folds."""

    repeats: int | Path | None = None
    folds: int | None = None
    leave_cancer_out: bool = False
    seed: int = 0

    @property
    def files(self) -> list[Path]:
        return [self.repeats] if isinstance(self.repeats, Path) else []

    def splits(self, cohort: Cohort) -> list[Split]:
        grouped = cohort.groups is not None
        if (self.repeats is not None) + (
            self.folds is not None or grouped
        ) + self.leave_cancer_out > 1:
            raise InputError("Choose one of --splits, --leave-cancer-out, and --folds or --group.")
        if self.leave_cancer_out:
            return cancer_splits(cohort)
        if isinstance(self.repeats, Path):
            return splits_from_file(cohort, self.repeats)
        count = self.repeats if self.folds is None else self.folds
        if self._in_folds(cohort):
            return folds(cohort, usual_folds(cohort) if count is None else count, self.seed)
        return balanced_splits(cohort, REPEATS if count is None else count, self.seed)

    def _in_folds(self, cohort: Cohort) -> bool:
        return self.folds is not None or cohort.groups is not None or cohort.binary

    def describe(self, cohort: Cohort, made: list[Split]) -> str:
        if self.leave_cancer_out:
            kind = "splits that each leave one cancer out"
        elif self.files:
            kind = f"splits from {self.files[0].name}"
        elif self._in_folds(cohort):
            kind = "stratified folds" if cohort.groups is None else "grouped folds"
        else:
            kind = "balanced 80/20 splits"
        return f"{len(made)} {kind}"
