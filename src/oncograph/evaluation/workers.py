"""Where tasks run: in this process, in joblib's workers, or on a Dask cluster.

A worker computes on one thread. That keeps the cores from being oversubscribed, and makes the
results the same however many workers there are.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager

import joblib
from threadpoolctl import threadpool_limits

from oncograph.cohort.cohort import Cohort
from oncograph.errors import InputError
from oncograph.evaluation.checkpoint import Checkpoint
from oncograph.evaluation.contestants import is_ours
from oncograph.evaluation.fits import Fit, Task, run_task

# Each worker holds a genome-wide split, so more of them would strain a laptop's memory.
_MOST_DEFAULT_JOBS = 8
_LIGHT_VALUES = 15_000_000

Work = list[tuple[Cohort, Task]]


def limit_threads(count: int | None) -> Callable[[], None]:
    """Hold BLAS, OpenMP and PyTorch, if it is loaded, to `count` threads. Returns the undoing."""
    torch = sys.modules.get("torch") if count else None
    before = torch.get_num_threads() if torch else 0
    limits = threadpool_limits(count)
    if torch:
        torch.set_num_threads(count)

    def undo() -> None:
        limits.restore_original_limits()
        if torch:
            torch.set_num_threads(before)

    return undo


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    undo = limit_threads(count)
    try:
        yield
    finally:
        undo()


def _run(cohort: Cohort, task: Task, checkpoint: Checkpoint) -> list[Fit]:
    with threads(1):
        return run_task(cohort, task, checkpoint.save)


def _is_light(work: Work) -> bool:
    """Whether it would be done before workers had loaded their libraries."""
    fits = [(cohort, task, model) for cohort, task in work for model in task.models.values()]
    known = all(is_ours(model) and not task.tuning for _, task, model in fits)
    return known and sum(cohort.X.size for cohort, *_ in fits) < _LIGHT_VALUES


def run_locally(work: Work, checkpoint: Checkpoint, jobs: int | None) -> Iterator[list[Fit]]:
    """Yield each task's fits as it ends."""
    if jobs is None:
        jobs = 1 if _is_light(work) else min(joblib.cpu_count(), _MOST_DEFAULT_JOBS)
    try:
        with joblib.parallel_config("loky", inner_max_num_threads=1), warnings.catch_warnings():
            # joblib renews a worker whose memory has grown, between tasks and at no loss.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            parallel = joblib.Parallel(
                max(min(jobs, len(work)), 1), return_as="generator_unordered", batch_size=1
            )
            yield from parallel(joblib.delayed(_run)(*job, checkpoint) for job in work)
    except BrokenExecutor as error:
        raise InputError(
            "A worker was killed, most likely for lack of memory. Run the command again with "
            "fewer --jobs."
        ) from error
