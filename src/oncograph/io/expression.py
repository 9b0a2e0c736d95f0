"""From a path to the reader of its format."""

import re
from dataclasses import replace
from pathlib import Path

from oncograph.errors import about
from oncograph.io.archives import as_folder, is_archive
from oncograph.io.clinical import tables_in
from oncograph.io.delimited import find_layout
from oncograph.io.geo import is_series
from oncograph.io.matrices import cbioportal, frames, gdc
from oncograph.io.matrices.gct import read_gct
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.matrices.series import read_series_matrix
from oncograph.io.matrices.text import read_text_matrix
from oncograph.io.streams import first_line, require_file
from oncograph.io.workbooks import as_delimited

_BY_SUFFIX = {".parquet": frames.read_parquet_matrix, ".h5ad": frames.read_h5ad}


def is_one_cohort(folder: Path) -> bool:
    return cbioportal.is_study(folder) or gdc.is_download(folder)


def _read_folder(path: Path) -> Matrix:
    with as_folder(path) as folder:
        study = cbioportal.is_study(folder)
        matrix = cbioportal.read_study(folder) if study else gdc.read_download(folder, path)
        return replace(matrix, tables=matrix.tables | tables_in(folder, path))


def _read_text(path: Path) -> Matrix:
    if re.match(r'"?#1\.[23]\b', first_line(path)):
        return read_gct(path)
    if is_series(path):
        return read_series_matrix(path)
    layout = find_layout(path)
    return (gdc.read_sample_file if gdc.is_sample_file(path, layout) else read_text_matrix)(
        path, layout
    )


def read_matrix(path: Path) -> Matrix:
    with about(path):
        if path.is_dir() or is_archive(path):
            return _read_folder(path)
        require_file(path)
        if reader := _BY_SUFFIX.get(path.suffix.lower()):
            return reader(path)
        with as_delimited(path) as text:
            return _read_text(text)
