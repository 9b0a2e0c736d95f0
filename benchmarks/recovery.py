"""Whether `explain` finds planted genes, and how often it finds any where there are none.

    python benchmarks/recovery.py DATA [--model NAME] [--planted N] [--null N]

DATA is the folder of real cohorts that docs/results.md describes.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import oncograph as og
from oncograph.models.catalogue import make_model

COHORTS = ("panel/TCGA-LUAD", "panel/TCGA-KIRC", "other/TCGA-BRCA.5000_genes", "genome/TCGA-LUSC")
SIZE = 25


def plant(cohort, sign, rng):
    """A hidden factor drives survival, and makes up 64% of the variance of 25 random genes."""
    X, values = cohort.X.copy(), cohort.X[cohort.genes]
    centred = cohort.units[cohort.name] == "z-scores"  # otherwise the gene filter would drop some
    usable = values.columns[(values.std() > 0.6) & ((values.mean() > 2) | centred)]
    genes, driver = list(rng.choice(usable, SIZE, replace=False)), rng.normal(size=len(X))
    mean, sd = values[genes].mean(), values[genes].std()
    X[genes] = mean + 0.6 * (values[genes] - mean) + 0.8 * np.outer(driver, sd)
    death, censoring = rng.exponential(np.exp(-0.8 * sign * driver)), rng.exponential(size=len(X))
    return X, og.survival_outcome(np.minimum(death, censoring), death < censoring), set(genes)


def recovery(cohort, model, seed):
    sign = (-1) ** seed
    X, y, genes = plant(cohort, sign, np.random.default_rng([2027, seed]))
    result = og.explain_model(model.fit(X, y), X, permutations=0)
    top = result.genes[:50]
    modules = result.modules.query("heat == 'importance'").groupby("module").gene.agg(set)
    return {
        "in top 50": (top.gene.isin(genes) & (np.sign(top.importance) == sign)).sum(),
        "jaccard": max(len(module & genes) / len(module | genes) for module in modules),
    }


def false_alarms(cohort, model, seed):
    y = np.random.default_rng([2027, seed]).permutation(cohort.y)
    result = og.explain_model(model.fit(cohort.X, y), cohort.X, y, permutations=19, seed=seed)
    return {
        "any gene": (result.genes.p <= 0.05).any(),
        "any module": (result.module_summary.p <= 0.05).any(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="ensemble")
    parser.add_argument("--planted", type=int, default=4, help="runs for each cohort")
    parser.add_argument("--null", type=int, default=50, help="runs for each panel cohort")
    options = parser.parse_args()
    model, tcga = make_model(options.model), options.data / "tcga"
    for name in COHORTS:
        cohort = og.read_cohort(tcga / f"{name}.tsv.gz", tcga / "clinical.tsv")
        runs = pd.DataFrame(recovery(cohort, model, seed) for seed in range(options.planted))
        print(name, runs.round(2).to_dict("list"), flush=True)
        if name.startswith("panel"):
            runs = pd.DataFrame(false_alarms(cohort, model, seed) for seed in range(options.null))
            print(name, f"of {len(runs)} permuted runs:", runs.sum().to_dict(), flush=True)


if __name__ == "__main__":
    main()
