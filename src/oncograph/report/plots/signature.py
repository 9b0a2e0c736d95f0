"""A signature's accuracy against its size, and how often its genes were chosen."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from oncograph.report.plots.style import (
    BLUE,
    GREY,
    RED,
    SMALL,
    Canvas,
    axes_on,
    label_axes,
    text_width,
    write_beside,
)

_MOST_GENES = 30
_OTHERS = "#bbbbbb"


def plot_sizes(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """From `accuracy_by_size`, with `own` to mark the signature's size, and any `no_genes`."""
    measure, name = ("auroc", "AUROC") if "auroc" in table else ("c_index", "C-index")
    sizes, full = table.iloc[:-1], table[measure].iloc[-1]
    counts = sizes["size"].astype(int).to_numpy()
    axes = axes_on(ax, 3.0, 2.6, top=0.7)
    axes.fill_between(counts, sizes.ci_low, sizes.ci_high, color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(counts, sizes[measure], "o-", color=BLUE, markersize=3.5)
    axes.axhline(full, color=GREY, linestyle="--", linewidth=1, label="The model of all genes")
    if "no_genes" in table:
        bare = table.no_genes.iloc[0]
        axes.axhline(bare, color=GREY, linestyle=":", linewidth=1, label="Covariates alone")
    own = sizes.own.to_numpy(bool)
    axes.plot(counts[own], sizes[measure][own], "o", color=RED, label="This signature")
    ticks = [tick for tick in (1, 2, 5, 10, 20, 50, 100, 200, 500) if tick <= counts.max()]
    axes.set_xscale("log")
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.minorticks_off()
    axes.legend(fontsize=SMALL, loc="lower left", bbox_to_anchor=(0, 1), frameon=False)
    label_axes(axes, "Genes in the signature", f"Held-out {name}")
    return axes


def plot_gene_frequency(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """From `gene_frequency`: the signature's genes, and then the others that were chosen most."""
    shown = table.sort_values("in_signature", ascending=False, kind="stable")[:_MOST_GENES]
    shown, rows = shown.sort_index(), np.arange(len(shown))
    left = text_width(shown.gene) + 0.1
    axes = axes_on(ax, 2.2, max(0.125 * len(shown), 0.8), left=left, right=0.25, top=0.3)
    axes.barh(rows, shown.share, 0.7, color=np.where(shown.in_signature, BLUE, _OTHERS))
    axes.set(xlim=(0, 1), ylim=(len(shown) - 0.5, -0.5), yticks=[])
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    for row, gene in enumerate(shown.gene):
        write_beside(axes, gene, row, -0.05, ha="right", style="italic", fontsize=SMALL - 1)
    keys = [Patch(color=BLUE, label="In the signature"), Patch(color=_OTHERS, label="Others")]
    axes.legend(
        handles=keys,
        fontsize=SMALL,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=2,
        frameon=False,
        borderaxespad=0,
        handlelength=1,
    )
    label_axes(axes, "Folds that chose the gene")
    return axes
