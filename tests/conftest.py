import os
from pathlib import Path

import numpy as np
import pytest

import oncograph as og
from oncograph.cli import main
from oncograph.cohort.simulation import simulate

REAL_DATA = Path(os.environ.get("ONCOGRAPH_DATA", Path(__file__).parents[2] / "shared" / "data"))


pytest_plugins = ["mirror"]


@pytest.fixture(scope="session")
def real():
    if not (REAL_DATA / "tcga").is_dir():
        pytest.skip("the real cohorts are absent; ONCOGRAPH_DATA names their folder")
    return REAL_DATA


@pytest.fixture(scope="session")
def simulation():
    return simulate(patients=200, genes=240, seed=1, effect=1.5)


@pytest.fixture(scope="session")
def files(simulation, tmp_path_factory):
    return simulation.write(tmp_path_factory.mktemp("simulated"))


@pytest.fixture(scope="session")
def cohort(files):
    return og.read_cohort(files["expression"], files["clinical"])


@pytest.fixture(scope="session")
def network(files):
    return og.read_network(files["network"])


@pytest.fixture(scope="session")
def data(files):
    """The arguments that name the simulated cohort."""
    return [files["expression"], "--clinical", files["clinical"], "--network", files["network"]]


@pytest.fixture(scope="session")
def trained(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    assert (
        main(
            ["train", *map(str, data), "--model", "surv-gcnn", "--jobs", "1", "--out", str(folder)]
        )
        == 0
    )
    return folder


@pytest.fixture
def run(capsys):
    """Run a command that must succeed, and return what it printed."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return printed.out

    return run


@pytest.fixture
def refuse(capsys):
    """Run a command that must end with status 2, and return its one-paragraph message."""

    def refuse(*arguments):
        assert main(list(map(str, arguments))) == 2
        message = capsys.readouterr().err.partition("Error: ")[2].strip()
        assert message
        assert "\n" not in message
        return message

    return refuse


@pytest.fixture(scope="session")
def pooled_files(tmp_path_factory):
    """Three cohorts on three scales, with different shares of positives and planted genes."""
    folder, rng = tmp_path_factory.mktemp("pooled"), np.random.default_rng(0)
    simulation = simulate(patients=450, genes=200, seed=3, effect=0)
    logs, clinical = simulation.expression, simulation.clinical[["patient", "age", "sex"]]
    signal = logs[:25].mean() - logs[25:50].mean()
    odds = 1.3 * (signal - signal.mean()) + 0.04 * (clinical.age.to_numpy() - 63)
    odds += np.repeat([-1.2, 0, 1], 150)
    clinical.assign(spread=np.where(odds + rng.logistic(size=450) > 0, "yes", "no")).to_csv(
        folder / "clinical.csv", index=False
    )
    scales = {"BRCA": logs, "LUAD": 2**logs, "SKCM": logs.sub(logs.mean(axis=1), axis=0)}
    for number, (code, values) in enumerate(scales.items()):
        values.iloc[:, 150 * number : 150 * (number + 1)].to_csv(folder / f"sim-{code}.csv")
    simulation.network.to_csv(folder / "network.csv", index=False)
    sets = ["\t".join([code, "na", *logs.index[n:150:2]]) for n, code in enumerate(scales)]
    (folder / "links.gmt").write_text("\n".join(sets))
    return folder


@pytest.fixture(scope="session")
def pooled_data(pooled_files):
    return [
        *sorted(pooled_files.glob("sim-*")),
        *("--clinical", pooled_files / "clinical.csv", "--label", "spread"),
        *("--network", pooled_files / "network.csv", "--gene-disease", pooled_files / "links.gmt"),
    ]
