"""Layouts from researchers' own repositories, each with what `check` must make of it."""

import json
import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("ONCOGRAPH_DATA", Path(__file__).parents[3] / "shared" / "data"))
FOLDERS = sorted(path.parent for path in DATA.parent.glob("faults/files/*/expect.json"))


@pytest.mark.skipif(not FOLDERS, reason="there is no faults/ beside the ONCOGRAPH_DATA folder")
@pytest.mark.parametrize("folder", FOLDERS, ids=[folder.name for folder in FOLDERS])
def test_check_reads_them_rightly(folder, run, refuse, monkeypatch):
    expected = json.loads((folder / "expect.json").read_text())
    arguments = expected.pop("args")
    del expected["note"]
    monkeypatch.chdir(folder)
    if "refuse" in expected:
        assert expected["refuse"] in refuse("check", *arguments, "--json")
        return
    (summary,) = json.loads(run("check", *arguments, "--json"))
    (summary["units"],) = summary["units"].values()
    assert {key: summary[key] for key in expected} == expected
