"""From the rows of a matrix to one row for each gene."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.cohort.covariates import clinical_headings
from oncograph.cohort.genes import CURRENT, FORMER, UNKNOWN, GeneTable
from oncograph.cohort.leaks import is_plain_word
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.sources import Source
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_keys
from oncograph.io.geo import read_platform
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.public.names import on_disk, public
from oncograph.stats.outcome import Array
from oncograph.vocabulary.genes import CLINICAL_WORD, FEATURE_ID, GENE_WORD, NOT_GENES

_MOST_CLINICAL_COLUMNS = 150
_HIGHEST_ROW_NUMBER = 100_000


def _has_clinical_word(name: str) -> bool:
    return bool(CLINICAL_WORD.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def clinical_rows(
    ids: Sequence[str], table: GeneTable, wanted: Sequence[str] = (), *, one_table: bool = False
) -> list[str]:
    """The ids that name something clinical, and no gene.

    `one_table` says that the matrix is the clinical table too. It then holds the columns that are
    `wanted`, and any other word that is no gene's id is likely one more.
    """
    gene_count, ids = len(ids), [name for name in ids if not name.startswith("ENSG0")]
    unknown = [
        name
        for name, (sureness, _) in zip(ids, table.matches(ids), strict=True)
        if sureness == UNKNOWN and not FEATURE_ID.match(name)
    ]
    found = set(clinical_headings(ids))
    worded = list(filter(_has_clinical_word, unknown))
    if len(worded) <= _MOST_CLINICAL_COLUMNS:  # or else the ids are like `transcript_cluster_17`
        found.update(worded)
    if "N" in found:
        found.add("T")  # on its own, it is an old gene symbol
    if one_table:
        keys = set(name_keys(wanted))
        found.update(name for name, key in zip(ids, name_keys(ids), strict=True) if key in keys)
        words = [name for name in unknown if is_plain_word(name) and not GENE_WORD.search(name)]
        if found and len(words) < gene_count / 2:
            found.update(words)
    return [name for name in ids if name in found]


def gene_share(identifiers: list[str], table: GeneTable) -> float:
    # A plain number could as well be a patient as an Entrez id.
    sample = identifiers[:: max(len(identifiers) // 500, 1)]
    sureness = [sure for sure, _ in table.matches(one for one in sample if not one.isdigit())]
    return sureness.count(CURRENT) / len(sample)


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


def _refuse_row_numbers(ids: pd.Series, table: GeneTable) -> None:
    """What a filter leaves of row numbers would pass for Entrez ids, but for the many unused."""
    if not all(map(str.isdecimal, ids)):
        return
    small = [name for name in ids if int(name) <= _HIGHEST_ROW_NUMBER]
    unused = [name for name in small if not table.knows(name)]
    if len(small) > 0.9 * len(ids) and len(unused) > max(2, 0.15 * len(small)):
        raise InputError(
            f"Its rows are numbered, not named: {examples(unused)} are no Entrez ids. Save the "
            "genes' ids in the first column or, if these are probes, map them with --platform."
        )


def gene_rows(
    source: Source, matrix: Matrix, clinical: list[str], table: GeneTable, ledger: Ledger
) -> tuple[list[str], Array]:
    """Each gene's name, and its values. The rows in `clinical` are left out."""
    rows, mapped = pd.Series(matrix.rows), _probe_genes(source, matrix, table, ledger)
    ids = rows if mapped is None else mapped
    unusable = {
        reason: ids.astype("string[pyarrow]")
        .str.fullmatch(f"(?:{pattern})", case=False)
        .astype(bool)
        for pattern, reason in NOT_GENES.items()
    }
    unusable["it names no gene, or several"] = ids == ""
    unusable["a clinical column, not a gene"] = rows.isin(clinical)
    for reason, unwanted in unusable.items():
        ledger.drop("row", reason, rows[unwanted])
    kept, values = ~np.any(list(unusable.values()), axis=0), matrix.values
    if not kept.any():
        raise InputError("None of its rows is a gene. Give a matrix of genes by samples.")
    if not kept.all():
        ids, values = ids[kept], values[kept]
    table.require_human(ids.tolist())
    if mapped is None:
        replace(matrix, rows=ids.tolist()).require_gene_names()
        _refuse_row_numbers(ids, table)
    ids, values = _averaged(ids, values, ledger)
    names, sureness = table.distinct_names(ids.tolist())
    ledger.notes.append(
        f"Gene ids: {(sureness != UNKNOWN).sum():,} matched a known gene "
        f"({(sureness == FORMER).sum():,} by an old symbol); "
        f"{(sureness == UNKNOWN).sum():,} did not, and stay under their own id."
    )
    return names, values
