"""The genes that disease databases link to each cancer."""

from pathlib import Path

from oncograph.cohort.genes import GeneTable, read_gene_sets, shipped_table
from oncograph.errors import InputError
from oncograph.io.diseases import read_disease_links
from oncograph.io.gene_files import is_gmt
from oncograph.io.public.names import on_disk
from oncograph.vocabulary.cancers import MALIGNANT, NOT_THE_CANCER, cancer_code, codes_of

# The column of a pooled `X` that holds each patient's cohort.
COHORT = "cohort"


def linked_genes(links: dict[str, list[str]], cohort: str) -> list[str]:
    """A cohort's genes: under its own name, its TCGA code, or the cancer that its name spells."""
    by_name = {name.lower(): genes for name, genes in links.items()}
    for names in ([cohort], [cancer_code(cohort) or ""], codes_of(cohort.replace("_", " "))):
        if genes := [gene for name in names for gene in by_name.get(name.lower(), ())]:
            return genes
    return []


def read_gene_disease(
    path: str | Path, gene_table: GeneTable | None = None
) -> dict[str, list[str]]:
    """Read which genes are linked to each cancer.

    Parameters
    ----------
    path : str or Path
        A table of DisGeNET or CancerMine, the public name "cancermine", or a GMT file with each
        set named for a cohort or its TCGA code.
    gene_table : GeneTable, optional
        From `read_gene_table`, in place of the shipped gene ids.

    Returns
    -------
    dict of str to list of str
        The genes of each TCGA code or set, for `DRGCN`.
    """
    if is_gmt(file := on_disk(path)):
        return read_gene_sets(path, gene_table)
    table, links = gene_table or shipped_table(), dict[str, set[str]]()
    for disease, rows in read_disease_links(file).groupby("disease"):
        if MALIGNANT.search(disease.lower()) and not NOT_THE_CANCER.search(disease.lower()):
            for code in codes_of(disease):
                links.setdefault(code, set()).update(table.names(rows.gene))
    if not links:
        raise InputError(
            f"{path}: It links no gene to a cancer. Give DisGeNET's or CancerMine's table."
        )
    return {code: sorted(genes) for code, genes in sorted(links.items())}
