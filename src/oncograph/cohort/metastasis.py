"""Metastasis outcomes from the columns of TCGA-CDR."""

import pandas as pd

from oncograph.cohort.clinical import Clinical
from oncograph.cohort.endpoints import Endpoint
from oncograph.cohort.events import parse_events
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.outcomes import parse_times
from oncograph.cohort.selection import read_covariate
from oncograph.cohort.words import mentions
from oncograph.errors import InputError
from oncograph.vocabulary.outcomes import DISTANT, DISTANT_SITES, NOT_SPREAD

NEW_TUMOR_EVENT, METASTASIS, TIME_TO_METASTASIS = (
    "new-tumor-event",
    "metastasis",
    "time-to-metastasis",
)
LABEL_ENDPOINTS = (NEW_TUMOR_EVENT, METASTASIS)
# A negative must be among this share of the tumour-free patients who were followed longest.
LONGEST_SHARE = 0.7


def _column(clinical: Clinical, heading: str) -> pd.Series:
    if heading not in clinical:
        raise InputError(
            f"There is no column {heading!r}, which this endpoint needs. Give TCGA-CDR with "
            "--clinical, or name a yes/no column of your own with --label."
        )
    return clinical[heading]


def _times(clinical: Clinical, heading: str) -> pd.Series:
    return parse_times(_column(clinical, heading), published=clinical.is_published(heading))


def _words(clinical: Clinical, heading: str) -> pd.Series:
    return _column(clinical, heading).fillna("").astype(str).str.lower()


def _is_distant(kind: str, site: str) -> bool:
    """Studies differ: LIHC's type is `Extrahepatic Recurrence`, and HNSC has only a site."""
    if mentions(kind, DISTANT) or mentions(site, DISTANT):
        return True
    return bool(kind) and mentions(site, DISTANT_SITES) and not mentions(kind, NOT_SPREAD)


def _new_events(clinical: Clinical) -> tuple[pd.Series, pd.Series]:
    """Who had any new tumour event, and who had a distant metastasis."""
    kind = _words(clinical, "new_tumor_event_type")
    site = pd.Series("", kind.index)
    if "new_tumor_event_site" in clinical:
        site = _words(clinical, "new_tumor_event_site")
    any_event = (kind != "") | ~site.isin(("", "other, specify"))
    return any_event, pd.Series(list(map(_is_distant, kind, site)), kind.index, bool)


def _metastatic_at_diagnosis(clinical: Clinical, ledger: Ledger) -> pd.Series:
    # Their own notes would repeat those of the covariates.
    if (m_stage := read_covariate(clinical, "m_stage", Ledger())) is not None:
        return m_stage == 1
    if (stage := read_covariate(clinical, "stage", Ledger())) is None:
        raise InputError("Nothing says who had metastases at diagnosis. Add an M or stage column.")
    ledger.notes.append("There is no M column, so stage IV stands for M1 at diagnosis.")
    return stage == 4


def read_labels(clinical: Clinical, endpoint: str, ledger: Ledger) -> pd.Series:
    """0/1 for the patients that one of `LABEL_ENDPOINTS` can label, over all cohorts at once."""
    any_event, distant = _new_events(clinical)
    follow_up = _times(clinical, "PFI.time")
    unusable = {"not in the clinical table": ~clinical.listed}
    if endpoint == METASTASIS:
        unusable["M1 at diagnosis"] = _metastatic_at_diagnosis(clinical, ledger)
        unusable["a new tumour event that is not a distant metastasis"] = any_event & ~distant
    free = _words(clinical, "tumor_status").str.fullmatch("tumou?r[ _-]?free")
    unusable["no new event, but not known to be tumour free"] = ~any_event & ~free
    unusable["tumour free, but with no follow-up time"] = ~any_event & follow_up.isna()
    labels = ledger.keep_patients(any_event.astype(int), unusable)
    least = follow_up[labels.index[labels == 0]].quantile(1 - LONGEST_SHARE)
    brief = {
        f"tumour free, but followed for under {least:g} days": ~any_event & (follow_up < least)
    }
    return ledger.keep_patients(labels, brief)


def metastasis_times(clinical: Clinical, ledger: Ledger) -> tuple[pd.DataFrame, pd.Series]:
    """`time`, `event` and `competing` for every patient, and who was M1 at diagnosis.

    TCGA-CDR dates only a patient's first new tumour event, so one that is not distant censors.
    """
    any_event, distant = _new_events(clinical)
    time, last_seen = (_times(clinical, n) for n in ("PFI.time", "OS.time"))
    died = parse_events(_column(clinical, "OS")) == 1
    competing = died & ~any_event & (last_seen <= time)
    table = pd.DataFrame({"time": time, "event": distant, "competing": competing})
    return table, _metastatic_at_diagnosis(clinical, ledger)


def sampling_note(endpoint: Endpoint | str | None) -> str:
    """What a probability that was learned on these labels does and does not mean."""
    if not isinstance(endpoint, Endpoint) or endpoint.code not in LABEL_ENDPOINTS:
        return "A probability holds only for patients who are sampled as the training ones were."
    return (
        "These labels make a case-control sample: they leave out patients with short follow-up, "
        "and have no time horizon. A probability learned on them is not a patient's absolute "
        "risk. For that, use --endpoint time-to-metastasis."
    )
