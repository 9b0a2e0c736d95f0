"""From the options that name an outcome to each patient's outcome, of any kind."""

from dataclasses import dataclass, replace

import pandas as pd

from oncograph.cohort import metastasis
from oncograph.cohort.clinical import Clinical
from oncograph.cohort.endpoints import Endpoint, TimeUnit
from oncograph.cohort.labels import encode_labels
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.metastasis import LABEL_ENDPOINTS, TIME_TO_METASTASIS
from oncograph.cohort.outcome_columns import find_endpoint
from oncograph.cohort.outcomes import parse_times, read_outcomes, usable_outcomes
from oncograph.errors import InputError


@dataclass(frozen=True)
class OutcomeOptions:
    """What the user said about the outcome. The fields are arguments of `read_cohort`."""

    endpoint: str | None = None
    time: str | None = None
    event: str | None = None
    label: str | None = None
    positive: str | None = None
    time_unit: TimeUnit | None = None
    start: str | None = None
    entry: str | None = None

    def __post_init__(self) -> None:
        if sum(map(bool, (self.endpoint, self.time or self.event, self.label))) > 1:
            raise InputError("Give just one of --endpoint, --label, and --time with --event.")
        if self.positive and not self.label:
            raise InputError("--positive names a class of --label. Give both, or neither.")

    @property
    def built_in(self) -> str | None:
        """The endpoint's name, if it is one that is worked out from TCGA-CDR's columns."""
        name = (self.endpoint or "").lower().replace("_", "-").replace("tumour", "tumor")
        return name if name in (*LABEL_ENDPOINTS, TIME_TO_METASTASIS) else None

    @property
    def binary(self) -> bool:
        return bool(self.label) or self.built_in in LABEL_ENDPOINTS


def _read_labels(
    clinical: Clinical, options: OutcomeOptions, ledger: Ledger
) -> tuple[pd.DataFrame, Endpoint]:
    if options.label:
        labels, positive = encode_labels(clinical[options.label], options.positive)
        found = Endpoint(options.label, "", options.label, kind="label", positive=positive)
        unusable = {
            "not in the clinical table": ~clinical.listed,
            "the label is missing": labels.isna(),
        }
        labels = ledger.keep_patients(labels, unusable).astype(int)
    else:
        name = str(options.built_in)
        found = Endpoint(name, "", "new_tumor_event_type", kind="built-in", code=name)
        labels = metastasis.read_labels(clinical, name, ledger)
    if labels.nunique() < 2:
        raise InputError(
            f"There is only one class: {labels.sum():,} of the {len(labels):,} labelled patients "
            f"are positive for {found.name}. A model needs both; add patients."
        )
    return labels.to_frame("label"), found


def read_target(
    clinical: Clinical, options: OutcomeOptions, ledger: Ledger
) -> tuple[pd.DataFrame, Endpoint]:
    """The usable patients' outcomes, and the columns that they were read from.

    The table has the column `label`, or the arguments of `survival_outcome`.
    """
    if options.binary:
        return _read_labels(clinical, options, ledger)
    if name := options.built_in:
        found = Endpoint(name, "PFI.time", "new_tumor_event_type", kind="built-in", code=name)
        found = replace(found, entry=options.entry, unit=options.time_unit or "days")
        table, spread = metastasis.metastasis_times(clinical, ledger)
        if options.entry:
            table["entry"] = parse_times(clinical[options.entry])
        table = ledger.keep_patients(table, {"M1 at diagnosis": spread})
    else:
        found = find_endpoint(clinical, options.endpoint, options.time, options.event)
        found = replace(found, entry=options.entry, unit=options.time_unit, start=options.start)
        table, found = read_outcomes(clinical, found)
    return usable_outcomes(table, clinical, found, ledger), found
