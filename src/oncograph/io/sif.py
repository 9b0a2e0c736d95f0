"""Cytoscape's SIF: a source, a relation, then any number of targets."""

import re
from pathlib import Path

from oncograph.graph.network import GeneNetwork
from oncograph.io.streams import first_line, lines_of, opened_text

MOST_LINES = 20_000_000
_RELATION = re.compile(
    r"(?i)\S+[\t ,;](pp|pd|gi|interacts?([ _]with)?|\w+(-\w+)*-(of|with|complex))[\t ,;]"
)


def is_sif(path: Path) -> bool:
    line = first_line(path)
    named = ".sif" in map(str.lower, path.suffixes)
    return named or line.startswith("PARTICIPANT_A") or bool(_RELATION.match(line))


def read_sif(path: Path) -> GeneNetwork:
    """Pathway Commons' extended form has a header, more columns, and then a table of nodes."""
    sources, targets, extended = list[str](), list[str](), False
    with opened_text(path) as text:
        for line in lines_of(text, MOST_LINES):
            # With a tab on the line, spaces belong to the names.
            cells = line.split("\t") if "\t" in line else re.split(r"[\s,;]+", line.strip())
            source, *rest = (cell.strip(' "') for cell in cells)
            if source == "PARTICIPANT":
                break
            if source == "PARTICIPANT_A":
                extended = True
            elif not source.startswith("#"):
                found = [name for name in (rest[1:2] if extended else rest[1:]) if name]
                sources += [source] * len(found)
                targets += found
    return GeneNetwork.from_edges(sources, targets, name=path.name)
