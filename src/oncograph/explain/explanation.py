"""A whole explanation of one model on some patients."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.errors import InputError
from oncograph.evaluation.workers import threads
from oncograph.explain import associations, heats
from oncograph.explain.gene_sets import GeneSets, located, unit_scores
from oncograph.explain.hotnet import HotNet
from oncograph.explain.importance import Attributed, patient_reasons
from oncograph.explain.markers import marker_overlap
from oncograph.explain.module_tables import module_summary, selections
from oncograph.explain.naming import Annotation
from oncograph.explain.neighbourhoods import importance_modules
from oncograph.explain.pathways import enrichment
from oncograph.explain.patients import Patients
from oncograph.explain.programmes import Programmes, programme_table, with_ratios
from oncograph.explain.result import Explanation
from oncograph.explain.set_tests import SetTests, checked_permutations
from oncograph.explain.stability import Refits
from oncograph.graph.network import GeneNetwork
from oncograph.models.estimator import Model
from oncograph.stats.outcome import Array

_STEPS = 5


def _gene_table(
    patients: Patients, own: Attributed, tests: SetTests, refits: Refits
) -> pd.DataFrame:
    """In the model's order of genes."""
    genes = pd.DataFrame({"gene": patients.model.used_genes, "importance": own.importance})
    each_gene = sparse.eye_array(len(genes), dtype=np.float32, format="csr")
    return genes.join(tests.table(each_gene)).assign(
        score_share=own.score_share,
        atlas_z=patients.atlas_z,
        stability=refits.stability,
        importance_without_atlas=refits.importance,
    )


def _share_explained(score: Array, prior: Array | None) -> float:
    if prior is None or not (np.ptp(score) and np.ptp(prior)):
        return np.nan
    return float(np.corrcoef(score, prior)[0, 1] ** 2)


def _masks(sets: dict[str, Array], genes: int) -> dict[str, Array]:
    return {name: np.isin(np.arange(genes), members) for name, members in sets.items()}


def explain_model(
    model: Model,
    X: pd.DataFrame,
    y: Any = None,
    *,
    network: GeneNetwork | None = None,
    markers: GeneSets | None = None,
    gene_sets: GeneSets | None = None,
    permutations: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **options: Any,
) -> Explanation:
    """Find the programmes, modules and genes behind a model's scores, and test them.

    Parameters
    ----------
    model : estimator
        Any fitted model that uses genes.
    X : DataFrame of shape (patients, columns)
        The training patients, or new ones.
    y : array of shape (patients,), optional
        Their outcomes. Without those of at least 30 patients, nothing is tested.
    network : GeneNetwork, optional
        Known interactions, which join the patients' co-expression in the gene graph.
    markers : dict of str to list of str, optional
        Lists of known markers, to hold the findings against.
    gene_sets : dict of str to list of str, optional
        The programmes to test. By default they are the patients' own co-expression modules.
    permutations : int, optional
        Permutations of the outcome for the p-values: 19 to 9,999, and 999 by default. With 0 there
        are no p-values, and no refits for stability.
    seed : int
        The seed of every random step.
    jobs : int, optional
        The number of threads; by default one for each processor.
    progress : callable, optional
        It is told the steps done and the steps in all.
    **options
        How the samples are read, as for the model's `assess`.

    Returns
    -------
    Explanation
    """
    if not model.uses_genes:
        raise InputError("This model uses no genes, so there are none to explain. Train another.")
    if not model.was_trained:
        raise InputError("A published signature is its own explanation. Fit it first.")
    # The tests must allow for every gene that the outcome could have put in a signature.
    model = model.on_all_genes(X)
    permutations = checked_permutations(permutations)
    cores = jobs or joblib.cpu_count()
    with threads(jobs), ThreadPoolExecutor(1) as background:
        patients = Patients.read(model, X, y, options)
        model, inputs, outcome = patients.model, patients.inputs, patients.outcome
        names, notes = model.used_genes, patients.notes
        marker_lists = located(markers or {}, names, model.gene_names, "markers")
        sets = located(gene_sets or {}, names, model.gene_names, "gene sets")
        if outcome is None:
            permutations = 0
        elif names != model.full_model.used_genes and patients.predictions.training_patient.any():
            permutations = 0
            notes.append(
                "There are no p-values, since these patients' outcomes chose these genes. Give "
                "their whole matrix, or other patients."
            )
        unit, annotation = unit_scores(inputs.genes, patients.cohort), Annotation.of(names)
        graph, nearest = heats.gene_graph(model, unit, network, notes)
        tests = SetTests.of(unit, patients.confounders, outcome, model.binary, permutations, seed)
        if sets:
            programmes = Programmes.given(sets, unit, notes)
        else:
            programmes = Programmes.found(unit, nearest, np.array(names), annotation)
        progress(1, _STEPS)

        own = Attributed.of(model, inputs, programmes)
        if not own.importance.any():
            raise InputError("The model gives no gene any weight for these patients.")
        # HotNet2 needs nothing that follows, so it runs meanwhile if there is a core to spare.
        method = HotNet(graph, threads=max(cores - 1, 1))
        paper_heats = heats.expression_heats(model, notes)
        hotnet = background.submit(heats.hot_modules, method, paper_heats, own.importance, seed)
        if cores == 1:
            hotnet.result()
        refits = Refits.none(len(names))
        if permutations:
            refits = Refits.of(patients, own.importance, seed)
        genes = _gene_table(patients, own, tests, refits)
        progress(2, _STEPS)

        table = programme_table(programmes, tests, genes)
        activities = programmes.activities(unit, inputs.patients)
        if outcome is not None:
            table = with_ratios(table, activities, patients.confounders, outcome, model.binary)
        modules = importance_modules(graph, nearest, own.importance, tests)
        progress(3, _STEPS)

        hot, hotnet_tests = hotnet.result()
        modules += hot
        progress(4, _STEPS)

        values = own.nodes if own.nodes.shape[1] else own.gene_score.to_frame()
        nodes = associations.ranked_nodes(values, activities, outcome)
        if patients.predictions.training_patient.any():
            # The nodes were fitted to these outcomes, so no p of theirs would hold its level.
            nodes[["log_rank_p", "fdr"]] = np.nan
        top = values[nodes.node[: associations.TOP_NODES]]
        genes = genes.join(associations.closest(inputs.genes, top, "node"))
        genes = genes.join(associations.median_tests(inputs.genes, outcome))
        targets = pd.concat([own.gene_score, top], axis=1)
        summary = module_summary(modules, genes, unit, inputs.genes, targets, annotation)

    chosen, marker_masks = selections(genes, modules, summary.r2), _masks(marker_lists, len(names))
    return Explanation(
        model=model,
        programmes=table,
        genes=genes.iloc[np.argsort(-np.abs(own.importance), kind="stable")],
        reasons=patient_reasons(own, model.covariate_parts(inputs), patients),
        module_summary=summary,
        hotnet_tests=hotnet_tests,
        nodes=nodes,
        covariates=associations.covariate_tests(patients.covariates, outcome),
        markers=marker_overlap(graph, chosen, marker_masks, seed),
        pathways=enrichment(genes.gene.to_numpy(), chosen, _masks(sets, len(names))),
        programme_genes={
            name: [names[gene] for gene in programmes.members[name]] for name in table.programme
        },
        activities=activities,
        top_nodes=top,
        covariate_values=patients.covariates,
        risks=patients.predictions.risk,
        found=modules,
        graph=graph,
        scores=None if nearest is None else unit,
        selections=chosen,
        marker_lists=marker_masks,
        outcome=outcome,
        permutations=permutations,
        own_programmes=not sets,
        agreement=refits.agreement,
        atlas_share=_share_explained(own.gene_score.to_numpy(), model.prior_score(inputs)),
        training_patients=int(patients.predictions.training_patient.sum()),
        notes=notes,
    )
