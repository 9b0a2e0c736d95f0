"""The report of an explanation."""

from pathlib import Path

import numpy as np
import pandas as pd

from oncograph.errors import listed
from oncograph.explain import explanation as steps
from oncograph.explain.associations import spearman
from oncograph.explain.explanation import LEVEL, Explanation
from oncograph.explain.graphml import module_graph
from oncograph.explain.markers import with_neighbours
from oncograph.models.catalogue import kind_of
from oncograph.models.estimator import Model
from oncograph.report import explanation_figures as figures
from oncograph.report.page import Page, number, p_value

_DRAWN_GENES, _BARS, _MOST_CURVES = 30, 25, 12


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def verdict(result: Explanation) -> str:
    """One plain statement on whether anything stands out from chance."""
    leading = ", ".join(result.genes.gene[:3])
    if not result.chance:
        return f"The model leans most on {leading}. Whether that is more than chance is untested."
    modules = int((result.module_summary.p <= LEVEL).sum())
    genes = int((result.genes.p <= LEVEL).sum())
    test = f"against {result.chance.permutations} refits on permuted outcomes (p ≤ {LEVEL})"
    if not modules and not genes:
        return (
            f"No module and no single gene stands out {test}. What follows describes the model, "
            "and is no evidence about these genes."
        )
    found = [_counted(n, noun) for n, noun in ((modules, "module"), (genes, "single gene")) if n]
    return f"{listed(found)} stand{'s' * (modules + genes == 1)} out {test}."


def _gene_rows(result: Explanation) -> list[list[str]]:
    """The searchable table's cells, as text."""
    modules = result.modules
    module = modules[modules.heat == "importance"].set_index("gene").module.astype(str).to_dict()
    return [
        [
            *(row.gene, str(rank), f"{row.importance:+.3g}", p_value(row.p)),
            *(number(row.stability, 2), module.get(row.gene, "")),
            *(number(row.node_correlation, 2), p_value(row.fdr)),
        ]
        for rank, row in enumerate(result.genes.itertuples(), 1)
    ]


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
                    "passed": int((modules.r2 > steps.LEAST_R2).sum()),
                    "passed_cv": int((modules.r2_cv > steps.LEAST_R2).sum()),
                }
            )
    return pd.DataFrame(rows)


def _figures(result: Explanation, model: Model, page: Page) -> dict[str, str]:
    drawn = {"genes": page.figure("genes", figures.importance_bars, result.genes[:_BARS])}
    graphs = {
        f"Module {one.number}: {_counted(len(one.members), 'gene')}, p {p_value(one.p)}": (
            module_graph(result, one, _DRAWN_GENES)
        )
        for one in result.found[: steps.TOP_MODULES]
        if one.heat == "importance"
    }
    if graphs:
        drawn["modules"] = page.figure("modules", figures.module_networks, graphs)
    if result.outcome is not None and not model.binary:
        for name, values, tests in (
            ("nodes", result.top_nodes, result.nodes),
            ("covariates", result.covariate_values.iloc[:, :_MOST_CURVES], result.covariates),
        ):
            if count := values.shape[1]:
                p = tests.log_rank_p[:count].to_numpy()
                drawn[name] = page.figure(
                    name, figures.median_curves, values, p, result.outcome, model.time_unit
                )
    if lists := dict(list(result.marker_lists.items())[: figures.MOST_VENN_SETS]):
        views = {"Markers among the model's genes": np.ones(len(result.genes), bool)} | {
            f"Touched by {name}": with_neighbours(result.graph, chosen)
            for name, chosen in result.selections.items()
            if not name.startswith("importance module") or name.endswith(" 1")
        }
        drawn["markers"] = page.figure("markers", figures.marker_diagrams, lists, views)
    return drawn


def write_explanation_report(
    result: Explanation, model: Model, name: str, notes: list[str], folder: Path
) -> None:
    page, summary, top = Page(folder), result.module_summary, result.top_nodes.to_numpy()
    correlated = result.genes[result.genes.node_correlation.abs() > steps.LEAST_CORRELATION]
    markers, pathways = result.markers, result.pathways
    if len(pathways):
        pathways = pathways[pathways.fdr <= LEVEL].groupby("selection", sort=False).head(3)
    page.write(
        "explain.html",
        result=result,
        name=name,
        kind=kind_of(model),
        survival=not model.binary,
        verdict=verdict(result),
        figures=_figures(result, model, page),
        modules=summary[summary.heat == "importance"],
        gene_rows=_gene_rows(result),
        alike=top.shape[1] > 1 and np.abs(spearman(top, top)).min() > 0.9,
        correlated=correlated,
        paper_modules=_paper_modules(result),
        passed=summary[(summary.heat != "importance") & (summary.r2 > steps.LEAST_R2)],
        markers=markers.drop_duplicates("selection"),
        pathways=pathways,
        notes=notes,
    )
