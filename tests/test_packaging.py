import os
import subprocess
import sys
from pathlib import Path

import oncograph as og

ROOT = Path(__file__).parents[1]


def test_every_public_name_imports():
    assert all(getattr(og, name).__name__ == name for name in dir(og))


def test_a_wheel_works_outside_the_checkout(data, tmp_path):
    install = [
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--target",
        tmp_path / "site",
    ]
    subprocess.run([sys.executable, "-m", "pip", *install, ROOT], check=True, capture_output=True)
    code = "import sys, oncograph.cli as c; print(c.__file__); sys.exit(c.main())"
    arguments = ["train", *data, "--model", "clinical", "--splits", "0", "--out", "out"]
    printed = subprocess.check_output(
        [sys.executable, "-c", code, *arguments],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        text=True,
    )
    assert printed.startswith(str(tmp_path / "site"))
    assert (tmp_path / "out" / "report.html").exists()
