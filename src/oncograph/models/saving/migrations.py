"""From each saved format to the next. A migration spells out what the older model was like.

It must not rely on today's defaults, which may change again.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from oncograph.atlas.fitting import fit_study
from oncograph.atlas.studies import joined
from oncograph.cohort.covariates import listed_name
from oncograph.models.saving.schema import Record

Fields = dict[str, Any]
_ENSEMBLES = ("ensemble", "ensemble-classifier")
_HIDDEN_LAYER = ("surv-gcnn", "cox-nnet", "cnn")
_BUILT_IN = ("metastasis", "new-tumor-event", "time-to-metastasis")
_OLDEST = 125
_CODES = {
    "overall survival": "OS",
    "disease-specific survival": "DSS",
    "progression-free interval": "PFI",
    "disease-free interval": "DFI",
    "progression-free survival": "PFS",
    "disease-free survival": "DFS",
    "relapse-free survival": "RFS",
}


def _to_format_2(kind: str, fields: Fields) -> None:
    if kind in _ENSEMBLES:
        fields["screening"] = False
    if kind in _HIDDEN_LAYER:
        fields["precision"] = "float32"
    if network := fields.get("network"):
        network.fields.setdefault("degree", None)


def _endpoint(name: str | None, binary: bool, unit: str | None) -> Record | str | None:
    """Only the outcome's name was kept. That of the user's own columns does not say which."""
    if name in _BUILT_IN:
        kind, code, event = "built-in", name, "new_tumor_event_type"
    elif name and binary:
        kind, code, event = "label", None, name
    elif name in (*_CODES, "survival"):
        kind, code, event = "standard", _CODES.get(name or ""), ""
    else:
        return name
    unknown: Fields = {"entry": None, "follow_up": [], "start": None, "positive": None}
    known = {"name": name, "time": "", "event": event, "unit": unit, "kind": kind, "code": code}
    return Record("Endpoint", known | unknown)


def _preprocessor(fields: Fields, binary: bool) -> Record | None:
    if "scaler_" in fields:
        scalers = [fields.pop("scaler_")]
        genes = scalers[0].fields["genes"]
    elif "scalers_" in fields:
        scalers, genes = fields.pop("scalers_"), fields.pop("genes_")
    else:
        return None
    for scaler in scalers:
        scaler.fields["profile"] = None
    settings = {name: fields[name] for name in ("units", "gene_filter", "gene_table")}
    settings["scaling"] = "min-max" if fields.get("scaling") == "min-max" else "normal-scores"
    settings["together"] = binary and fields["scaling"] == "pooled"
    fitted = {"scalers_": scalers, "genes_": genes, "whole_": None, "weights_": None}
    return Record("GenePreprocessor", settings | fitted)


def _covariate_kinds(encoder: Fields) -> dict[str, str]:
    """Fewer headings were recognised, and ages that came as numbers stayed in any unit."""
    kinds, term = {}, 0
    for name in encoder["columns"]:
        kind = listed_name(name)
        if kind and not (kind == "age" and encoder["highest"][term] > _OLDEST):
            kinds[name] = kind
        term += len(encoder["levels"][name]) - 1 if name in encoder["levels"] else 1
    return kinds


def _named_blocks(fields: Fields, patients: int) -> None:
    """One matrix held the components, then any borrowed scores, then any screened score."""
    axes, borrowed = fields.pop("axes_"), fields["borrowed"]
    if not fields["gene_strength"]:  # the genes had no weight, and are no longer read
        posterior, kept = fields["posterior_"].fields, slice(-axes.shape[1])
        posterior["mean"] = posterior["mean"][kept]
        posterior["covariance"] = posterior["covariance"][kept, kept]
        fields |= {"blocks_": {}, "gene_centre_": np.empty(0), "preprocessor_": None}
        return
    if borrowed:
        patients -= len(borrowed.fields["patient_hashes"])
    count = min(fields["components"], patients, len(axes))
    fields["blocks_"] = {"component": axes[:, :count]}
    if axes.shape[1] > count:
        fields["blocks_"]["borrowed" if borrowed else "screened"] = axes[:, count:]


def _as_studies(borrowed: Fields) -> Record:
    """Each lender's coefficients stand in for its z-scores. Its events were not kept."""
    columns = pd.DataFrame(borrowed["coefficients"], borrowed["genes"], borrowed["cohorts"])
    atlas = joined([fit_study(f"{name} (borrowed)", "", 100, columns[name]) for name in columns])
    hashes = [borrowed["patient_hashes"]] * len(atlas.studies)
    fields = {"atlas": Record("Atlas", dict(vars(atlas))), "patient_hashes": hashes}
    return Record("Borrowed", fields | {"notes": borrowed["notes"]})


def _hazards(fields: Fields) -> None:
    def baselines(pairs: list[list[Any]]) -> list[Record]:
        end = float(fields["follow_up_"][-1])
        return [
            Record(
                "BaselineHazard",
                {"times": times, "cumulative": hazard, "events": np.ones(len(times)), "end": end},
            )
            for times, hazard in pairs
        ]

    fields["baselines_"] = baselines(fields["baselines_"])
    if rival := fields["competing_"]:
        rival["baselines"] = baselines(rival["baselines"])
        fields["competing_"] = Record("CompetingRisk", rival)
    # Only the thirds were kept, so the other percentiles are those of a normal curve through them.
    low, high = fields["cuts_"]
    normal = ndtri(np.linspace(0.002, 0.998, 101)) / ndtri(2 / 3)
    fields["percentiles_"] = (low + high) / 2 + (high - low) / 2 * normal


def _to_format_3(kind: str, fields: Fields) -> None:
    binary = fields.pop("classes_", None) is not None
    for name, value in {"units": "auto", "gene_filter": True, "gene_table": None}.items():
        fields.setdefault(name, value)
    fields["gene_list"] = None
    fields["seed_"] = fields.setdefault("random_state", 0)
    fields["endpoint"] = _endpoint(fields["endpoint"], binary, fields.get("time_unit"))
    if binary:
        fields.setdefault("scaling", "within-cohort")
        fields["labels_"] = [0, 1]
    else:
        fields["cohorts_"] = [""]
        _hazards(fields)
    fields["preprocessor_"] = preprocessor = _preprocessor(fields, binary)
    genes = preprocessor.fields["genes_"] if preprocessor else []
    encoder = fields["encoder_"].fields
    encoder["kinds"] = _covariate_kinds(encoder)
    fields["columns_"] = [*genes, *encoder["columns"]]
    hashes = fields.pop("patient_hashes_")
    fields["patients_"] = Record("TrainingPatients", {"ids": hashes, "records": None})
    fields["optional_covariates_"] = []
    fields |= dict.fromkeys(("cohort_name", "baseline_", "term_means_", "term_covariance_"))
    if kind in _ENSEMBLES:
        _named_blocks(fields, len(hashes))
        fields["atlas_only"] = False
    if kind in (*_HIDDEN_LAYER, "cox-ph"):
        fields["atlas_effects_"] = None
    # There was no atlas, and a refit must not gain one unasked.
    borrowed = fields.get("borrowed")
    fields |= {"atlas": "none", "cancer": None, "leave_out": None, "atlas_": None}
    fields["borrowed"] = _as_studies(borrowed.fields) if borrowed else None


# By the format that each one leads to.
MIGRATIONS: dict[int, Callable[[str, Fields], None]] = {2: _to_format_2, 3: _to_format_3}
FORMAT_VERSION = max(MIGRATIONS)


def migrate(model: Record, saved_format: int) -> None:
    for version in range(saved_format + 1, FORMAT_VERSION + 1):
        MIGRATIONS[version](model.kind, model.fields)
