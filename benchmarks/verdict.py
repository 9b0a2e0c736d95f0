"""How often the verdict is right, on real genes.

    python benchmarks/verdict.py DATA power|level|coverage [DRAWS]

`power` counts the independent cohorts in which the genes are found to add to the covariates.
`level` draws outcomes from the covariates alone, and counts false findings. `coverage` draws
outcomes from a known model, and counts the intervals that hold the true gain.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import oncograph as og
from oncograph.cohort.cohort import outcome_of
from oncograph.evaluation.comparison import Runner
from oncograph.evaluation.held_out import cross_validate
from oncograph.evaluation.splits import repeated_folds
from oncograph.evaluation.training import usual_repeats
from oncograph.evaluation.verdict import LEVEL, gene_information
from oncograph.stats.concordance import harrell_c
from oncograph.stats.information import information_test
from oncograph.stats.score_test import ScoreTest

LEVEL_COHORTS = ("lung_GSE50081", "breast_NKI", "pancreas_PCSI", "ovarian_GSE51088")
TRAINING_PATIENTS = 120


def independent(data, name):
    covariates = pd.read_csv(data / "independent/index.csv", index_col=0).covariates[name]
    asked = [] if covariates == "none" else covariates.split(",")
    return og.read_cohort(data / f"independent/{name}.tsv.gz", covariates=asked)


def draw_survival(log_hazard, rng):
    time = rng.exponential(np.exp(log_hazard.mean() - log_hazard))
    censoring = rng.exponential(1.2, len(time))
    return og.survival_outcome(np.minimum(time, censoring), time < censoring)


def power(data, draws):
    index = pd.read_csv(data / "independent/index.csv", index_col=0)
    found = {}
    for name in index.index[index.covariates != "none"]:
        cohort = independent(data, name)
        model = og.Ensemble(cohort_name=name, cancer=index.cancer[name]).fit(cohort.X, cohort.y)
        found[name] = gene_information(cohort, model)
        print(f"{name:30} p = {found[name]:.4f}, left out: {model.studies_left_out}", flush=True)
    print(f"The genes add in {sum(p <= LEVEL for p in found.values())} of {len(found)}.")


def level(data, draws):
    """Stage or grade acts in a line, or in one step at its top; a third of the draws are labels."""
    rng, rows = np.random.default_rng(0), []
    for name in LEVEL_COHORTS:
        cohort = independent(data, name)
        model = og.Ensemble(cohort_name=name).fit(cohort.X, cohort.y)
        inputs, weights = model.held_out_inputs(cohort.X), model.preprocessor_.reliability
        prior = model.prior_score(inputs)
        age, stage = inputs.covariates.T[:2]
        line, top = 0.5 * stage / stage.std(), 1.2 * (stage == stage.max())
        for draw in range(draws // len(LEVEL_COHORTS)):
            kind = ("linear", "step", "yes/no")[draw % 3]
            log_hazard = 0.03 * age + (line if kind == "linear" else top)
            y = draw_survival(log_hazard, rng)
            if kind == "yes/no":
                y = (log_hazard - log_hazard.mean() + rng.logistic(size=len(y)) > 0.5).astype(int)
            outcome = outcome_of(cohort.X, y, None)
            test = ScoreTest.beside(inputs.covariates, outcome, binary=kind == "yes/no")
            rows.append((name, kind, information_test(test, inputs.genes, weights, prior) <= LEVEL))
    table = pd.DataFrame(rows, columns=["cohort", "kind", "found"])
    print(table.pivot_table("found", "cohort", "kind", margins=True), f"\n{len(table)} draws")


def coverage(data, draws):
    """The truth is the final model's gain on the other patients, each with ten new outcomes."""
    (matrix,) = (data / "tcga/panel").glob("TCGA-BRCA.*")
    whole = og.read_cohort(matrix, data / "tcga/clinical.tsv", covariates=["age", "stage"])
    model = og.Ensemble(cancer="BRCA").fit(whole.X, whole.y)
    inputs, rng, rows = model.held_out_inputs(whole.X), np.random.default_rng(0), []
    known = model.prior_score(inputs)
    for draw in range(draws):
        effect, covariates = (0, 0.3, 0.7)[draw % 3], (["age", "stage"], [])[draw // 3 % 2]
        unknown = inputs.genes @ rng.normal(size=inputs.genes.shape[1])
        genes = known / known.std() + unknown / unknown.std()
        log_hazard = effect * genes / genes.std()
        if covariates:
            log_hazard += inputs.covariates @ [0.025, 0.5]
        own, others = np.split(rng.permutation(len(whole.X)), [TRAINING_PATIENTS])
        y = draw_survival(log_hazard[own], rng)
        cohort = replace(whole, X=whole.X.iloc[own], y=y, covariates=covariates)
        fresh = model.settled().set_params(covariates=covariates)
        splits = repeated_folds(cohort, 5, usual_repeats(cohort), draw)
        gain = cross_validate(cohort, "ensemble", fresh, splits, Runner(jobs=1)).gain("ensemble")

        fresh.fit(cohort.X, y)
        test, again = whole.X.iloc[others], np.tile(np.arange(len(others)), 10)
        outcome = outcome_of(test, draw_survival(log_hazard[others][again], rng), None)
        with_genes, without = (
            harrell_c(outcome, np.array(one.risks(one.held_out_inputs(test)).risk)[again])
            if one
            else 0.5
            for one in (fresh, fresh.baseline_)
        )
        low, high = gain.interval
        rows.append((effect, bool(covariates), low <= with_genes - without <= high))
    table = pd.DataFrame(rows, columns=["effect", "covariates", "covered"])
    print(table.pivot_table("covered", "effect", "covariates", margins=True), f"\n{draws} draws")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("what", choices=["power", "level", "coverage"])
    parser.add_argument("draws", type=int, nargs="?", default=1000)
    options = parser.parse_args()
    globals()[options.what](options.data, options.draws)
