"""`compare` in real processes: killed and resumed, in parallel, and on a Dask cluster."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

from oncograph.cli import main

FITS = 12 * 3
PROGRAMS = Path(sys.executable).parent


@pytest.fixture(scope="module")
def command(data):
    options = "--models surv-gcnn,cox-nnet --splits 12 --set early_stopping=false --set epochs=60"
    return ["compare", *map(str, data), *options.split()]


def scores_in(folder):
    return pd.read_csv(folder / "scores.csv").drop(columns="seconds")


@pytest.fixture(scope="module")
def expected(command, tmp_path_factory):
    out = tmp_path_factory.mktemp("serial") / "out"
    assert main([*command, "--jobs", "1", "--out", str(out)]) == 0
    return scores_in(out)


@pytest.fixture
def start(tmp_path):
    """Start a program in a process group of its own, which ends with the test."""
    processes = []

    def start(program, *arguments):
        with (tmp_path / f"{len(processes)}.log").open("w") as log:
            line = [PROGRAMS / program, *map(str, arguments)]
            processes.append(subprocess.Popen(line, stdout=log, stderr=log, start_new_session=True))
        return processes[-1]

    yield start
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stored(out):
    return list(out.glob("unfinished-fits/*.json"))


@pytest.mark.parametrize(("stop", "jobs"), [(signal.SIGKILL, 1), (signal.SIGINT, 2)])
def test_a_stopped_run_carries_on(start, command, expected, tmp_path, stop, jobs):
    out = tmp_path / "out"
    line = ("oncograph", *command, "--jobs", jobs, "--out", out)
    process = start(*line)
    wait_until(lambda: len(stored(out)) >= 5)
    os.killpg(process.pid, stop)
    assert process.wait(60) == (130 if stop == signal.SIGINT else -stop)
    before = [json.loads(path.read_text())["seconds"] for path in stored(out)]
    assert len(before) < FITS

    assert start(*line).wait(180) == 0
    pd.testing.assert_frame_equal(scores_in(out), expected, check_exact=True)
    after = pd.read_csv(out / "scores.csv").seconds
    assert set(before) <= set(after)


def test_a_cluster_that_loses_a_worker_gives_equal_scores(start, command, expected, tmp_path):
    out, card = tmp_path / "out", tmp_path / "scheduler.json"
    local = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
    start("dask", "scheduler", *local, "--port", 0, "--scheduler-file", card)
    wait_until(lambda: card.exists() and card.read_text().endswith("}"))
    address = json.loads(card.read_text())["address"]
    workers = [
        start("dask", "worker", address, *local, "--nthreads", 1, "--no-nanny") for _ in "ab"
    ]
    wait_until(lambda: (tmp_path / "0.log").read_text().count("Register worker") == 2)

    process = start("oncograph", *command, "--scheduler", address, "--out", out)
    wait_until(lambda: len(stored(out)) >= 8)
    workers[0].kill()
    assert len(stored(out)) < FITS
    assert process.wait(180) == 0, (tmp_path / "3.log").read_text()
    pd.testing.assert_frame_equal(scores_in(out), expected, check_exact=True)
