"""A whole explanation of one model on some patients."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import joblib
import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.cohort.cohort import outcome_of
from oncograph.errors import InputError, examples
from oncograph.evaluation.workers import threads
from oncograph.explain import associations, heats
from oncograph.explain.heats import LEAST_PATIENTS, Found
from oncograph.explain.hotnet import HotNet
from oncograph.explain.importance import Attributed
from oncograph.explain.markers import marker_overlap
from oncograph.explain.pathways import enrichment
from oncograph.explain.refits import Chance, Refits
from oncograph.graph.network import GeneNetwork
from oncograph.models.estimator import Model
from oncograph.models.inputs import Assessment
from oncograph.models.preprocessing.columns import as_table
from oncograph.stats.outcome import Array, Outcome

GeneSets = Mapping[str, Sequence[str]]
LEVEL, LEAST_CORRELATION, LEAST_R2 = 0.05, 0.5, 0.5
TOP_GENES, TOP_MODULES = 50, 6
_MODULE_COLUMNS = (
    *("heat", "module", "size", "effect", "importance_share", "p", "delta"),
    *("r2", "r2_cv", "r2_chance", "r2_of", "top_genes"),
)


@dataclass(frozen=True, repr=False)
class Explanation:
    """Its tables are the files that `oncograph explain` writes; docs/explain.md has the columns.

    `graph`, and the masks in `selections` and `marker_lists`, follow the order of `genes.index`
    once that is sorted. `top_nodes` and `covariate_values` have a row for each patient.
    """

    genes: pd.DataFrame
    reasons: pd.DataFrame
    module_summary: pd.DataFrame
    hotnet_tests: pd.DataFrame
    nodes: pd.DataFrame
    covariates: pd.DataFrame
    markers: pd.DataFrame
    pathways: pd.DataFrame
    found: list[Found]
    graph: sparse.csr_array
    selections: dict[str, Array]
    marker_lists: dict[str, Array]
    top_nodes: pd.DataFrame
    covariate_values: pd.DataFrame
    outcome: Outcome | None
    chance: Chance | None
    training_patients: int
    notes: list[str]

    @property
    def modules(self) -> pd.DataFrame:
        names = self.genes.gene.sort_index().to_numpy()
        rows = [(one.heat, one.number, g) for one in self.found for g in names[one.members]]
        return pd.DataFrame(rows, columns=["heat", "module", "gene"])


def _masks(model: Model, sets: GeneSets | None, what: str) -> dict[str, Array]:
    genes, masks = model.used_genes, {}
    listed = pd.Index([gene for members in (sets or {}).values() for gene in members]).unique()
    place = model.gene_names.locate(listed.tolist(), genes)
    if sets and not (place >= 0).any():
        raise InputError(
            f"The {what} name no gene of the model. They have {examples(listed[:2])}, and the "
            f"model {examples(genes[:2])}. Give human symbols, Ensembl or Entrez ids."
        )
    for name, members in (sets or {}).items():
        masks[name] = np.isin(np.arange(len(genes)), place[listed.get_indexer(members)])
    return masks


def _module_row(
    module: Found, genes: pd.DataFrame, scaled: Array, targets: pd.DataFrame
) -> dict[str, object]:
    importance = genes.importance.to_numpy()
    own = importance[module.members]
    lean = own.sum() / (np.abs(own).sum() or 1)
    top = module.members[np.argsort(-np.abs(own), kind="stable")[:8]]
    row = {
        "heat": module.heat,
        "module": module.number,
        "size": len(own),
        "effect": "harmful" if lean > 0.5 else "protective" if lean < -0.5 else "mixed",
        "importance_share": np.abs(own).sum() / np.abs(importance).sum(),
        "p": module.p,
        "delta": module.delta,
        "top_genes": " ".join(genes.gene.to_numpy()[top]),
    }
    if len(scaled) < LEAST_PATIENTS:
        return row
    return row | associations.explained_variance(scaled[:, module.members], targets)


def _selections(genes: pd.DataFrame, found: list[Found], r2: pd.Series) -> dict[str, Array]:
    """The sets of genes that are held against markers and pathways."""
    everyone = np.arange(len(genes))
    chosen = {
        f"importance module {one.number}": np.isin(everyone, one.members)
        for one in found
        if one.heat == "importance" and one.number <= TOP_MODULES
    }
    chosen["top genes"] = genes.importance.abs().rank(method="first", ascending=False) <= TOP_GENES
    chosen["top genes"] &= genes.importance != 0
    chosen["correlated genes"] = genes.node_correlation.abs() > LEAST_CORRELATION
    for one, fit in zip(found, r2, strict=True):
        if one.heat != "importance" and fit > LEAST_R2:
            chosen.setdefault(f"{one.heat} modules", np.zeros(len(genes), bool))[one.members] = True
    return {name: np.asarray(mask) for name, mask in chosen.items() if mask.any()}


def explain_model(
    model: Model,
    X: pd.DataFrame,
    y: Array | None = None,
    *,
    network: GeneNetwork | None = None,
    markers: GeneSets | None = None,
    gene_sets: GeneSets | None = None,
    permutations: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    assessment: Assessment | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Explanation:
    """The genes, modules and pathways behind a fitted model's scores for the patients of `X`.

    With outcomes `y`, the model is refitted on `permutations` shuffles of them, which gives
    p-values, and on halves of the patients, which gives stability. 0 skips all refits.
    """
    if not model.uses_genes:
        raise InputError("This model uses no genes, so there are none to explain. Train another.")
    X, notes = as_table(X), list[str]()
    if y is not None and len(y := np.asarray(y)) != len(X):
        raise InputError(f"X has {len(X):,} patients and y has {len(y):,}. They must match.")
    marker_lists, sets = _masks(model, markers, "markers"), _masks(model, gene_sets, "gene sets")
    enough, outcome, chance = len(X) >= LEAST_PATIENTS, None, None
    if y is not None and enough:
        outcome = outcome_of(X, y, getattr(model, "strata", None))
    else:
        notes.append(f"Nothing was tested: that takes {LEAST_PATIENTS} patients with outcomes.")

    with threads(jobs):
        assessment = assessment or model.assess(X)
        scaled = assessment.inputs.genes
        notes += assessment.notes
        own = Attributed.of(model, assessment.inputs)
        if not own.importance.any():
            raise InputError("The model gives no gene any weight for these patients.")
        if y is not None and outcome is not None:
            refits = Refits(model, X, y, outcome, seed, progress)
            chance = refits.chance(own.importance, permutations, notes)
        graph = heats.gene_graph(model, scaled, network, notes)
        method = HotNet(graph, threads=jobs or joblib.cpu_count())
        found, hotnet_tests = heats.find_modules(
            method, own.importance, heats.expression_heats(model, notes), chance, seed
        )

        values = own.nodes if own.nodes.shape[1] else own.gene_score.to_frame()
        nodes = associations.ranked_nodes(values, outcome)
        top = values[nodes.node[: associations.TOP_NODES]]
        genes = pd.DataFrame({"gene": model.used_genes, "importance": own.importance})
        genes["p"] = chance.gene_p if chance else np.nan
        genes["stability"] = chance.stability if chance else np.nan
        rho = associations.spearman(scaled, top.to_numpy())
        nearest = np.abs(rho).argmax(axis=1)
        genes["node"] = top.columns[nearest] if enough else ""
        genes["node_correlation"] = rho[np.arange(len(rho)), nearest] if enough else np.nan
        genes = genes.join(associations.median_tests(scaled, outcome))
        targets = pd.concat([own.gene_score, top], axis=1)
        rows = [_module_row(one, genes, scaled, targets) for one in found]

    summary = pd.DataFrame(rows, columns=_MODULE_COLUMNS)
    selections = _selections(genes, found, summary.r2)
    covariates = pd.DataFrame(model.encoder_.raw(X), X.index, model.encoder_.terms)
    # Genes in the order of their importance, within each module too.
    size = -np.abs(own.importance)
    found = [
        replace(m, members=m.members[np.argsort(size[m.members], kind="stable")]) for m in found
    ]
    return Explanation(
        genes=genes.iloc[np.argsort(size, kind="stable")],
        reasons=own.reasons,
        module_summary=summary,
        hotnet_tests=hotnet_tests,
        nodes=nodes,
        covariates=associations.covariate_tests(covariates, outcome),
        markers=marker_overlap(graph, selections, marker_lists, seed),
        pathways=enrichment(genes.gene.to_numpy(), selections, sets),
        found=found,
        graph=graph,
        selections=selections,
        marker_lists=marker_lists,
        top_nodes=top,
        covariate_values=covariates,
        outcome=outcome,
        chance=chance,
        training_patients=int(assessment.table.training_patient.sum()),
        notes=notes,
    )
