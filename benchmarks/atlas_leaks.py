"""How surely the atlas tells its own studies, and how well it forgets one. See docs/atlas.md.

python benchmarks/atlas_leaks.py DATA
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import read_independent, read_index

import oncograph as og
from oncograph.atlas.recognition import studies_holding
from oncograph.atlas.studies import open_atlas
from oncograph.cohort.genes import shipped_table
from oncograph.stats.concordance import harrell_c
from oncograph.vocabulary.cancers import cancer_code


def recognised(cohort, study, case, rows):
    """From expression and outcomes alone: without ids, and without a word on the cancer."""
    expression = cohort.X[cohort.genes].iloc[rows].reset_index(drop=True)
    found = studies_holding(open_atlas(), expression, cohort.outcome[rows], [], shipped_table())
    held = study in open_atlas().studies
    return {"case": case, "held": held, "told": study in found, "others": len({*found} - {study})}


def recognition(options):
    rng, tcga = np.random.default_rng(2027), options.data / "tcga"
    matrices = [
        path for kind in ("panel", "genome", "other") for path in sorted((tcga / kind).iterdir())
    ]

    def whole_and_half(cohort, study, kind):
        rows = rng.permutation(len(cohort.X))
        yield recognised(cohort, study, f"{kind}, whole", rows)
        yield recognised(cohort, study, f"{kind}, half", rows[::2])

    for name in read_index(options).index:
        yield from whole_and_half(read_independent(options, name, "none"), name, "published")
    for path in matrices:
        study = f"TCGA-{cancer_code(path.name)}"
        yield from whole_and_half(og.read_cohort(path, tcga / "clinical.tsv"), study, "TCGA")
        try:
            cohort = og.read_cohort(path, tcga / "clinical.tsv", endpoint="new-tumor-event")
        except og.InputError:  # the cancer has no such labels
            continue
        yield recognised(cohort, study, "TCGA, yes or no", np.arange(len(cohort.X)))


def forgetting(options):
    """The second cohort's C with its study left in, taken out after the fit, and never let in."""
    for pair in pd.read_csv(options.data / "independent/pairs.csv").itertuples():
        if pair.test in open_atlas().studies:
            first, second = (read_independent(options, n, "none") for n in (pair.train, pair.test))
            genes = pd.Index(first.genes).intersection(second.genes)
            X, y, new = first.X[genes], first.y, second.X[genes]
            model = og.Ensemble(cohort_name=first.name).fit(X, y)
            honest = og.Ensemble(cohort_name=first.name, leave_out=[pair.test]).fit(X, y)
            yield {
                "left in": harrell_c(
                    second.outcome, model.risks(model.assess(new).inputs).risk.to_numpy()
                ),
                "taken out": model.score(new, second.y),
                "never in": honest.score(new, second.y),
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # that the second cohorts were harmonised
    scores = pd.DataFrame(forgetting(options))
    gap = (scores["taken out"] - scores["never in"]).agg(["min", "max"])
    print(len(scores), "pairs", scores.mean().round(4), gap.round(4), sep="\n", flush=True)
    cases = pd.DataFrame(recognition(options)).assign(cohorts=1)
    print(cases.groupby("case", sort=False).sum())


if __name__ == "__main__":
    main()
