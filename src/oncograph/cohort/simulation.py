"""A simulated cohort with planted gene modules, for the demo and for tests."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

_MODULE_SIZE = 25
# Log hazard ratios for one SD of each module's activity. The other modules have no effect.
_EFFECTS = (0.6, -0.5, 0.35)


@dataclass(frozen=True)
class Simulation:
    """Tables in the layouts that users bring. `planted` lists the genes that drive survival."""

    expression: pd.DataFrame
    clinical: pd.DataFrame
    network: pd.DataFrame
    planted: pd.DataFrame

    def write(self, folder: Path) -> dict[str, Path]:
        folder.mkdir(parents=True, exist_ok=True)
        paths = {}
        for name, table in vars(self).items():
            paths[name] = folder / ("simulated.tsv" if name == "expression" else f"{name}.tsv")
            table.to_csv(paths[name], sep="\t", index=name == "expression")
        return paths


def simulate(
    patients: int = 400, genes: int = 2000, seed: int = 0, effect: float = 1
) -> Simulation:
    """Log expression in co-expressed modules, and survival driven by three of them, age and stage.

    `effect` scales the modules' effects; at 0 the genes carry nothing.
    """
    rng = np.random.default_rng(seed)
    names = np.array([f"SIM{number:05d}" for number in range(genes)])
    ids = [f"simulated-{number:05d}" for number in range(patients)]
    modules = max(genes // (4 * _MODULE_SIZE), len(_EFFECTS))
    module = np.arange(modules * _MODULE_SIZE) // _MODULE_SIZE
    activity = rng.standard_normal((modules, patients), np.float32)
    values = rng.standard_normal((genes, patients), np.float32)
    values[: len(module)] = 0.6 * values[: len(module)] + 0.8 * activity[module]
    values = np.maximum(values + rng.uniform(3, 9, (genes, 1)).astype(np.float32), 0)

    age, stage = rng.normal(63, 10, patients).round(), rng.integers(0, 4, patients)
    effects = effect * np.array(_EFFECTS)
    risk = 0.03 * (age - 63) + 0.4 * (stage - 1.5) + effects @ activity[: len(effects)]
    death, censoring = rng.exponential(2200 * np.exp(-risk)), rng.uniform(200, 3600, patients)
    clinical = {
        "patient": ids,
        "age": age.astype(int),
        "sex": rng.choice(["female", "male"], patients),
        "stage": np.array(["Stage I", "Stage II", "Stage III", "Stage IV"])[stage],
        "OS_status": (death <= censoring).astype(int),
        "OS_days": np.ceil(np.minimum(death, censoring)).astype(int),
    }

    members = np.repeat(np.arange(len(module)), 3)
    partners = module[members] * _MODULE_SIZE + rng.integers(0, _MODULE_SIZE, len(members))
    edges = np.hstack([[members, partners], rng.integers(0, genes, (2, genes))])
    driving = module[module < len(effects)]
    return Simulation(
        pd.DataFrame(values.round(2), pd.Index(names, name="gene"), ids),
        pd.DataFrame(clinical),
        pd.DataFrame({"source": names[edges[0]], "target": names[edges[1]]}),
        pd.DataFrame(
            {"gene": names[: len(driving)], "module": driving + 1, "effect": effects[driving]}
        ),
    )
