"""The report of an explanation."""

import textwrap
from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.cohort.endpoints import TimeUnit
from oncograph.evaluation.evidence.labels import covariate_name, level_name
from oncograph.explain.associations import spearman
from oncograph.explain.graphml import core_graph
from oncograph.explain.markers import with_neighbours
from oncograph.explain.module_tables import LEAST_CORRELATION, LEAST_R2
from oncograph.explain.result import Explanation
from oncograph.explain.set_tests import LEVEL
from oncograph.explain.stability import HALVES
from oncograph.models.catalogue import kind_of
from oncograph.report import explanation_figures as figures
from oncograph.report.explanation_verdict import (
    counted,
    significant_modules,
    significant_programmes,
    verdict,
)
from oncograph.report.network_figure import module_networks
from oncograph.report.page import Page, p_is, p_value
from oncograph.stats.curves import median_split

_DRAWN_GENES, _DRAWN_MODULES, _BARS = 25, 4, 25
_SHOWN_PROGRAMMES, _PROGRAMME_CURVES, _COVARIATE_CURVES = 12, 4, 12
_SHOWN_PATIENTS = 3


def _gene_cells(result: Explanation) -> pd.DataFrame:
    """The searchable table as text, without the columns that are empty."""
    genes, modules = result.genes, result.modules.query("heat == 'importance'")
    columns = {
        "Gene": genes.gene,
        "Rank": np.arange(1, len(genes) + 1).astype(str),
        "Importance": genes.importance.map("{:+.3g}".format),
        "Without the atlas": genes.importance_without_atlas.dropna().map("{:+.3g}".format),
        "z here": genes.z.dropna().map("{:+z.1f}".format),
        "p": genes.p.dropna().map(p_value),
        "z in other studies": genes.atlas_z.dropna().map("{:+z.1f}".format),
        "Stability": genes.stability.dropna().map("{:.2f}".format),
        "Module": genes.gene.map(dict(zip(modules.gene, map(str, modules.module), strict=True))),
    }
    return pd.DataFrame(columns, genes.index, dtype=object).dropna(axis=1, how="all").fillna("")


def _paper_modules(result: Explanation) -> pd.DataFrame:
    """For each of the paper's heats, its chosen delta and what passes the filter."""
    rows = []
    for heat, modules in result.module_summary.groupby("heat", sort=False):
        if heat != "importance":
            tests = result.hotnet_tests.query("heat == @heat and chosen")
            rows.append(
                {
                    "heat": heat,
                    "delta": modules.delta.iloc[0],
                    "modules": len(modules),
                    "expected": tests.expected.iloc[0],
                    "largest": modules["size"].max(),
                    "sizes": int((tests.p <= 0.01).sum()),
                    "passed": int((modules.r2 > LEAST_R2).sum()),
                    "passed_cv": int((modules.r2_cv > LEAST_R2).sum()),
                }
            )
    return pd.DataFrame(rows)


def _extreme_patients(result: Explanation) -> list[dict[str, object]]:
    """Those of the highest and the lowest risk, with their largest reasons of each kind."""
    risks = result.risks.sort_values(ascending=False, kind="stable")
    if len(risks) > 2 * _SHOWN_PATIENTS:
        risks = pd.concat([risks.head(_SHOWN_PATIENTS), risks.tail(_SHOWN_PATIENTS)])
    rows = []
    for patient, risk in risks.items():
        own = result.reasons[result.reasons.patient == patient]
        kinds = {kind: own[own.kind == kind] for kind in ("covariate", "programme", "gene")}
        rows.append({"patient": patient, "risk": risk, "score": own.gene_score.iloc[0]} | kinds)
    return rows


def _network_title(row: pd.Series) -> str:
    title = f"Module {row.module}: {row['name']}" if row["name"] else f"Module {row.module}"
    facts = f"{row.effect}, {counted(row['size'], 'gene')}"
    if row.p <= LEVEL:
        facts += f", {p_is(row.p)}"
    elif row.p_alone <= LEVEL:
        facts += f", {p_is(row.p_alone)} only without covariates"
    return f"{textwrap.shorten(title, 60, placeholder='…')}\n{facts}"


def _sides(term: str, values: pd.Series) -> figures.Split:
    """A covariate cut at its median, with each side named by its values."""
    known = values.dropna()
    above = pd.Series(median_split(known.to_numpy()), known.index)
    title, _, contrast = term.partition(": ")
    if " vs " in contrast:  # the indicator of one category
        return figures.Split(title, above, contrast.rpartition(" vs ")[0], "others")
    high, low = known[above], known[~above]
    return figures.Split(
        covariate_name(term),
        above,
        level_name(term, high.min()) + (" or more" if high.nunique() > 1 else ""),
        level_name(term, low.max()) + (" or less" if low.nunique() > 1 else ""),
    )


def _halves(title: str, values: pd.Series) -> figures.Split:
    return figures.Split(title, pd.Series(median_split(values.to_numpy()), values.index))


def _curves(
    result: Explanation, programmes: pd.DataFrame, unit: TimeUnit | None, page: Page
) -> dict[str, str]:
    """Kaplan-Meier curves above and below the medians of programmes, top nodes and covariates."""
    covariates = result.covariates.dropna(subset="log_rank_p")[:_COVARIATE_CURVES]
    panels = {
        "programme_curves": [
            (_halves(name, result.activities[name]), np.nan)
            for name in programmes.programme[:_PROGRAMME_CURVES]
        ],
        "nodes": [
            (_halves(name, values), p)
            for (name, values), p in zip(
                result.top_nodes.items(), result.nodes.log_rank_p, strict=False
            )
        ],
        "covariates": [
            (_sides(term, result.covariate_values[term]), p)
            for term, p in zip(covariates.covariate, covariates.log_rank_p, strict=True)
        ],
    }
    patients = result.risks.index
    return {
        name: page.figure(name, figures.split_curves, splits, patients, result.outcome, unit)
        for name, splits in panels.items()
        if splits
    }


def _figures(
    result: Explanation, programmes: pd.DataFrame, modules: pd.DataFrame, page: Page
) -> dict[str, str]:
    drawn = {"genes": page.figure("genes", figures.importance_bars, result.genes[:_BARS])}
    if len(programmes):
        drawn["programmes"] = page.figure(
            "programmes", figures.programme_forest, programmes, result.adjusted
        )
    graphs = {
        _network_title(row): core_graph(result, result.found[place], _DRAWN_GENES)
        for place, row in modules[:_DRAWN_MODULES].iterrows()
    }
    if graphs:
        measure = "importance" if result.outcome is None else "the gene's own z"
        drawn["modules"] = page.figure("modules", module_networks, graphs, measure)
    if lists := dict(list(result.marker_lists.items())[: figures.MOST_VENN_SETS]):
        views = {"Markers among the model's genes": np.ones(len(result.genes), bool)} | {
            f"Touched by {name}": with_neighbours(result.graph, chosen)
            for name, chosen in result.selections.items()
            if not name.startswith("importance module") or name.endswith(" 1")
        }
        drawn["markers"] = page.figure("markers", figures.marker_diagrams, lists, views)
    return drawn


def write_explanation_report(
    result: Explanation, name: str, notes: list[str], folder: Path
) -> None:
    model = result.model
    page, summary, top = Page(folder), result.module_summary, result.top_nodes.to_numpy()
    all_modules, pathways = summary[summary.heat == "importance"], result.pathways
    programmes = significant_programmes(result)
    modules = significant_modules(result) if result.permutations else all_modules
    drawn = _figures(result, programmes[:_SHOWN_PROGRAMMES], modules, page)
    if result.outcome is not None and not model.binary:
        drawn |= _curves(result, programmes, model.get_params(deep=False)["time_unit"], page)
    if len(pathways):
        pathways = pathways[pathways.fdr <= LEVEL].groupby("selection", sort=False).head(3)
    page.write(
        "explain.html",
        result=result,
        name=name,
        kind=kind_of(model),
        survival=not model.binary,
        adjusted=result.adjusted,
        with_atlas=result.genes.atlas_z.notna().any(),
        atlas_notes=model.atlas_notes(),
        own_correlation=result.genes.importance.corr(result.genes.importance_without_atlas),
        level=LEVEL,
        halves=HALVES,
        shown=_SHOWN_PROGRAMMES,
        drawn_genes=_DRAWN_GENES,
        verdict=verdict(result),
        figures=drawn,
        programmes=programmes,
        other_programmes=result.programmes.drop(programmes.index),
        modules=modules,
        other_modules=all_modules.drop(modules.index),
        significant_genes=result.genes[result.genes.p <= LEVEL].sort_values("z", key=abs)[::-1],
        gene_cells=_gene_cells(result),
        patients=_extreme_patients(result),
        alike=top.shape[1] > 1 and np.abs(spearman(top, top)).min() > 0.9,
        correlated=result.genes[result.genes.node_correlation.abs() > LEAST_CORRELATION],
        paper_modules=_paper_modules(result),
        passed=summary[(summary.heat != "importance") & (summary.r2 > LEAST_R2)],
        markers=result.markers.drop_duplicates("selection"),
        pathways=pathways,
        notes=notes,
    )
