"""The accuracy tables of docs/results.md.

    python benchmarks/accuracy.py DATA [TABLE...] [--fits FOLDER] [--peers [NAME...]] [--jobs N]

DATA is the folder of real cohorts that docs/results.md describes. Finished fits are kept in
FOLDER, so a run that is stopped carries on. The peers `deepsurv` and `geneicl` need
`pip install pycox geneicl`.
"""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from peers import PEERS
from sklearn.base import clone

import oncograph as og
from oncograph.evaluation.classification import Classification
from oncograph.models.catalogue import make_model
from oncograph.models.ensemble.borrowing import Lenders

MEASURES = ["c_index", "brier", "calibration_slope", "seconds"]
METASTASIS_CANCERS = ("BRCA", "LUAD", "LUSC", "PAAD", "SKCM", "STAD")


def read_index(options):
    return pd.read_csv(options.data / "independent/index.csv", index_col="cohort")


def read_independent(options, name, covariates):
    path = options.data / f"independent/{name}.tsv.gz"
    names = [] if covariates == "none" else covariates.split(",")
    return og.read_cohort(path, time="time", event="event", covariates=names)


def scores_of(options, cohort, models, splits):
    run = {"splits": splits, "checkpoint": options.fits, "jobs": options.jobs}
    return og.compare(cohort, models, **run).scores


def show(title, scores):
    by_cohort = scores.groupby(["model", "cohort"], sort=False)[MEASURES].mean()
    table = by_cohort.groupby("model", sort=False).mean()
    table["median_slope"] = scores.groupby("model").calibration_slope.median()
    table["cohorts"] = by_cohort.groupby("model").size()
    table["failed"] = (scores.error != "").groupby(scores.model).sum()
    print(title, table.round(4).to_string(), sep="\n", flush=True)
    print(by_cohort.c_index.unstack("model").round(3).to_string(), flush=True)


def with_shuffled_names(cohort):
    names = np.random.default_rng(0).permutation(cohort.genes)
    return replace(cohort, X=cohort.X.rename(columns=dict(zip(cohort.genes, names, strict=True))))


def independent(options):
    tables = []
    for name, row in read_index(options).iterrows():
        cohort = read_independent(options, name, row.covariates)
        splits = options.data / f"independent/splits/{name}.csv"
        models = {
            one: make_model(one, cancer=row.cancer) for one in ("ensemble", "atlas", "surv-gcnn")
        }
        models["ensemble, no atlas"] = og.Ensemble(atlas="none")
        for peer in options.peers:
            models[peer] = clone(PEERS[peer]).set_params(covariates=cohort.covariates)
        shuffled = {"ensemble, names shuffled": og.Ensemble(cancer=row.cancer)}
        scores = scores_of(options, with_shuffled_names(cohort), shuffled, splits)
        tables += [scores_of(options, cohort, models, splits), scores[scores.model.isin(shuffled)]]
    show("Independent cohorts", pd.concat(tables, ignore_index=True))


def borrowing(options):
    """With the package's atlas off, each cohort borrows the others of its cancer."""
    index, folder, tables = read_index(options), options.data / "independent", []
    for _, group in index[index.cancer.duplicated(keep=False)].groupby("cancer"):
        lenders = Lenders([folder / f"{name}.tsv.gz" for name in group.index], [])
        for name, row in group.iterrows():
            cohort = read_independent(options, name, row.covariates)
            borrowed = lenders.lend_to(cohort)
            models = {
                "alone": og.Ensemble(atlas="none"),
                "borrowing": og.Ensemble(atlas="none", borrowed=borrowed),
            }
            tables.append(scores_of(options, cohort, models, folder / f"splits/{name}.csv"))
    show("Borrowing", pd.concat(tables, ignore_index=True))


def pairs(options):
    """Genes alone, trained on one cohort and scored on another, with both out of the atlas."""
    table, cancers = pd.read_csv(options.data / "independent/pairs.csv"), read_index(options).cancer
    for row in table.itertuples():
        first, second = (read_independent(options, name, "none") for name in (row.train, row.test))
        genes = pd.Index(first.genes).intersection(second.genes)
        models = {
            name: make_model(name, cancer=cancers[row.train]) for name in ("ensemble", "atlas")
        }
        for name, model in (models | {"no atlas": og.Ensemble(atlas="none")}).items():
            model.keep_out([first, second]).fit(first.X[genes], first.y)
            with warnings.catch_warnings(action="ignore"):  # that they were harmonised
                table.loc[row.Index, name] = model.score(second.X[genes], second.y)
    print("Pairs", table.round(3).to_string(), table.mean(numeric_only=True).round(4), sep="\n")


def tcga(options, kind):
    folder, tables = options.data / "tcga", []
    models = {"ensemble": og.Ensemble(), "ensemble, no atlas": og.Ensemble(atlas="none")}
    if kind == "panel":
        network = og.read_network(options.data / "networks/STRING.v11.5.high_confidence.tsv.gz")
        models["surv-gcnn"] = og.SurvGCNN(network=network)
    models |= {name: PEERS[name] for name in options.peers}
    for path in sorted((folder / kind).iterdir()):
        cohort = og.read_cohort(path, folder / "clinical.tsv")
        tables.append(scores_of(options, cohort, models, folder / f"splits/{kind}.csv"))
    show(f"TCGA, {kind}", pd.concat(tables, ignore_index=True))


def metastasis(options):
    folder = options.data / "tcga"
    paths = [folder / f"panel/TCGA-{code}.tsv.gz" for code in METASTASIS_CANCERS]
    cohort = og.read_cohort(paths, folder / "clinical.tsv", endpoint="new-tumor-event")
    network = og.read_network(options.data / "networks/HumanNet-FN.v2.tsv.gz")
    links = og.read_gene_disease(options.data / "disease/disgenet_v7.six_cancers.tsv.gz")
    models = {
        "ensemble": og.EnsembleClassifier(),
        "ensemble, no atlas": og.EnsembleClassifier(atlas="none"),
        "dr-gcn": og.DRGCN(network=network),
        "dr-gcn, DisGeNET": og.DRGCN(network=network, gene_disease=links),
    }
    result = og.compare(cohort, models, checkpoint=options.fits, jobs=options.jobs)
    print("Metastasis", Classification(result).summary().round(4).to_string(), sep="\n")


TABLES = {
    "independent": independent,
    "pairs": pairs,
    "borrowing": borrowing,
    "panel": lambda options: tcga(options, "panel"),
    "genome": lambda options: tcga(options, "genome"),
    "metastasis": metastasis,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--fits", type=Path)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=["coxnet"])
    options = parser.parse_args()
    for name in options.tables or TABLES:
        TABLES[name](options)


if __name__ == "__main__":
    main()
