"""Folders with a file of values for each sample, as RSEM and salmon leave them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.errors import InputError, examples
from oncograph.io.archives import files_under
from oncograph.io.cells import name_keys
from oncograph.io.delimited import find_layout
from oncograph.io.limits import check_size
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.matrices.text import read_values

# What comes before each program's own ending is the sample's name, if it is in the file's at all.
_GENE_LEVEL = (
    r"(.*?)[._-]?(?:(?:rsem[._])?genes\.results|quant\.genes\.sf)(?:\.txt|\.tsv)?(?:\.gz)?"
)


def side_by_side(files: Mapping[str, Path], read: Callable[[Path], Matrix]) -> Matrix:
    """One matrix of each sample's file. They must list the same genes, in any order."""
    paths = list(files.values())
    genes, values = pd.Index([]), np.empty(0)
    for column, path in enumerate(paths):
        sample = read(path)
        if not column:
            check_size(len(sample.rows), len(paths))
            genes = pd.Index(sample.rows, dtype=object)
            values = np.empty((len(paths), len(genes)), np.float32)
        order = np.arange(len(genes))
        if sample.rows != genes.tolist():
            if sorted(sample.rows) != sorted(genes) or genes.has_duplicates:
                raise InputError(
                    f"{path}: It lists other genes than {paths[0].name}. One of them is cut off, "
                    "or was made with another release of the genes. Replace that file."
                )
            order = genes.get_indexer(sample.rows)
        values[column, order] = sample.values[:, 0]
    return Matrix("", genes.tolist(), list(files), values.T)


def is_quantification(path: Path) -> bool:
    return bool(re.fullmatch(_GENE_LEVEL, path.name, re.IGNORECASE))


def quantifications_under(folder: Path) -> list[Path]:
    return files_under(folder, _GENE_LEVEL)


def _sample_names(paths: list[Path]) -> list[str]:
    """From the files' names or, where those are alike, from the folders that tell them apart."""
    prefixes = [re.sub(f"(?i)^{_GENE_LEVEL}$", r"\1", path.name) for path in paths]
    folders = zip(*(reversed(path.resolve().parent.parts) for path in paths), strict=False)
    for names in (prefixes, *folders):
        if all(names) and len(set(names)) == len(paths):
            return [re.sub(r"[._](salmon_quant|quant|salmon|rsem)$", "", name) for name in names]
    raise InputError(
        f"Its files, such as {examples(path.name for path in paths)}, do not each name a sample. "
        "Give each sample a file name or a folder of its own."
    )


def _read_tpm(path: Path) -> Matrix:
    layout = find_layout(path)
    keys = name_keys(layout.header)
    if "tpm" not in keys:
        raise InputError(f"{path}: It has no TPM column. Give the file as RSEM or salmon wrote it.")
    ids, values = read_values(path, layout, [0], [keys.index("tpm")])
    return Matrix("", ids[:, 0].tolist(), [path.name], values)


def read_quantifications(paths: list[Path]) -> Matrix:
    matrix = side_by_side(dict(zip(_sample_names(paths), paths, strict=True)), _read_tpm)
    return replace(matrix, notes=(f"Took TPM from {len(paths):,} files.",))
