"""Programmes: gene sets, or the cohort's own co-expression modules, each tested as a whole."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.explain.coexpression import by_centrality, coexpression_modules
from oncograph.explain.gene_sets import membership
from oncograph.explain.naming import Annotation
from oncograph.explain.other_studies import atlas_agreement, set_atlas_z
from oncograph.explain.pathways import LEAST_SET_SIZE
from oncograph.explain.set_tests import SetTests
from oncograph.stats.effects import regress
from oncograph.stats.outcome import Array, Outcome

TOP_GENES = 8
# The regressions that give ratios are slower than the tests, so only the leading ones get one.
_MOST_RATIOS = 200


@dataclass(frozen=True)
class Programmes:
    """Each programme's genes, the most central first, under its name."""

    members: dict[str, Array]

    @classmethod
    def given(cls, sets: dict[str, Array], unit: Array, notes: list[str]) -> "Programmes":
        """A gene that these patients lack, or that never varies in them, is no member."""
        varies = np.asarray(unit.any(axis=1))
        sets = {name: genes[varies[genes]] for name, genes in sets.items()}
        large = {name: genes for name, genes in sets.items() if len(genes) >= LEAST_SET_SIZE}
        if small := len(sets) - len(large):
            notes.append(
                f"Gene sets left out for having under {LEAST_SET_SIZE} of the model's genes here: "
                f"{small:,} of {len(sets):,}."
            )
        return cls({name: by_centrality(unit, genes) for name, genes in large.items()})

    @classmethod
    def found(
        cls, unit: Array, nearest: Array | None, genes: Array, annotation: Annotation
    ) -> "Programmes":
        """A name ends with the most central genes, which tells like programmes apart."""
        members = {}
        for module in coexpression_modules(unit, nearest) if nearest is not None else []:
            module = by_centrality(unit, module)
            term, hubs = annotation.name(module), ", ".join(genes[module[:2]])
            members[f"{term} ({hubs})" if term else f"genes like {hubs}"] = module
        return cls(members)

    def matrix(self, genes: int) -> sparse.csr_array:
        return membership(list(self.members.values()), genes)

    def activities(self, unit: Array, patients: pd.Index) -> pd.DataFrame:
        """The mean normal score of each programme's genes, in SDs over the patients."""
        sums = (self.matrix(len(unit)) @ unit).T
        return pd.DataFrame(sums / np.maximum(sums.std(axis=0), 1e-6), patients, list(self.members))


def programme_table(programmes: Programmes, tests: SetTests, genes: pd.DataFrame) -> pd.DataFrame:
    """A row for each programme, the strongest first; without outcomes, by share of the score."""
    sets = programmes.matrix(len(genes))
    found, names = tests.table(sets), genes.gene.to_numpy()
    atlas = set_atlas_z(sets, tests.unit, genes.atlas_z.to_numpy())
    table = pd.DataFrame(
        {
            "programme": pd.Series(list(programmes.members), dtype=object),
            "size": np.diff(sets.indptr),
            "z": found.z_alone,
            "p": found.p_alone,
            "z_with_covariates": found.z,
            "p_with_covariates": found.p,
            "score_share": sets @ genes.score_share.to_numpy(),
            "atlas_z": atlas,
            "atlas": atlas_agreement(found.z_alone.to_numpy(), atlas),
            "top_genes": [" ".join(names[own[:TOP_GENES]]) for own in programmes.members.values()],
        }
    )
    strength = np.maximum(found.z.abs(), found.z_alone.abs()).fillna(table.score_share)
    return table.iloc[np.argsort(-strength, kind="stable")].reset_index(drop=True)


def with_ratios(
    table: pd.DataFrame,
    activities: pd.DataFrame,
    covariates: Array,
    outcome: Outcome,
    binary: bool,
) -> pd.DataFrame:
    """Add the hazard or odds ratio of one SD of activity: beside the covariates, and alone."""
    rows = []
    for values in activities[table.programme[:_MOST_RATIOS]].to_numpy(float).T:
        beside = regress(np.column_stack([values, covariates]), outcome, binary=binary)
        alone = regress(values[:, None], outcome, binary=binary)
        rows.append([*beside.ratios[:, 0], alone.ratios[0, 0]])
    name = "odds_ratio" if binary else "hazard_ratio"
    ratios = pd.DataFrame(rows, columns=[name, "ci_low", "ci_high", f"{name}_alone"], dtype=float)
    return table.drop(columns="top_genes").join([ratios, table.top_genes])
