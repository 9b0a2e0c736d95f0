"""The values of a GEO series matrix."""

from pathlib import Path

from oncograph.errors import InputError, examples
from oncograph.io.delimited import find_layout
from oncograph.io.geo import read_series
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.matrices.text import read_values

_HUMAN = "Homo sapiens"


def read_series_matrix(path: Path) -> Matrix:
    series, ends = read_series(path), list[str]()
    if not series.has_values:
        raise InputError(
            "This series has no values in its matrix file, as is usual for RNA-seq. Give its "
            "supplementary file as the expression, and this file with --clinical. It lists "
            f"{', '.join(series.facts.get('series_supplementary_file', ['none']))}."
        )
    if _HUMAN not in (species := series.facts.get("sample_organism_ch1", [_HUMAN])):
        raise InputError(f"Its samples are of another species, {examples(species)}, not human.")

    def at_end(row: str) -> bool:
        ends.append(row)
        return row.startswith("!series_matrix_table_end")

    layout = find_layout(path, series.start)
    ids, values = read_values(path, layout, [0], list(range(1, layout.width)), at_end)
    if not ends:
        raise InputError("It is cut off before the end of its table. Download it again.")
    return Matrix(
        layout.header[0],
        ids[:, 0].tolist(),
        layout.header[1:],
        values,
        platform=series.platform,
        tables={path: series.samples},
    )
