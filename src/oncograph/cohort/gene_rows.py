"""From the rows of a matrix to one row for each gene."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.cohort.covariates import clinical_headings
from oncograph.cohort.genes import CURRENT, FORMER, UNKNOWN, GeneTable
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.sources import Source
from oncograph.errors import InputError, examples
from oncograph.io.geo import read_platform
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.public.names import on_disk, public
from oncograph.stats.outcome import Array

_MONTH = "(feb|mar|apr|sept?|oct|nov|dec)"
_NOT_GENES = {
    # This cannot be undone: 1-Mar was MARCH1 or MARC1.
    rf"\d\d?[-. ]+{_MONTH}([- ]\d+)?|(mar|sep|dec)[- ]\d\d|\d{{4}}-\d\d-\d\d.*|\d\d?/\d\d?/\d+": (
        "a spreadsheet turned the gene's symbol into a date"
    ),
    r"(grand )?totals?:?|sum|mean|average|__\w+|N_(unmapped|multimapping|noFeature|ambiguous)": (
        "a summary, not a gene"
    ),
}


def gene_share(identifiers: list[str], table: GeneTable) -> float:
    # A plain number could as well be a patient as an Entrez id.
    sample = identifiers[:: max(len(identifiers) // 500, 1)]
    sureness = [sure for sure, _ in table.matches(one for one in sample if not one.isdigit())]
    return sureness.count(CURRENT) / len(sample)


def refuse_duplicates(what: str, identifiers: list[str]) -> None:
    if repeated := [name for name, count in Counter(identifiers).items() if count > 1]:
        raise InputError(
            f"It has duplicate {what} ids: {examples(repeated)}. "
            f"Keep one of each, or give each {what} an id of its own."
        )


def _probe_genes(
    source: Source, matrix: Matrix, table: GeneTable, ledger: Ledger
) -> pd.Series | None:
    """Each row's gene by the platform, empty where it has none. None if no platform applies."""
    if not (source.platform or matrix.platform) or (
        gene_share(matrix.rows, table) > 0.5 and not source.platform
    ):
        return None
    if not (platform := source.platform or (public(source.path) and matrix.platform)):
        ledger.notes.append(
            f"The rows are probes. --platform {matrix.platform} maps them to genes."
        )
        return None
    try:
        probes = read_platform(on_disk(platform))
    except InputError as error:
        raise InputError(f"{error} --platform takes any table of probes and genes.") from error
    genes = pd.Series(matrix.rows).map(probes)
    if genes.notna().mean() >= 0.5:
        ledger.notes.append(f"Probes were mapped to genes by {Path(platform).name}.")
        return genes.fillna("")
    if gene_share(matrix.rows, table) > 0.5:  # one of several pooled files
        return None
    raise InputError(
        f"Its probes, such as {examples(np.array(matrix.rows)[genes.isna()], 2)}, "
        f"are not those of {platform}. Give {matrix.platform or 'its own array'} as --platform."
    )


def _averaged(ids: pd.Series, values: Array, ledger: Ledger) -> tuple[pd.Series, Array]:
    """A mean takes nothing from other patients, as choosing the highest row would."""
    if not (repeated := ids.duplicated(keep=False).to_numpy()).any():
        return ids, values
    means = pd.DataFrame(values[repeated]).groupby(ids[repeated].to_numpy(), sort=False).mean()
    ledger.notes.append(
        f"{len(means):,} genes have several rows, and get their mean: {examples(means.index)}."
    )
    first = ~ids.duplicated().to_numpy()
    values = values[first]
    values[repeated[first]] = means.to_numpy()
    return ids[first], values


def gene_rows(
    source: Source, matrix: Matrix, table: GeneTable, ledger: Ledger
) -> tuple[list[str], Array]:
    """Each gene's name, and its values."""
    rows, mapped = pd.Series(matrix.rows), _probe_genes(source, matrix, table, ledger)
    ids = rows if mapped is None else mapped
    unusable = {
        reason: ids.astype("string[pyarrow]")
        .str.fullmatch(f"(?:{pattern})", case=False)
        .astype(bool)
        for pattern, reason in _NOT_GENES.items()
    }
    unusable["it names no gene, or several"] = ids == ""
    unusable["a clinical column, not a gene"] = ids.isin(clinical_headings(ids.tolist()))
    for reason, unwanted in unusable.items():
        ledger.drop("row", reason, rows[unwanted])
    kept, values = ~np.any(list(unusable.values()), axis=0), matrix.values
    if not kept.any():
        raise InputError("None of its rows is a gene. Give a matrix of genes by samples.")
    if not kept.all():
        ids, values = ids[kept], values[kept]
    table.require_human(ids.tolist())
    if matrix.repeats or mapped is not None:
        ids, values = _averaged(ids, values, ledger)
    refuse_duplicates("gene", ids.tolist())
    names, sureness = table.distinct_names(ids.tolist())
    ledger.notes.append(
        f"Gene ids: {(sureness != UNKNOWN).sum():,} matched a known gene "
        f"({(sureness == FORMER).sum():,} by an old symbol); "
        f"{(sureness == UNKNOWN).sum():,} did not, and stay under their own id."
    )
    return names, values
