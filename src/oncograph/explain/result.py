"""What an explanation holds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.models.estimator import Model
from oncograph.stats.outcome import Array, Outcome


@dataclass(frozen=True)
class Module:
    """Some genes that belong together under one heat, by their numbers.

    A module of the importance heat has a `support` for each member, and the z and p of its `test`.
    One of the paper's heats has HotNet2's `delta`.
    """

    heat: str
    number: int
    members: Array
    support: Array | None = None
    test: dict[str, float] | None = None
    delta: float = np.nan


@dataclass(frozen=True, repr=False)
class Explanation:
    """The programmes, modules and genes behind a model's scores for some patients.

    Genes are numbered in the model's order, which `genes.sort_index()` restores.

    Attributes
    ----------
    model : estimator
        The one that was explained. The `notes` say so where it is not quite the one given.
    programmes, genes, reasons, modules, module_summary : DataFrame
        The tables that `oncograph explain` writes under these names. docs/explain.md has their
        columns.
    hotnet_tests, nodes, covariates, markers, pathways : DataFrame
        Those of the Surv_GCNN paper's analyses.
    programme_genes : dict of str to list of str
        Each programme's genes, the most central first. Give it as `gene_sets` to test the same
        programmes in another cohort.
    activities, top_nodes, covariate_values : DataFrame
        A row for each patient: each programme's activity in SDs, the top hidden nodes'
        contributions, and the covariates as numbers.
    risks : Series
        Each patient's predicted risk.
    found : list of Module
        The modules, in the order of `module_summary`.
    graph : sparse array of shape (genes, genes)
        The gene graph.
    scores : ndarray of shape (genes, patients) or None
        Rows whose products are the genes' correlations. None for too few patients.
    selections, marker_lists : dict of str to ndarray
        Masks over the genes: those that were held against markers and pathways, and the markers.
    outcome : Outcome or None
        None if nothing could be tested.
    permutations : int
        How many the p-values rest on; 0 if there are none.
    own_programmes : bool
        Whether the programmes are the patients' co-expression modules, or else given gene sets.
    agreement : float
        The correlation between the importances of refits on two halves of the patients.
    atlas_share : float
        The share of the gene score's variance that the atlas's own score accounts for.
    training_patients : int
        How many of these patients the model was trained on.
    notes : list of str
        What was decided or left out.
    """

    model: Model
    programmes: pd.DataFrame
    genes: pd.DataFrame
    reasons: pd.DataFrame
    module_summary: pd.DataFrame
    hotnet_tests: pd.DataFrame
    nodes: pd.DataFrame
    covariates: pd.DataFrame
    markers: pd.DataFrame
    pathways: pd.DataFrame
    programme_genes: dict[str, list[str]]
    activities: pd.DataFrame
    top_nodes: pd.DataFrame
    covariate_values: pd.DataFrame
    risks: pd.Series
    found: list[Module]
    graph: sparse.csr_array
    scores: Array | None
    selections: dict[str, Array]
    marker_lists: dict[str, Array]
    outcome: Outcome | None
    permutations: int
    own_programmes: bool
    agreement: float
    atlas_share: float
    training_patients: int
    notes: list[str]

    @property
    def adjusted(self) -> bool:
        """Whether there are covariates for the tests to allow for."""
        return bool(self.covariate_values.shape[1])

    @property
    def modules(self) -> pd.DataFrame:
        names, rows = self.genes.gene.sort_index().to_numpy(), []
        for one in self.found:
            support = np.full(len(one.members), np.nan) if one.support is None else one.support
            rows += [
                (one.heat, one.number, *row)
                for row in zip(names[one.members], support, strict=True)
            ]
        return pd.DataFrame(rows, columns=["heat", "module", "gene", "support"])
