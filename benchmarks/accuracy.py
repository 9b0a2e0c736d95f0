"""The accuracy and ablation tables of docs/results.md.

    pip install pycox geneicl
    python benchmarks/accuracy.py DATA [--fits FOLDER] [--peers [NAME...]]

DATA is the folder of real cohorts that docs/results.md describes. Finished fits are kept in
FOLDER, so a run that is stopped carries on.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from peers import PEERS

import oncograph as og
from oncograph.models.ensemble.borrowing import Lenders
from oncograph.stats.concordance import harrell_c


def our_models(borrowed, network):
    return {
        "ensemble, borrowing": og.Ensemble(borrowed=borrowed),
        "ensemble": og.Ensemble(),
        "- clinical prior": og.Ensemble(clinical_prior=False),
        "- stage guidance": og.Ensemble(stage_guidance=False),
        "- early weight": og.Ensemble(early_weight=0),
        "- screening": og.Ensemble(screening=False),
        "surv-gcnn": og.SurvGCNN(network=network),
    }


def with_graph_member(cohort, predictions):
    """The scores that the ensemble would get with Surv_GCNN averaged in."""
    risks = predictions.pivot(index=["split", "patient"], columns="model", values="risk")
    averaged = risks[["ensemble", "surv-gcnn"]].mean(axis=1)
    for _, risk in averaged.groupby("split"):
        rows = cohort.X.index.get_indexer(risk.index.get_level_values("patient"))
        yield {"model": "+ surv-gcnn", "c_index": harrell_c(cohort.outcome[rows], risk.to_numpy())}


def with_permuted_genes(cohort):
    X = cohort.X.copy()
    genes = X[cohort.genes].to_numpy()[np.random.default_rng(0).permutation(len(X))]
    X = pd.concat([pd.DataFrame(genes, X.index, cohort.genes), X[cohort.covariates]], axis=1)
    return og.Cohort(**vars(cohort) | {"X": X})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fits", type=Path)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    options = parser.parse_args()
    tcga = options.data / "tcga"
    network = og.read_network(options.data / "networks/STRING.v11.5.high_confidence.tsv.gz")
    lenders = Lenders([tcga / "panel"], [tcga / "clinical.tsv"])
    for kind in ("panel", "genome"):
        protocol, tables = {"splits": tcga / f"splits/{kind}.csv", "checkpoint": options.fits}, []
        for path in sorted((tcga / kind).iterdir()):
            cohort = og.read_cohort(path, tcga / "clinical.tsv")
            models = our_models(lenders.lend_to(cohort), network) | (
                {name: PEERS[name] for name in options.peers}
            )
            result = og.compare(cohort, models, **protocol)
            result.require_every_fit()
            null = og.compare(with_permuted_genes(cohort), ["ensemble"], **protocol).scores
            tables += [
                result.scores,
                pd.DataFrame(with_graph_member(cohort, result.predictions)),
                null[null.model == "ensemble"].assign(model="ensemble, genes permuted"),
            ]
        means = pd.concat(tables).groupby("model", sort=False)
        columns = ["c_index", "brier", "calibration_slope", "seconds"]
        print(kind, means[columns].mean().round(4).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
