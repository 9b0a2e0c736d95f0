"""What a command shows while it works. Users' text is never read as markup."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from oncograph.evaluation.comparison import Comparison


def say(heading: str, lines: Iterable[str] = ()) -> None:
    print(heading, *(f"  {line}" for line in lines), sep="\n", flush=True)


def show_table(table: pd.DataFrame) -> None:
    say(table.to_string(index=False, float_format="{:.3f}".format, na_rep="n/a"))


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of the steps done and the steps in all. Until then, the bar pulses."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=console, redirect_stdout=False, refresh_per_second=4
    ) as bar:
        task = bar.add_task(description, total=None)
        tenths = 0

        def update(done: int, total: int) -> None:
            nonlocal tenths
            bar.update(task, completed=done, total=total)
            # A log file cannot redraw a bar, so it gets a line for each tenth of the work.
            if not console.is_terminal and tenths < 10 * done // total < 10:
                tenths = 10 * done // total
                console.print(f"{description}: {done} of {total}", markup=False)

        yield update
        update(1, 1)


def show_failures(comparison: "Comparison") -> None:
    if len(failures := comparison.failures):
        counts = failures.value_counts(["model", "error"]).items()
        lines = [f"{model} ({count}): {error}" for (model, error), count in counts]
        say(f"{len(failures)} of {len(comparison.scores)} fits failed:", lines)
