"""Running a command, and the status that it ends with."""

import sys
from collections.abc import Sequence

from cyclopts import CycloptsError

from oncograph.cli.commands import app
from oncograph.errors import InputError

_NO_MEMORY = (
    "There is not enough memory for this job. Give fewer --jobs or fewer genes, or use a larger "
    "machine."
)
# PyTorch's allocators raise a RuntimeError, with one of these in its text.
_TORCH_NO_MEMORY = ("can't allocate memory", "out of memory")


def _ran_out_of_memory(error: Exception) -> bool:
    # The system kills a worker that takes too much, and joblib reports only the signal.
    killed = type(error).__name__ == "TerminatedWorkerError" and "SIGKILL" in str(error)
    in_torch = any(words in str(error) for words in _TORCH_NO_MEMORY)
    return isinstance(error, MemoryError) or killed or in_torch


def main(arguments: Sequence[str] | None = None) -> int:
    """0 for success, 1 for a lack of memory, 2 for bad input and 130 after Ctrl-C."""
    try:
        command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        command(*bound.args, **bound.kwargs)
    except (CycloptsError, InputError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except PermissionError as error:
        print(f"Error: {error.filename}: Permission is denied. Ask for access.", file=sys.stderr)
        return 2
    except (MemoryError, RuntimeError) as error:
        if not _ran_out_of_memory(error):
            raise
        print(f"Error: {_NO_MEMORY}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped. `compare` and `reproduce` carry on when run again.", file=sys.stderr)
        return 130
    return 0
