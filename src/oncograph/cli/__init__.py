"""Arguments to calls. Each command imports its work only when it runs, so that help is quick."""

import gc

from oncograph.cli.commands import main

__all__ = ["main", "program"]


def program() -> int:
    """`main`, for a process that does nothing else."""
    # Searching the numerical libraries for cycles, as they load and at exit, takes half a second.
    gc.set_threshold(200_000)
    try:
        return main()
    finally:
        gc.freeze()
