"""The script that a user of pandas and scikit-survival would write. It makes no report.

python benchmarks/peer_command.py check|train|predict EXPRESSION CLINICAL MODEL
"""

import pickle
import sys
from pathlib import Path

import pandas as pd


def main(verb, expression, clinical, saved):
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

        model = Coxnet().fit(X, Surv.from_arrays(table.OS, table["OS.time"]))
        Path(saved).write_bytes(pickle.dumps(model))
    elif verb == "predict":
        print(pickle.loads(Path(saved).read_bytes()).predict(X))


if __name__ == "__main__":
    main(*sys.argv[1:])
