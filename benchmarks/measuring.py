"""Wall time and peak memory, each measurement in a process of its own. For Linux."""

import multiprocessing
import re
import statistics
import subprocess
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

# Work is repeated until it has taken this long, and the median is reported.
ENOUGH_SECONDS = 4


def _gigabytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1e6


def _time_work(prepare, arguments):
    warnings.simplefilter("ignore")
    work, times = prepare(*arguments), []
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from here
    before = _gigabytes("VmRSS")
    while sum(times) < ENOUGH_SECONDS:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
        if len(times) == 1:
            peak = _gigabytes("VmHWM")
    seconds = statistics.median(times[1:] or times)
    return {"seconds": seconds, "GB": peak, "GB added": peak - before}


def in_process(prepare, *arguments):
    """Time the work that `prepare` returns. `GB added` leaves out its inputs and libraries."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_time_work, prepare, arguments).result()


def _run(arguments):
    started, peak, quiet = time.perf_counter(), 0, subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *arguments], stdout=quiet, stderr=quiet)
    while True:
        with suppress(subprocess.TimeoutExpired):
            if process.wait(0.05):
                raise RuntimeError(f"This failed: {arguments}")
            return time.perf_counter() - started, peak / 1e9
        with suppress(psutil.Error):
            main = psutil.Process(process.pid)
            peak = max(peak, sum(one.memory_info().rss for one in [main, *main.children()]))


def command(*arguments):
    """Time `python ARGUMENTS`. Memory is the largest sum over it and its workers."""
    runs = [_run(arguments)]
    while sum(seconds for seconds, _ in runs) < ENOUGH_SECONDS:
        runs.append(_run(arguments))
    seconds, peaks = zip(*runs, strict=True)
    return {"seconds": statistics.median(seconds), "GB": max(peaks)}
