"""Which pairs of models answer which question, and whether their C-indices differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import pandas as pd

from oncograph.evaluation.contestants import is_ours
from oncograph.models.catalogue import GRAPHS, NO_GENES
from oncograph.stats.paired import holm, paired_t_test

LEVEL = 0.05
ALL_COHORTS = "together"
# With fewer, a test over cohorts has too few degrees of freedom to say anything.
_LEAST_COHORTS = 4

QUESTIONS = {
    "genes": "Do genes add anything to the clinical variables?",
    "cox-ph": "Do the networks beat the linear Cox-PH model?",
    "cox-nnet": "Does Surv_GCNN beat Cox-nnet?",
    "graphs": "Is one of the three graphs better than the others?",
    "clinical-data": "Do clinical data improve Surv_GCNN?",
    "shuffled": "Does the real graph beat the shuffled one?",
    "cnn": "Does a graph beat a square image of the genes?",
    "other": "Other pairs",
}
COLUMNS = [
    *("cohort", "question", "model", "baseline", "pairs", "difference"),
    *("p_paired", "p_corrected", "p_holm"),
]


@dataclass(frozen=True)
class Role:
    """What a model is, whatever it was named. Another library's estimator is `foreign`."""

    kind: str
    graph: str = ""
    covariates: bool = True

    @classmethod
    def of(cls, model: Any) -> "Role":
        if not is_ours(model):
            return cls("foreign")
        return cls(model.family, model.graph_kind, bool(model.covariates))


def question_of(model: Role, baseline: Role) -> str | None:
    """The question that asks whether `model` beats `baseline`, if there is one."""
    if baseline.kind == (NO_GENES if model.kind == "ensemble" else "clinical"):
        return "genes" if model.kind not in ("clinical", NO_GENES) and model.covariates else None
    real_graph = model.graph in GRAPHS
    if model.covariates != baseline.covariates:
        same_graph = real_graph and model.graph == baseline.graph
        return "clinical-data" if same_graph and model.covariates else None
    if baseline.kind == "cox-ph" and (real_graph or model.kind == "cox-nnet"):
        return "cox-ph"
    if not real_graph:
        return None
    if baseline.graph in GRAPHS:
        return "graphs" if GRAPHS.index(model.graph) > GRAPHS.index(baseline.graph) else None
    if baseline.graph == "shuffled":
        return "shuffled"
    return baseline.kind if baseline.kind in ("cox-nnet", "cnn") else None


def _pairs(models: Mapping[str, Any]) -> list[tuple[str, str, str]]:
    roles = {name: Role.of(model) for name, model in models.items()}
    pairs = []
    for first, second in combinations(roles, 2):
        if question := question_of(roles[first], roles[second]):
            pairs.append((question, first, second))
        else:
            pairs.append((question_of(roles[second], roles[first]) or "other", second, first))
    return sorted(pairs, key=lambda pair: list(QUESTIONS).index(pair[0]))


def paired_tests(
    scores: pd.DataFrame,
    models: Mapping[str, Any],
    measure: str = "c_index",
    *,
    one_sided: bool = False,
) -> pd.DataFrame:
    """A row for each cohort and pair, on the splits where both fits succeeded.

    Holm's adjustment covers the pairs of one question in one cohort. Given enough cohorts, rows
    for `ALL_COHORTS` test the cohorts' mean differences, which do not overlap.
    """
    c_index = scores.pivot(index=["cohort", "split"], columns="model", values=measure)
    sizes = scores.groupby("cohort")[["test_patients", "train_patients"]].mean()
    overlaps = sizes.test_patients / sizes.train_patients
    rows = []
    for question, model, baseline in _pairs(models):
        differences = (c_index[model] - c_index[baseline]).dropna().groupby("cohort")
        samples = [(cohort, values, overlaps[cohort]) for cohort, values in differences]
        if len(samples) >= _LEAST_COHORTS:
            samples.append((ALL_COHORTS, differences.mean(), 0.0))
        for cohort, values, overlap in samples:
            p_values = [
                paired_t_test(values.to_numpy(), o, one_sided=one_sided) for o in (0, overlap)
            ]
            rows.append((cohort, question, model, baseline, len(values), values.mean(), *p_values))
    tests = pd.DataFrame(rows, columns=COLUMNS[:-1]).astype({"p_corrected": float})
    families = tests.groupby(["cohort", "question"]).p_corrected
    return tests.assign(p_holm=families.transform(lambda family: holm(family.to_numpy())))
