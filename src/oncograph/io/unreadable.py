"""Files that researchers have and that are not read, each with the way to export it."""

import re
from pathlib import Path

from oncograph.errors import InputError

_AS_CSV = "and save it as a CSV file"
# The end of a file's name, what such a file holds, and the mend.
_KINDS = (
    (
        r"quant\.sf|isoforms\.results|abundance\.(tsv|h5)",
        "transcripts, not genes",
        f"Sum them to genes with R's tximport, take its `abundance`, {_AS_CSV}",
    ),
    (r"\.cel", "raw Affymetrix scans", f"Make a matrix with `rma` of R's oligo, {_AS_CSV}"),
    (r"\.idat", "raw Illumina scans", f"Make a matrix with `neqc` of R's limma, {_AS_CSV}"),
    (r"\.rcc", "raw NanoString lanes", "Export the normalised table from nSolver as a CSV file"),
    (r"\.(fastq|fq|bam|cram|sam)", "reads", "Quantify genes with salmon, RSEM or featureCounts"),
    (r"\.(h5|hdf5|loom|h5seurat|gctx)", "HDF5 data", "Save the matrix as h5ad or as a CSV file"),
    (r"\.mtx", "a matrix without names", "Save it with its gene and sample names as a CSV file"),
    (
        r"\.(pkl|pickle|joblib)",
        "a Python pickle, which could run code",
        "Save it with `to_parquet`",
    ),
    (r"\.(feather|arrow)", "Arrow data", "Save it as Parquet or as a CSV file"),
    (r"\.(qs|qs2|fst)", "R objects in a package's format", "Save them with `saveRDS`"),
    (r"\.(pdf|docx?)", "a document", f"Copy its table into a spreadsheet, {_AS_CSV}"),
)


def refuse_unreadable(paths: list[Path]) -> None:
    """Name the first kind above that is among these files."""
    for ending, content, mend in _KINDS:
        for path in paths:
            if re.search(rf"(?i)({ending})(\.gz)?$", path.name):
                raise InputError(f"{path}: It holds {content}, and cannot be read. {mend}.")
