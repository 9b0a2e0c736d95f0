"""Permissions, pipes, memory and read-only installs."""

import errno
import os
import stat
import subprocess
import sys

import pytest

from oncograph import InputError
from oncograph.cli import main
from oncograph.io import results


@pytest.mark.parametrize("mode", [0o700, 0o2770])
def test_a_results_folder_keeps_its_permissions(mode, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out").chmod(mode)
    for _ in range(2):
        with results.results_folder(tmp_path / "out", {"command": "x"}, overwrite=True) as scratch:
            assert stat.S_IMODE(scratch.stat().st_mode) == mode
        assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == mode


def test_an_unwritable_folder_is_found_before_the_work(tmp_path, monkeypatch):
    results.check_free(tmp_path / "a" / "b", "train", overwrite=False)
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written"):
        results.check_free(tmp_path / "file" / "out", "train", overwrite=False)

    def denied(*_):  # no mode would stop the superuser
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(os, "mkdir", denied)
    with pytest.raises(InputError, match="Permission denied"):
        results.check_free(tmp_path / "out", "train", overwrite=False)


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "oncograph", "fetch"]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (MemoryError(), 1, "not enough memory"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), 1, "not enough memory"),
        (PermissionError(errno.EACCES, "", "private/a.csv"), 2, "private/a.csv: Permission"),
    ],
)
def test_what_the_machine_denies_is_named(error, status, words, monkeypatch, capsys):
    def denied(*_):
        raise error

    monkeypatch.setattr("oncograph.workflows.check.check", denied)
    assert main(["check", "genes.csv"]) == status
    assert words in capsys.readouterr().err


def test_a_loop_compiles_with_nowhere_to_keep_it():
    from oncograph.graph.compiling import compiled

    # Numba finds no place for the cache of a function that is in no file, either.
    assert compiled()(eval("lambda x: x + 1"))(1) == 2
