"""Clinical tables that lie on their side, or that keep GEO's way of writing a sample's traits."""

import re

import pandas as pd

from oncograph.io.cells import CHANNEL_1, known_text, name_key, names_a_trait
from oncograph.io.geo import characteristics

_KEY_AND_VALUE = r"[^\W\d][^:]*: .*"


def _share_with_digits(names: list[str]) -> float:
    return sum(any(map(str.isdigit, name)) for name in names) / len(names)


def _has_patients_in_columns(table: pd.DataFrame) -> bool:
    if table.shape[1] < 3 or not 0 < len(table) < 5000:
        return False
    across, down = table.columns[1:].tolist(), table.iloc[:, 0].tolist()
    if down[0].startswith("!Sample_"):
        return True
    # In a long table, of a patient, a trait and a value in each row, the first column repeats.
    if any(map(names_a_trait, across)) or len(set(down)) < 0.75 * len(down):
        return False
    like_ids = (
        len(across) > 10 and _share_with_digits(across) == 1 and _share_with_digits(down) < 0.5
    )
    return like_ids or sum(map(names_a_trait, down)) > 0.05 * len(down)


def with_patients_in_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Turn a table whose first column names traits, and whose header names none."""
    if not _has_patients_in_columns(table):
        return table
    rows = [[heading, *cells] for heading, cells in table.items()]
    return pd.DataFrame(rows[1:], columns=rows[0], dtype=str)


def _shared_key(cells: pd.Series) -> str | None:
    """The key, where every cell reads `key: value` with the same one."""
    if not any(": " in cell for cell in cells.iloc[:20].tolist()):
        return None
    known = known_text(cells).dropna()
    keys = set(known.str.partition(":")[0]) if len(known) else set()
    return keys.pop() if len(keys) == 1 and known.str.fullmatch(_KEY_AND_VALUE).all() else None


def without_geo_habits(table: pd.DataFrame) -> pd.DataFrame:
    """Plain headings for `age:ch1` and `!Sample_title`, and columns for `key: value` cells."""
    if table.empty:
        return table
    columns: list[pd.Series] = []
    traits: list[dict[str, str]] = [{} for _ in range(len(table))]
    for heading, cells in table.items():
        plain = re.sub(CHANNEL_1, "", re.sub(r"^(!|X\.)Sample_", "", heading))
        # Keys shift from sample to sample in GEO's own columns.
        is_geos = plain.startswith("characteristics") and cells.str.contains(":").any()
        if is_geos or _shared_key(cells):
            found = [characteristics(cell) for cell in cells]
            traits = [earlier | more for earlier, more in zip(traits, found, strict=True)]
            cells = cells.str.replace(r"^[^:]*:\s*", "", regex=True)
        elif heading.endswith(":ch2"):  # on some two-colour arrays, the tumour's channel
            for row, cell in zip(traits, cells, strict=True):
                row.setdefault(heading.removesuffix(":ch2"), cell)
        if not is_geos:
            columns.append(cells.rename(plain))
    taken = {name_key(cells.name) for cells in columns}
    added = pd.DataFrame(traits, table.index, dtype=str).fillna("")
    return pd.concat([*columns, added[[k for k in added if name_key(k) not in taken]]], axis=1)
