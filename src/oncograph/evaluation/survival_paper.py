"""The settings and findings of the Surv_GCNN paper, and how ours compare."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.evaluation.significance import ALL_COHORTS, LEVEL
from oncograph.models.catalogue import paper_models
from oncograph.vocabulary.cancers import cancer_code

# A cohort needs more than these.
LEAST_PATIENTS, LEAST_EVENTS = 250, 80
MAIN_SPLITS, CONTROL_SPLITS = 10, 25
# The paper gives no number of epochs; this is the one of its authors' earlier model.
EPOCHS = 20


@dataclass(frozen=True)
class Column:
    """One cancer's column of Table 1. `keep` is its "dropout", which is a keep-probability."""

    patients: int | None
    events: int | None
    batch_size: int
    l2: float
    keep: float
    hidden: int
    clinical: str

    @property
    def covariates(self) -> list[str]:
        return self.clinical.replace("TNM", "stage t_stage n_stage m_stage").split()


TABLE_1 = {
    "BLCA": Column(408, 180, 165, 0.005, 0.75, 512, "age weight smoking family_history TNM"),
    "BRCA": Column(1080, 152, 216, 0.005, 0.75, 256, "age TNM"),
    "COAD": Column(451, 99, 181, 0.01, 0.75, 365, "age weight TNM"),
    "HNSC": Column(498, 217, 100, 0.01, 0.9, 365, "age smoking TNM"),
    "KIRC": Column(532, 173, 213, 0.005, 0.75, 512, "age TNM"),
    "LGG": Column(506, 125, 203, 0.005, 0.75, 512, "age family_history"),
    "LIHC": Column(365, 130, 100, 0.005, 0.95, 365, "age weight smoking TNM"),
    "LUAD": Column(511, 185, 205, 0.001, 0.9, 256, "age smoking TNM"),
    "LUSC": Column(494, 212, 100, 0.01, 0.9, 365, "age smoking TNM"),
    "OV": Column(372, 229, 149, 0.01, 0.9, 256, "age stage"),
    "SARC": Column(259, 98, 104, 0.005, 0.9, 256, "age"),
    "STAD": Column(350, 141, 140, 0.01, 0.85, 512, "age TNM"),
    "UCEC": Column(545, 92, 436, 0.005, 0.9, 256, "age stage weight"),
}
# For a cancer that is not in the paper: the median of each row.
_TYPICAL = Column(None, None, 165, 0.005, 0.9, 365, "age TNM")
_HELPED_BY_CLINICAL = ("BLCA", "BRCA", "COAD", "LUSC", "SARC", "STAD", "UCEC")


def column_for(name: str) -> Column:
    return TABLE_1.get(cancer_code(name) or "", _TYPICAL)


def meets_rule(cohort: Cohort) -> bool:
    return len(cohort.X) > LEAST_PATIENTS and cohort.events > LEAST_EVENTS


def settings(model: str, column: Column) -> dict[str, Any]:
    """The paper's recipe for one of its models."""
    common = {
        "scaling": "min-max",
        "start": "random",
        "hidden_l2": 0.0,
        "epochs": EPOCHS,
        "early_stopping": False,
        "batch_size": column.batch_size,
    }
    if model.startswith("cox-"):
        return common | {"learning_rate": 1e-4, "l2": 0.01, "hidden": 143, "dropout": 0.2}
    own = {"l2": column.l2, "hidden": column.hidden, "dropout": round(1 - column.keep, 2)}
    return common | own | {"learning_rate": 0.005}


def findings(scores: pd.DataFrame, tests: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    """Columns `paper`, `ours` and `verdict`. The verdict uses the paper's uncorrected test."""
    means = scores.pivot_table(index="cohort", columns="model", values="c_index")
    means = means[[name for name in paper_models() if name in means]]
    cohorts = len(means)
    tests, controls = (table[table.cohort != ALL_COHORTS] for table in (tests, controls))
    rows = []

    def add(paper: str, ours: str, agrees: bool | None) -> None:
        verdict = {True: "Agrees", False: "Disagrees", None: "Not tested"}[agrees]
        rows.append(
            (paper, "The models for this did not run." if agrees is None else ours, verdict)
        )

    def significant(table: pd.DataFrame) -> str:
        plain, corrected = ((table[p] < LEVEL).sum() for p in ("p_paired", "p_holm"))
        return f"{plain} of {len(table)} comparisons ({corrected} after correction)"

    def share(values: pd.Series, least: float) -> bool | None:
        return bool(values.mean() >= least) if len(values) else None

    last = means.idxmin(axis=1) == "cox-ph"
    add(
        "Cox-PH is the worst model in every cancer.",
        f"It is last in {last.sum()} of {cohorts} cohorts.",
        share(last, 1),
    )

    ahead = tests[tests.question == "cox-nnet"].difference > 0
    add(
        "Almost all Surv_GCNN models beat Cox-nnet.",
        f"Without clinical data, they are ahead in {ahead.sum()} of {len(ahead)} comparisons.",
        share(ahead, 0.8),
    )

    graphs = tests[tests.question == "graphs"]
    add(
        "The three graphs hardly differ.",
        f"They differ significantly in {significant(graphs)}.",
        share(graphs.p_paired >= LEVEL, 0.8),
    )

    clinical = tests[tests.question == "clinical-data"]
    helped = (
        ((clinical.difference > 0) & (clinical.p_paired < LEVEL)).groupby(clinical.cohort).any()
    )
    add(
        "Clinical data significantly improve at least one graph's model in most cancers "
        f"(7 of 13: {', '.join(_HELPED_BY_CLINICAL)}).",
        f"They do in {helped.sum()} of {len(helped)} cohorts"
        + (f": {', '.join(helped.index[helped])}." if helped.any() else "."),
        share(helped, 0.501),
    )

    best = list(means.rank(axis=1, ascending=False).sum().nsmallest(2).index)
    expected = {"surv-gcnn-network+clinical", "surv-gcnn-both+clinical"}
    add(
        "The best two are those on the network and on both graphs, with clinical data.",
        f"By summed rank they are {' and '.join(best)}.",
        set(best) == expected if expected <= set(means) else None,
    )

    for question, control in (("shuffled", "the shuffled graph"), ("cnn", "the image CNNs")):
        table = controls[controls.question == question]
        wins = (table.p_paired < LEVEL).groupby(table.cohort).any()
        add(
            f"In each of 3 cancers tried, a real graph significantly beats {control} (one-sided).",
            f"One does in {wins.sum()} of {len(wins)} cohorts, and in {significant(table)}.",
            share(wins, 1),
        )

    images = controls[
        controls.model.str.startswith("cnn") & controls.baseline.str.startswith("cnn")
    ]
    add(
        "The chromosomal layout does not beat the random one.",
        f"It does in {significant(images)}.",
        share(images.p_paired >= LEVEL, 0.8),
    )
    return pd.DataFrame(rows, columns=["paper", "ours", "verdict"])
