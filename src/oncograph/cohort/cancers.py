"""TCGA's cancer codes, and the names that disease databases give each."""

import re
from pathlib import Path

from oncograph.cohort.genes import GeneTable, read_gene_sets, shipped_table
from oncograph.errors import InputError
from oncograph.io.diseases import read_disease_links
from oncograph.io.gene_files import is_gmt
from oncograph.io.public.names import on_disk

# The column of a pooled `X` that holds each patient's cohort.
COHORT = "cohort"

# A code's terms are those that name its site or kind, and do not name another histology there.
_TERMS = {
    "ACC": ("adrenocortical|adrenal cort", ""),
    "BLCA": ("bladder|urothelial", "gall"),
    "BRCA": ("breast|mammary", ""),
    "CESC": ("cervi(x|cal)", ""),
    "CHOL": ("cholangio|bile duct", ""),
    "COAD": ("colon|colorectal", ""),
    "DLBC": ("diffuse large b", ""),
    "ESCA": ("esophag", ""),
    "GBM": ("glioblastoma", ""),
    "HNSC": ("head and neck|\\boral\\b|laryn|tongue", ""),
    "KICH": ("chromophobe", ""),
    "KIRC": ("\\brenal|kidney", "papillary|chromophobe|pelvis"),
    "KIRP": ("papillary renal", ""),
    "LAML": ("acute myeloid|myelocytic, acute", ""),
    "LGG": ("\\bglioma|astrocytoma|oligodendroglioma", ""),
    "LIHC": ("hepatocellular|liver", ""),
    "LUAD": ("lung", "squamous|(?<!non-)small cell|large cell"),
    "LUSC": ("lung", "adeno|(?<!non-)small cell|large cell"),
    "MESO": ("mesothelioma", ""),
    "OV": ("ovar", ""),
    "PAAD": ("pancrea", "endocrine"),
    "PCPG": ("pheochromocytoma|paraganglioma", ""),
    "PRAD": ("prostat", ""),
    "READ": ("rect(al|um)", ""),
    "SARC": ("sarcoma", "osteo|ewing|kaposi|lympho|carcino"),
    "SKCM": ("melanoma", "uveal|ocular|mucosal"),
    "STAD": ("stomach|gastric", ""),
    "TGCT": ("testi(s|cular)", ""),
    "THCA": ("\\bthyroid", ""),
    "THYM": ("thymoma|thymic", ""),
    "UCEC": ("endometri", ""),
    "UCS": ("uterine carcinosarcoma", ""),
    "UVM": ("uveal melanoma", ""),
}
_MALIGNANT = re.compile(
    "cancer|carcinoma|neoplasm|malignan|melanoma|lymphoma|leukemia|sarcoma|(gli|cyt|blast|theli|thym)oma"
)
_NOT_THE_CANCER = re.compile("benign|experimental|susceptib|syndrome|familial|secondary")


def cancer_code(name: str) -> str | None:
    """The TCGA code among the words of a cohort's name; the last, if there are several."""
    return next((w for w in re.split(r"[\W_]", name.upper())[::-1] if w in _TERMS), None)


def codes_of(term: str) -> list[str]:
    """The TCGA cancers that a disease term, or a word such as "breast", covers."""
    return [
        code
        for code, (site, other) in _TERMS.items()
        if re.search(site, term.lower()) and not (other and re.search(other, term.lower()))
    ]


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
        if _MALIGNANT.search(disease.lower()) and not _NOT_THE_CANCER.search(disease.lower()):
            for code in codes_of(disease):
                links.setdefault(code, set()).update(table.names(rows.gene))
    if not links:
        raise InputError(
            f"{path}: It links no gene to a cancer. Give DisGeNET's or CancerMine's table."
        )
    return {code: sorted(genes) for code, genes in sorted(links.items())}
