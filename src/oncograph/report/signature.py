"""A signature's tables, and its section of the training report."""

from dataclasses import dataclass

import pandas as pd

from oncograph.cohort.scale import DESCRIPTIONS
from oncograph.evaluation.signature import accuracy_by_size, gene_frequency
from oncograph.evaluation.training import TrainingResult
from oncograph.io.results import write_csv
from oncograph.report.page import Page
from oncograph.report.plots.signature import plot_gene_frequency, plot_sizes


@dataclass(frozen=True)
class SignatureSection:
    """`table` is `signature.csv`, with `share`, of the folds that chose a gene, if there were any.

    `scales` says what the log expression is. The two figures are the sources of images.
    """

    table: pd.DataFrame
    scales: list[str]
    pooled: bool
    sizes: str | None
    frequency: str | None


def write_signature(result: TrainingResult, page: Page) -> SignatureSection | None:
    """Write `signature.csv` and the tables of its cross-validation. None for other models."""
    if (table := result.model.signature()).empty:
        return None
    write_csv(page.folder / "signature.csv", table)
    sizes = frequency = None
    if held_out := result.held_out:
        chosen = gene_frequency(held_out, result.name, table.gene.tolist())
        write_csv(page.folder / "signature_genes.csv", chosen)
        table = table.merge(chosen[["gene", "share"]], how="left")
        if (chosen.share < 1).any():
            frequency = page.plot("signature_genes", plot_gene_frequency, chosen)
        if len(by_size := accuracy_by_size(held_out, result.name)):
            write_csv(page.folder / "signature_sizes.csv", by_size)
            by_size["own"] = by_size["size"] == str(len(table))
            if result.verdict.uses_covariates and result.verdict.without_genes:
                by_size["no_genes"] = result.verdict.without_genes.value
            sizes = page.plot("signature_sizes", plot_sizes, by_size)
    scalers = result.model.fitted_preprocessor.scalers_
    scales = list(dict.fromkeys(DESCRIPTIONS[scaler.units] for scaler in scalers))
    return SignatureSection(table, scales, len(scalers) > 1, sizes, frequency)
