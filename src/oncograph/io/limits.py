"""The largest matrix that is read."""

from oncograph.errors import InputError

MOST_VALUES, MOST_ROWS = 2_000_000_000, 1_000_000


def check_size(rows: int, columns: int) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_VALUES:
        raise InputError(
            f"It has over {MOST_ROWS:,} rows or {MOST_VALUES:,} values. Give one row for each "
            "gene, or fewer samples."
        )
