"""The settings and tables of the DR-GCN paper, beside ours."""

from typing import Any

import pandas as pd

from oncograph.cohort.cohort import Cohort
from oncograph.cohort.scale import CENTRED
from oncograph.evaluation.comparison import Comparison
from oncograph.vocabulary.cancers import cancer_code

GENES = 8526
# Negatives and positives.
TABLE_1 = {
    "BRCA": (589, 102),
    "LUAD": (152, 122),
    "LUSC": (157, 76),
    "STAD": (151, 99),
    "SKCM": (75, 153),
    "PAAD": (21, 82),
}
# AUROC and AUPRC, as means over ten folds.
TABLE_2 = {"dr-gcn": (0.8365, 0.7164), "netml": (0.6122, 0.4837), "netsml": (0.6396, 0.6331)}


def settings(model: str) -> dict[str, Any]:
    """The paper's network sees expression alone, with the differences between cancers left in."""
    if model.startswith("dr-gcn"):
        return {"covariates": [], "cancer_type": False, "scaling": "pooled"}
    return {}


def table_one(cohort: Cohort) -> pd.DataFrame:
    ours = cohort.label_counts().reset_index()
    theirs = pd.DataFrame.from_dict(
        TABLE_1, "index", "Int64", ["paper_negatives", "paper_positives"]
    )
    return ours.join(theirs, on=ours.cohort.map(cancer_code)).drop(columns="key_0", errors="ignore")


def table_two(comparison: Comparison) -> pd.DataFrame:
    ours = comparison.scores.groupby("model", sort=False)[["auroc", "auprc"]].mean()
    theirs = pd.DataFrame.from_dict(TABLE_2, "index", columns=["paper_auroc", "paper_auprc"])
    return ours.join(theirs).reset_index()


def differences(cohort: Cohort, network: str, links: str, weighted_genes: int) -> list[str]:
    """How these data differ from the paper's."""
    codes = {cancer_code(name) or name for name in cohort.label_counts().index}
    lines = [
        f"{len(cohort.X):,} patients here, and {sum(map(sum, TABLE_1.values())):,} in the paper.",
        f"{weighted_genes:,} genes get a weight here; the paper had {GENES:,}.",
        f"The network is {network} and the links are from {links}; the paper used HumanNet v2 and "
        "DisGeNET.",
        "The paper's text lacks its filters, kernels and strides, so those are oncograph's.",
        "The paper chose its network's design on the folds that it reports; nothing here was.",
        "NetML and NetSML are calibrated around each cancer's share of positives, so their pooled "
        "scores start from that of cancer type.",
    ]
    if missing := sorted(set(TABLE_1) - codes):
        lines.append(
            f"The paper's {', '.join(missing)} are missing, so pooled scores do not compare."
        )
    if extra := sorted(codes - set(TABLE_1)):
        lines.append(f"{', '.join(extra)} are not in the paper.")
    if any(units in CENTRED for units in cohort.units.values()):
        lines.append(
            "These values were centred within each cancer, and the paper's FPKM were not, so less "
            "of cancer type shows in them."
        )
    return lines
