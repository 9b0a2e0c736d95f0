"""How well a 20-gene signature holds in another cohort of the same cancer.

    python benchmarks/signatures.py DATA

For each pair of `independent/pairs.csv`, models are trained on the first cohort's genes that the
second has too, without covariates and with both cohorts out of the atlas, and score the second.
"""

import argparse
from pathlib import Path

import pandas as pd

import oncograph as og
from oncograph.stats.concordance import harrell_c

MODELS = {
    "ensemble": og.Ensemble,
    "signature": og.Signature,
    "signature, no atlas": lambda **parameters: og.Signature(atlas="none", **parameters),
    "lasso": og.LassoCox,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "independent"
    pairs = pd.read_csv(folder / "pairs.csv")
    cancers = pd.read_csv(folder / "index.csv", index_col="cohort").cancer
    cohorts = {
        name: og.read_cohort(folder / f"{name}.tsv.gz", time="time", event="event", covariates=[])
        for name in {*pairs.train, *pairs.test}
    }
    for row, pair in pairs.iterrows():
        train, test = cohorts[pair.train], cohorts[pair.test]
        shared = train.X.columns.intersection(test.genes)
        for name, make in MODELS.items():
            model = make(cancer=cancers[pair.train], cohort_name=pair.train).keep_out([test])
            model.fit(train.X[shared], train.y)
            assert not model.atlas_ or not {pair.train, pair.test} & set(model.atlas_.studies)
            pairs.loc[row, name] = harrell_c(
                test.outcome, model.assess(test.X).table.risk.to_numpy()
            )
    scores = pairs.set_index(["train", "test"])
    print(scores.round(3).to_string(), scores.mean().round(4).to_string(), sep="\n\n")
    gain = scores.signature - scores.lasso_c_index
    print(
        f"\nThe signature gains {gain.mean():.3f} (SE {gain.sem():.3f}) on scikit-survival's "
        f"lasso, and wins in {(gain > 0).sum()} of {len(gain)} pairs."
    )


if __name__ == "__main__":
    main()
