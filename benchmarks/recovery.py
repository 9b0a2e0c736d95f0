"""Whether `explain` finds what is there, and how often it finds anything where nothing is.

    python benchmarks/recovery.py DATA STUDY [--model NAME] [--runs N] [--cohorts A,B]

DATA is the folder of real cohorts that docs/results.md describes. The studies are:

    planted      survival follows a new hidden factor in 25 random genes
    natural      survival follows 25 genes that are co-expressed in the real data
    null         outcomes are permuted
    markers      markers are random genes
    lone         the share of genes without neighbours among the most important
    replication  whether what is significant in one independent cohort holds in another
"""

import argparse
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import joblib
import numpy as np
import pandas as pd

import oncograph as og
from oncograph.explain.naming import Annotation
from oncograph.explain.stability import Refits
from oncograph.graph.nearest import nearest_and_graph
from oncograph.graph.operators import degrees
from oncograph.models.catalogue import make_model

COHORTS = "panel/TCGA-LUAD,other/TCGA-BRCA.5000_genes,genome/TCGA-LUAD"
SIZE, EFFECT, LEVEL = 25, 0.8, 0.05


def remembering(function):
    """It runs again only for other arguments than the last."""
    last = {}

    def remembered(*arguments):
        key = joblib.hash(arguments)
        if last.get("key") != key:
            last.update(key=key, result=function(*arguments))
        return last["result"]

    return remembered


# The first two do not change with the outcome, and the rest have no part in what is measured.
SHORT_CUTS = {
    "heats.nearest_and_graph": remembering(nearest_and_graph),
    "naming.Annotation.of": remembering(Annotation.of),
    "heats.hot_modules": lambda *_: ([], pd.DataFrame()),
    "stability.Refits.of": lambda patients, own, seed: Refits.none(len(own)),
    "explanation.with_ratios": lambda table, *_: table,
}


def explain_quickly(model, X, y, **options):
    with ExitStack() as patches:
        for name, replacement in SHORT_CUTS.items():
            patches.enter_context(mock.patch(f"oncograph.explain.{name}", replacement))
        return og.explain_model(model, X, y, jobs=1, **options)


def usable_genes(cohort):
    """Those that pass the gene filter with room to spare."""
    values = cohort.X[cohort.genes]
    centred = cohort.units[cohort.name] == "z-scores"
    return values.columns[(values.std() > 0.6) & ((values.mean() > 2) | centred)]


def plant(cohort, rng):
    """A hidden factor makes up 64% of the variance of 25 random genes."""
    X, genes = cohort.X.copy(), list(rng.choice(usable_genes(cohort), SIZE, replace=False))
    driver, mean, sd = rng.normal(size=len(X)), X[genes].mean(), X[genes].std()
    X[genes] = mean + 0.6 * (X[genes] - mean) + 0.8 * np.outer(driver, sd)
    return X, genes, driver


def pick(cohort, rng):
    """A random gene and the 24 most like it, if all correlate with it above 0.5."""
    values = cohort.X[usable_genes(cohort)]
    if cohort.units[cohort.name] == "z-scores":  # these have outliers in the thousands
        values = values.rank()
    standard = (values - values.mean()) / values.std()
    for seed in rng.permutation(standard.columns):
        nearest = (standard[seed] @ standard / len(standard)).nlargest(SIZE)
        if nearest.min() > 0.5:
            driver = standard[nearest.index].mean(axis=1)
            return cohort.X, list(nearest.index), (driver / driver.std()).to_numpy()
    raise ValueError("No genes are co-expressed.")


def recovery(cohort, model, seed, choose):
    rng, sign = np.random.default_rng([2027, seed]), (-1) ** seed
    X, genes, driver = choose(cohort, rng)
    death, censoring = (
        rng.exponential(np.exp(-EFFECT * sign * driver)),
        rng.exponential(size=len(X)),
    )
    y = og.survival_outcome(np.minimum(death, censoring), death < censoring)
    result = explain_quickly(model.fit(X, y), X, y, permutations=99)
    summary = result.module_summary.set_index("module")
    right = summary[(summary.p <= LEVEL) & (np.sign(summary.z) == sign)]
    modules = result.modules.groupby("module").gene.agg(set)[right.index]
    best = max(modules, key=lambda module: len(module & set(genes)), default=set())
    top = result.genes[:50]
    return {
        "in module": len(best & set(genes)),
        "size": len(best),
        "jaccard": len(best & set(genes)) / len(best | set(genes)),
        "in top 50": (top.gene.isin(genes) & (np.sign(top.importance) == sign)).sum(),
    }


def permuted(cohort, model, seed):
    y = np.random.default_rng([2027, seed]).permutation(cohort.y)
    return model.fit(cohort.X, y), cohort.X, y


def false_alarms(cohort, model, seed):
    result = explain_quickly(*permuted(cohort, model, seed), permutations=99, seed=seed)
    tables = {"programme": result.programmes, "module": result.module_summary, "gene": result.genes}
    return {
        f"{name} {column}": int((table[column] <= LEVEL).any())
        for name, table in tables.items()
        for column in table.filter(regex="^p$|^p_")
    }


def random_markers(cohort, model, seed):
    """The share of 100 random lists with p at or under the level, over all selections."""
    rng, fitted = np.random.default_rng([2027, seed]), model.fit(cohort.X, cohort.y)
    lists = {str(n): list(rng.choice(fitted.used_genes, 50, replace=False)) for n in range(100)}
    table = og.explain_model(fitted, cohort.X, markers=lists, seed=seed, jobs=1).markers
    table = table[table.selection.str.contains("module")]
    return (table[["overlap_p", "share_p"]] <= LEVEL).mean().to_dict()


def lone_genes(cohort, model, seed):
    fitted, X, _ = permuted(cohort, model, seed)
    result = explain_quickly(fitted, X, None)
    lone = degrees(result.graph) == 0
    return {"of all": lone.mean(), "of top 50": lone[result.genes.index[:50]].mean()}


def findings(result):
    """The genes and the z of each programme and module that is significant by itself."""
    programmes = result.programmes[result.programmes.p <= LEVEL]
    for row in programmes.itertuples():
        yield "programme", result.programme_genes[row.programme], row.z
    modules = result.modules.groupby("module").gene.agg(list)
    for row in result.module_summary[result.module_summary.p_alone <= LEVEL].itertuples():
        yield "module", modules[row.module], row.z_alone


def replication(folder, model):
    """A finding holds if its genes, as one set, have the same sign and |z| > 1.96 elsewhere."""
    index, rows = pd.read_csv(folder / "index.csv"), []
    for cancer in ("breast", "lung", "glioma"):
        fits, found = {}, []
        for name in index.cohort[index.cohort.str.startswith(cancer)]:
            files = folder / f"{name}.tsv.gz", folder / f"{name}.clinical.tsv"
            cohort = og.read_cohort(*files, time="time", event="event", covariates=[])
            fits[name] = make_model(model).fit(cohort.X, cohort.y), cohort.X, cohort.y
            found += [(name, *one) for one in findings(explain_quickly(*fits[name]))]
        for name, fit in fits.items():
            sets = {str(n): one[2] for n, one in enumerate(found) if one[0] != name}
            if not sets:
                continue
            for row in explain_quickly(
                *fit, gene_sets=sets, permutations=0
            ).programmes.itertuples():
                source, kind, _, z = found[int(row.programme)]
                rows.append((cancer, kind, source, row.programme, row.z * np.sign(z)))
    table = pd.DataFrame(rows, columns=["cancer", "kind", "source", "finding", "z"])
    return table.groupby(["cancer", "kind"]).agg(
        sources=("source", "nunique"),
        findings=("finding", "nunique"),
        tests=("z", "size"),
        same_sign=("z", lambda z: (z > 0).mean()),
        holds=("z", lambda z: (z > 1.96).mean()),
        reversed=("z", lambda z: (z < -1.96).mean()),
    )


STUDIES = {
    "planted": lambda *run: recovery(*run, plant),
    "natural": lambda *run: recovery(*run, pick),
    "null": false_alarms,
    "markers": random_markers,
    "lone": lone_genes,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("study", choices=[*STUDIES, "replication"])
    parser.add_argument("--model", default="ensemble")
    parser.add_argument("--runs", type=int, default=10, help="for each cohort")
    parser.add_argument("--cohorts", default=COHORTS, help="under DATA/tcga")
    options = parser.parse_args()
    if options.study == "replication":
        print(replication(options.data / "independent", options.model).round(2))
        return
    model, tcga = make_model(options.model), options.data / "tcga"
    for name in options.cohorts.split(","):
        cohort = og.read_cohort(tcga / f"{name}.tsv.gz", tcga / "clinical.tsv")
        study = STUDIES[options.study]
        runs = pd.DataFrame(study(cohort, model, seed) for seed in range(options.runs))
        print(name, "means:", runs.mean().round(3).to_dict(), flush=True)
        if "size" in runs:
            print(runs.round(2).to_dict("list"), flush=True)


if __name__ == "__main__":
    main()
