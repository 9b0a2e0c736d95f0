"""The script that a user of pandas and scikit-survival would write. It makes no report.

python benchmarks/peer_command.py check|train|predict EXPRESSION CLINICAL MODEL [FOLDS REPEATS]

With folds, `train` first cross-validates Coxnet and a Cox model of age, as `oncograph train` does.
"""

import pickle
import sys
from pathlib import Path

import pandas as pd


def cross_validate(X, y, folds, repeats):
    from peers import Coxnet
    from sklearn.model_selection import RepeatedStratifiedKFold
    from sksurv.linear_model import CoxPHSurvivalAnalysis
    from sksurv.metrics import concordance_index_censored

    splits = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=0)
    age = X[["age"]].fillna(X.age.mean())
    for train, test in splits.split(X, y["event"]):
        for model, table in ((Coxnet(), X), (CoxPHSurvivalAnalysis(), age)):
            risk = model.fit(table.iloc[train], y[train]).predict(table.iloc[test])
            print(concordance_index_censored(y["event"][test], y["time"][test], risk)[0])


def main(verb, expression, clinical, saved, folds=0, repeats=1):
    genes = pd.read_csv(expression, sep="\t", index_col=0).T
    genes.index = genes.index.str.replace(r"^(TCGA-.{7}).*", r"\1", regex=True)
    table = pd.read_csv(clinical, sep="\t", index_col=0)
    table = table.rename(columns={"OS_status": "OS", "OS_days": "OS.time"})
    table = table.dropna(subset=["OS", "OS.time"])
    X = genes[~genes.index.duplicated()].astype("float32").join(table.age, how="inner")
    table = table.loc[X.index]
    if verb == "train":
        from peers import Coxnet
        from sksurv.util import Surv

        y = Surv.from_arrays(table.OS, table["OS.time"])
        if int(folds):
            cross_validate(X, y, int(folds), int(repeats))
        Path(saved).write_bytes(pickle.dumps(Coxnet().fit(X, y)))
    elif verb == "predict":
        print(pickle.loads(Path(saved).read_bytes()).predict(X))


if __name__ == "__main__":
    main(*sys.argv[1:])
