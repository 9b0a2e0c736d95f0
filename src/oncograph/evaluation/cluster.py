"""Tasks on a Dask cluster. Workers need oncograph installed, but no shared files."""

import uuid
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from oncograph.cohort.cohort import Cohort
from oncograph.errors import InputError
from oncograph.evaluation.checkpoint import Checkpoint
from oncograph.evaluation.fits import Fit, Task, run_task
from oncograph.evaluation.workers import Work, limit_threads

try:
    import distributed
except ImportError as error:
    raise InputError("--scheduler needs Dask. Install oncograph's `cluster` extra.") from error

_CONNECT_SECONDS = 15


def _run(cohort: Cohort, task: Task, topic: str) -> list[Fit]:
    limit_threads(1)  # never undone: the worker's other threads may be in a fit
    worker = distributed.get_worker()
    return run_task(cohort, task, lambda fit: worker.log_event(topic, asdict(fit)))


def run_on_cluster(work: Work, checkpoint: Checkpoint, address: str) -> Iterator[list[Fit]]:
    """Yield each task's fits as it ends. Each fit is stored as soon as its worker reports it."""
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one, or check the address."
        ) from error
    with client:
        topic = f"oncograph-{uuid.uuid4().hex}"
        client.subscribe_topic(topic, lambda event: checkpoint.save(Fit(**event[1])))
        while work:
            client.wait_for_workers(1)
            cohorts = {id(cohort): cohort for cohort, _ in work}
            sent = client.scatter(list(cohorts.values()), broadcast=True, hash=False)
            remote = dict(zip(cohorts, sent, strict=True))
            pending: dict[Any, tuple[Cohort, Task]] = {
                client.submit(_run, remote[id(cohort)], task, topic, pure=False): (cohort, task)
                for cohort, task in work
            }
            work = []
            for future in distributed.as_completed(list(pending), loop=client.loop):
                cohort, task = pending.pop(future)
                if client.status != "running":
                    raise InputError(f"The scheduler at {address} is gone. Run the command again.")
                if future.cancelled():  # every worker that held the cohort has ended
                    work.append((cohort, task))
                elif fault := future.exception():
                    yield [
                        checkpoint.load(key) or Fit(key, error=f"{type(fault).__name__}: {fault}")
                        for key in task.models
                    ]
                else:
                    for fit in (fits := future.result()):
                        checkpoint.save(fit)
                    yield fits
