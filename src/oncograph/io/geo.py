"""GEO's SOFT text: what a series matrix says of its samples, and a platform's probes."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError
from oncograph.io.cells import known_text, name_keys
from oncograph.io.delimited import (
    MOST_PREAMBLE,
    column_names,
    find_layout,
    read_batches,
    split,
)
from oncograph.io.streams import first_line, lines_of, opened_text

_GENE_HEADINGS = (
    *("genesymbol", "symbol", "ilmngene", "gene", "entrezgeneid", "geneid", "entrezid"),
    *("geneassignment", "orf", "genename"),
)


@dataclass(frozen=True)
class Series:
    """`start` counts the lines above the table of values, which may have no rows."""

    samples: pd.DataFrame
    facts: dict[str, list[str]]
    start: int
    has_values: bool

    @property
    def platform(self) -> str:
        return self.facts.get("sample_platform_id", [""])[0]


def is_series(path: Path) -> bool:
    """A table that was cut out of a series matrix keeps its `!Sample_` headings, and is none."""
    start = first_line(path).lstrip('"')
    if not start.startswith("!Sample_"):
        return start.startswith("!Series_")
    with opened_text(path, "replace") as text:
        return any("!series_matrix_table_begin" in line for line in lines_of(text, MOST_PREAMBLE))


def characteristics(cell: str) -> dict[str, str]:
    """A cell holds `key: value`, or in older series several such, parted by semicolons."""
    parts = cell.split(";")
    pairs = (
        re.split("[:=]", p, maxsplit=1) for p in (parts if all(":" in p for p in parts) else [cell])
    )
    return {pair[0].strip().lower(): pair[1].strip() for pair in pairs if len(pair) == 2}


def read_series(path: Path) -> Series:
    """A sample's characteristics are told by their keys, which shift from row to row."""
    facts: dict[str, list[str]] = {}
    known: dict[int, dict[str, str]] = {}
    with opened_text(path, "replace") as text:
        lines, start = lines_of(text, MOST_PREAMBLE), 0
        for line in lines:
            start += 1
            key, *cells = split(line, "\t") or [""]
            if (key := key.lstrip("!").lower()) == "series_matrix_table_begin":
                break
            facts.setdefault(key, []).extend(cells)
            for sample, cell in enumerate(
                cells if key.startswith("sample_characteristics") else ()
            ):
                known.setdefault(sample, {}).update(characteristics(cell))
        if not (ids := facts.get("sample_geo_accession")) or not next(lines, ""):
            raise InputError("It lists no samples, or is cut off. Download the series again.")
        has_values = not next(lines, "!").startswith("!")
    names = {
        "sample": ids,
        "title": facts.get("sample_title"),
        "source_name": facts.get("sample_source_name_ch1"),
    }
    described = pd.DataFrame({name: pd.Series(cells) for name, cells in names.items() if cells})
    table = pd.concat([described, pd.DataFrame(list(known.values()))], axis=1).fillna("")
    return Series(table, facts, start, has_values)


def _table_start(path: Path) -> int:
    if not first_line(path).startswith(("^", "!")):
        return 0
    with opened_text(path, "replace") as text:
        for number, line in enumerate(lines_of(text, MOST_PREAMBLE), 1):
            if line.lower().startswith("!platform_table_begin"):
                return number
        raise InputError("It has no platform table. Give a GPL file, such as GPL96.annot.gz.")


def _gene_column(keys: list[str]) -> int | None:
    return next((keys.index(key) for key in _GENE_HEADINGS if key in keys), None)


def genes_of_probes(table: pd.DataFrame) -> pd.Series | None:
    """Each row's gene, empty for none or several. None if the table has no column of genes."""
    keys = name_keys(list(table))
    place = _gene_column(keys)
    if place is None:
        return None
    genes = known_text(table.iloc[:, place]).fillna("")
    if keys[place] == "geneassignment":  # accession // symbol // ... /// accession // ...
        found = genes.str.findall(r"(?:^|/// )[^/]* // ([^ /]+)")
    else:
        found = genes.str.split(r"\s*(?:///|,)\s*", regex=True)
    return found.map(lambda names: names[0] if len(set(names)) == 1 and names[0] != "---" else "")


def read_platform(path: Path) -> dict[str, str]:
    """Each probe's gene, from a GPL file or any table of probes; empty for none or several."""
    layout = find_layout(path, _table_start(path))
    names = column_names(layout)
    field = _gene_column(["", *name_keys(names[1:])])
    if field is None:
        raise InputError(f"{path}: It has no column of genes, such as 'Gene Symbol'. Add one.")
    batches = read_batches(path, layout, [0, field], [], lambda row: True)
    table = pd.concat([batch.to_pandas() for batch in batches], ignore_index=True)
    genes = genes_of_probes(table.set_axis(["", names[field]], axis=1))
    assert genes is not None
    return dict(zip(table.iloc[:, 0].str.strip(), genes, strict=True))
