"""Arguments to calls. Each command imports its work only when it runs, so that help is quick."""

import gc
import io
import os
import sys

from oncograph.cli.running import main

__all__ = ["main", "program"]

# What a shell reports of a program that wrote to a closed pipe.
_PIPE_CLOSED = 141


def program() -> int:
    """`main`, for a process that does nothing else."""
    # Searching the numerical libraries for cycles, as they load and at exit, takes half a second.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a heading may be in a script that it lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = main()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has gone. Python would flush to it once more at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    finally:
        gc.freeze()
    return status
