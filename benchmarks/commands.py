"""Wall time and peak memory of whole commands.

    python benchmarks/commands.py DATA [NAME...]

DATA is the folder of real cohorts that docs/results.md describes. Memory is the largest sum, over
the command and its workers, of their proportional set sizes (Linux).
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from oncograph.cohort.simulation import simulate

CANCERS = ("BRCA", "LUAD", "LUSC", "STAD", "SKCM", "PAAD")


def paper_sized_metastasis(folder):
    """1,779 simulated patients of six cancers, and 8,526 genes that all get a weight."""
    simulation, rng = simulate(patients=1779, genes=8526), np.random.default_rng(0)
    files, genes = simulation.write(folder), simulation.expression.index
    simulation.clinical.assign(cancer=np.resize(CANCERS, 1779)).to_csv(
        files["clinical"], index=False
    )
    ends = genes.to_numpy()[rng.integers(0, len(genes), (200_000, 2))]
    np.savetxt(files["network"], ends, "%s", "\t")
    links = ["\t".join([code, "na", *rng.choice(genes, 2500)]) for code in CANCERS]
    (folder / "links.gmt").write_text("\n".join(links))
    return [
        *(files["expression"], "--clinical", files["clinical"], "--label", "OS_status"),
        *("--network", files["network"], "--gene-disease", folder / "links.gmt"),
    ]


def commands(data, scratch):
    """Each command's arguments, made only if it is run."""
    luad, panel = data / "tcga/genome/TCGA-LUAD.tsv.gz", sorted((data / "tcga/panel").iterdir())
    tables = ["--clinical", data / "tcga/clinical.tsv"]
    tables += ["--network", data / "networks/STRING.v11.5.high_confidence.tsv.gz"]
    splits = data / "tcga/splits/panel.csv"
    return {
        "help": lambda: ["--help"],
        "demo": lambda: ["demo"],
        "train-once": lambda: ["train", luad, *tables, "--model", "surv-gcnn", "--splits", "0"],
        "train": lambda: ["train", luad, *tables, "--model", "surv-gcnn"],
        "compare-panel": lambda: [
            "compare",
            *panel,
            *tables,
            "--models",
            "paper",
            "--splits",
            splits,
        ],
        "compare-genome": lambda: ["compare", luad, *tables, "--models", "paper"],
        "dr-gcn": lambda: ["compare", *paper_sized_metastasis(scratch), "--models", "dr-gcn"],
    }


def measure(arguments):
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "oncograph", *arguments], stdout=subprocess.DEVNULL
    )
    while True:
        with suppress(psutil.TimeoutExpired):
            status = process.wait(0.2)
            break
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
    if status:
        sys.exit(f"The command failed: {arguments}")
    return time.perf_counter() - started, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        known = commands(options.data, Path(scratch))
        for name in options.names or known:
            out = [] if name == "help" else ["--out", Path(scratch) / name]
            seconds, peak = measure([*known[name](), *out])
            print(f"{name:16}{seconds:8.2f} s{peak / 1e9:7.2f} GB", flush=True)


if __name__ == "__main__":
    main()
