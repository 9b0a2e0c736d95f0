"""Where tasks run: in threads, in joblib's workers, or on a Dask cluster.

A worker computes on one thread. That keeps the cores from being oversubscribed, and makes the
results the same however many workers there are. Only a very large cohort is, by default, fitted one
split at a time on all cores.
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
_LIGHT_VALUES, _LARGE_VALUES, _BRIEF_FITS = 15_000_000, 100_000_000, 150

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


def _suits_threads(work: Work) -> bool:
    """Whether it is brief, and mostly NumPy's. Threads then spare the start of workers, and a copy
    of the cohort in each."""
    fits = [(task, model) for _, task in work for model in task.models.values()]
    plain = all(is_ours(model) and not model.takes("device") for _, model in fits)
    return plain and len(fits) <= _BRIEF_FITS and not any(task.tuning for task, _ in fits)


def _is_light(work: Work) -> bool:
    """Whether it would be done before workers had loaded their libraries."""
    fits = [(cohort, task, model) for cohort, task in work for model in task.models.values()]
    known = all(is_ours(model) and not task.tuning for _, task, model in fits)
    return known and sum(cohort.X.size for cohort, *_ in fits) < _LIGHT_VALUES


def run_locally(work: Work, checkpoint: Checkpoint, jobs: int | None) -> Iterator[list[Fit]]:
    """Yield each task's fits as it ends."""
    in_threads = _suits_threads(work)
    if jobs is None and in_threads and any(cohort.X.size > _LARGE_VALUES for cohort, _ in work):
        # Each fit holds a few copies of the cohort, and its products can use every core.
        yield from (run_task(cohort, task, checkpoint.save) for cohort, task in work)
        return
    if jobs is None:
        is_quick = _is_light(work) and not in_threads
        jobs = 1 if is_quick else min(joblib.cpu_count(), _MOST_DEFAULT_JOBS)
    jobs = max(min(jobs, len(work)), 1)
    if in_threads:
        parallel = joblib.Parallel(jobs, "threading", "generator_unordered", batch_size=1)
        with threads(1):
            yield from parallel(joblib.delayed(run_task)(*job, checkpoint.save) for job in work)
        return
    try:
        with joblib.parallel_config("loky", inner_max_num_threads=1), warnings.catch_warnings():
            # joblib renews a worker whose memory has grown, between tasks and at no loss.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
            yield from parallel(joblib.delayed(_run)(*job, checkpoint) for job in work)
    except BrokenExecutor as error:
        raise InputError(
            "A worker was killed, most likely for lack of memory. Run the command again with "
            "fewer --jobs."
        ) from error
