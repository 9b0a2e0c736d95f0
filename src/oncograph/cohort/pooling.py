"""Several cohorts as one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from oncograph.cohort.endpoints import PER_YEAR, Endpoint
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.owners import owner_of
from oncograph.cohort.patients import Patients
from oncograph.cohort.repeats import shared_patients
from oncograph.cohort.samples import is_barcode, is_global_id, join_key
from oncograph.cohort.sources import is_same_table
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_key
from oncograph.vocabulary.cancers import cancer_code
from oncograph.vocabulary.samples import CANCER_HEADINGS

POOLED = "pooled"
LEAST_SHARED_GENES = 0.05


def cohort_labels(patients: Patients, label: str | None = None) -> pd.Series:
    """Each patient's cohort: the file's name, and their cancer too if the name does not give it.

    Otherwise a file of several cancers would let cancer type pass for a finding about genes.
    The `label` column is never read for this.
    """
    name, clinical = patients.source.name, patients.clinical
    for heading in CANCER_HEADINGS:
        if clinical and heading in clinical and name_key(heading) != name_key(label):
            cancers = clinical[heading].fillna("").astype(str)
            codes = cancers.map(lambda text: cancer_code(text) or "")
            if not codes.any() and heading.startswith("cancer"):
                codes = cancers.str.lower()
            if (known := codes[codes != ""]).nunique() == 1:
                codes[:] = known.iloc[0]
            if len(known):
                return codes.map(lambda c: name if c in ("", cancer_code(name)) else f"{name}-{c}")
    return pd.Series(name, patients.ids)


def _in_both(later: Patients, earlier: Patients) -> pd.Series:
    """Which of the later cohort's patients the earlier one has, by id or by expression."""
    tables, earlier_tables = later.outcome_tables, earlier.outcome_tables
    one_table = tables.files == earlier_tables.files and any(
        is_same_table(one, other) for one in later.given for other in earlier.given
    )
    same = pd.Series(False, later.ids)
    for ids, earlier_ids in (
        (later.ids.to_series(), earlier.ids.to_series()),
        (owner_of(tables), owner_of(earlier_tables)),
    ):
        # A plain id, such as 1, means one patient only within one clinical table.
        ids = ids if one_table else ids[ids.map(is_global_id).astype(bool)]
        same |= later.ids.isin(ids.index[ids.map(join_key).isin(earlier_ids.map(join_key))])
    if not all(map(is_barcode, [*later.ids, *earlier.ids])):
        same |= shared_patients(later.table(), earlier.table())
    return same


def distinct_patients(parts: Sequence[Patients], ledgers: Sequence[Ledger]) -> list[Patients]:
    """Each patient in the first cohort that has them, and under an id that no other one has."""
    kept: list[Patients] = []
    for part, ledger in zip(parts, ledgers, strict=True):
        for earlier in kept:
            same = _in_both(part, earlier)
            if same.sum() >= min(len(part.ids), len(earlier.ids)):
                raise InputError(
                    f"{part.source.name} and {earlier.source.name} have duplicate patients, "
                    f"such as {examples(part.ids[same], 2)}, and one holds all of the "
                    "other's. Leave that one out. If they only use the same ids, give no "
                    "--clinical, and put each cohort's table beside it as NAME.clinical.tsv."
                )
            ledger.drop("patient", f"also in {earlier.source.name}", part.ids[same])
            part = part.among(part.ids[~same])
        kept.append(part)
    uses = Counter(key for part in kept for key in set(map(join_key, part.ids)))
    for place, (part, ledger) in enumerate(zip(kept, ledgers, strict=True)):
        names = {one: f"{part.source.name}:{one}" for one in part.ids if uses[join_key(one)] > 1}
        if names:
            ledger.notes.append(
                f"{len(names):,} ids are those of other patients in another cohort, and get this "
                f"one's name in front: {examples(names.values(), 2)}."
            )
            kept[place] = part.renamed(names)
    return kept


def pooled_genes(parts: Sequence[Patients], ledger: Ledger, *, shared_only: bool) -> list[str]:
    """The genes of any of the cohorts, or those that all of them have."""
    counts = Counter(gene for part in parts for gene in part.genes)
    shared = [gene for gene, count in counts.items() if count == len(parts)]
    if len(parts) == 1:
        return shared
    for part in parts:
        in_others = len(shared) if shared_only else sum(counts[gene] > 1 for gene in part.genes)
        if in_others < LEAST_SHARED_GENES * min(len(one.genes) for one in parts):
            listing = "; ".join(f"{p.source.path} has {examples(p.genes[:2])}" for p in parts)
            raise InputError(
                f"The files have too few genes in common, only {in_others:,}: {listing}. "
                "Pool files of one species, with gene ids rather than probe ids."
            )
    ledger.notes.append(
        f"The {len(parts)} files have {len(counts):,} genes in all, and {len(shared):,} in common."
    )
    return shared if shared_only else list(counts)


def pooled_table(parts: Sequence[Patients], genes: list[str]) -> pd.DataFrame:
    """All patients' genes, each cohort on its own scale, with NaN where it lacks a gene."""
    if len(parts) == 1:
        return parts[0].table()
    ids = pd.Index([one for part in parts for one in part.ids], name="patient")
    values = np.full((len(genes), len(ids)), np.nan, np.float32)
    for part in parts:
        rows, start = pd.Index(genes).get_indexer(part.genes), ids.get_loc(part.ids[0])
        values[rows[rows >= 0], start : start + len(part.ids)] = part.expression[rows >= 0]
    return pd.DataFrame(values.T, ids, genes, copy=False)


def pooled_survival(
    targets: dict[str, tuple[pd.DataFrame, Endpoint]], ledger: Ledger
) -> tuple[pd.DataFrame, Endpoint]:
    """All cohorts' outcomes, in the finest of their time units if each one's is known."""
    endpoints = {name: endpoint for name, (_, endpoint) in targets.items()}
    first, *others = endpoints.values()
    units = [endpoint.unit for endpoint in endpoints.values() if endpoint.unit]
    unit = max(units, key=PER_YEAR.__getitem__) if len(units) == len(targets) else None
    tables = []
    for name, (table, endpoint) in targets.items():
        factor = PER_YEAR[unit] / PER_YEAR[endpoint.unit] if unit and endpoint.unit else 1
        times = {column: table[column] * factor for column in ("time", "entry") if column in table}
        tables.append(table.assign(**times))
        if others:
            stated = endpoint.unit or "a unit that is not stated"
            converted = f", converted to {unit}" if factor != 1 else ""
            ledger.notes.append(
                f"{name}: {endpoint.name}, from {examples(endpoint.columns, 4)}, in "
                f"{stated}{converted}."
            )
    if units and not unit:
        ledger.notes.append(
            "Not every cohort states its time unit, so times stay as they are. Patients are "
            "compared only within their own cohort."
        )
    if any(other.name != first.name for other in others):
        ledger.notes.append(
            "The cohorts have different endpoints. The model takes a gene to bear on all alike."
        )
        first = replace(first, name="survival", code=None)
    elif others and first.kind == "standard" and not first.code:
        ledger.notes.append(
            "The headings do not say which event each cohort counts. Where these differ, as death "
            "and relapse do, the model takes a gene to bear on all alike."
        )
    return pd.concat(tables), replace(first, unit=unit)
