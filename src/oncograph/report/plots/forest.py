"""Forest plots: of terms, of subgroups and of cohorts."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from oncograph.report.page import number, p_value, ratio
from oncograph.report.plots.style import (
    BLUE,
    GREY,
    SMALL,
    Canvas,
    axes_on,
    label_axes,
    text_width,
    write_beside,
)

# Each measure's name, and its value where there is no effect.
_MEASURES = {
    "hazard_ratio": ("Hazard ratio", 1.0),
    "odds_ratio": ("Odds ratio", 1.0),
    "c_index": ("C-index", 0.5),
    "auroc": ("AUROC", 0.5),
}
_RATIO_TICKS = np.array([0.05, 0.1, 0.2, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20])
_ROW_HEIGHT, _GAP = 0.25, 0.16


def _with_headings(table: pd.DataFrame) -> pd.DataFrame:
    """A row with `heading` set above the subgroups of each variable."""
    if "variable" not in table:
        return table.assign(heading=False).reset_index(drop=True)
    parts = []
    for variable, rows in table.groupby("variable", sort=False):
        heading = {"label": variable, "heading": True, "p": rows.interaction_p.iloc[0]}
        parts += [pd.DataFrame([heading]), rows.assign(heading=False, p=np.nan)]
    return pd.concat(parts, ignore_index=True)


def _text_columns(rows: pd.DataFrame, measure: str) -> dict[str, list[str]]:
    name, null = _MEASURES[measure]
    show = ratio if null == 1 else number
    estimates = [
        f"{show(value)} ({show(low)} to {show(high)})" if np.isfinite(value) else "not estimable"
        for value, low, high in rows[[measure, "ci_low", "ci_high"]].to_numpy(float)
    ]
    columns = {f"{name} (95% CI)": list(np.where(rows.heading, "", estimates))}
    if "events" in rows:
        counts = rows[["events", "patients"]].to_numpy(float)
        shares = ["" if np.isnan(n) else f"{events:,.0f}/{n:,.0f}" for events, n in counts]
        columns = {"Events/n": shares} | columns
    if "p" in rows:
        title = "Interaction p" if "variable" in rows else "p"
        columns[title] = ["" if np.isnan(p) else p_value(p) for p in rows.p]
    if "no_genes" in rows and rows.no_genes.notna().any():
        columns["No genes"] = ["" if np.isnan(c) else number(c) for c in rows.no_genes]
    return columns


def _scale(axes: Axes, values: pd.DataFrame, null: float) -> tuple[float, float]:
    """Set an axis that holds the values and the null, and return its ends."""
    known = np.append(values.to_numpy(float), null)
    low, high = np.nanmin(known), np.nanmax(known)
    if null != 1:
        return axes.set_xlim(max(low - 0.03, 0), min(high + 0.03, 1))
    low, high = np.clip(low / 1.1, 0.04, 0.68), np.clip(high * 1.1, 1.55, 25)
    ticks = _RATIO_TICKS[(low <= _RATIO_TICKS) & (high >= _RATIO_TICKS)]
    if high / low > 8:
        ticks = np.setdiff1d(ticks, [0.7, 1.5, 3])
    if high / low > 150:
        ticks = np.setdiff1d(ticks, [0.05, 0.2, 5, 20])
    axes.set_xscale("log")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    return axes.set_xlim(low, high)


def _draw_estimates(
    axes: Axes, rows: pd.DataFrame, measure: str, ends: tuple[float, float]
) -> None:
    pooled = rows.get("pooled", pd.Series(False, rows.index)).astype(bool)
    for row, one in rows[pooled].iterrows():
        corners = one[["ci_low", measure, "ci_high", measure]].to_numpy(float)
        axes.fill(corners, row + np.array([0, -0.3, 0, 0.3]), color="black", linewidth=0)
    single = rows[~pooled]
    axes.hlines(single.index, single.ci_low.clip(*ends), single.ci_high.clip(*ends), BLUE)
    sizes = 15 + 70 * single.weight / single.weight.max() if "weight" in rows else 28
    axes.scatter(single[measure], single.index, sizes, BLUE, marker="s", zorder=3)
    beyond = {"<": single.ci_low < ends[0], ">": single.ci_high > ends[1]}
    for end, (arrow, cut) in zip(ends, beyond.items(), strict=True):
        if cut.any():
            axes.plot([end] * cut.sum(), single.index[cut], arrow, color=BLUE, ms=4, clip_on=False)


def plot_forest(table: pd.DataFrame, ax: Canvas = None) -> Axes:
    """Draw estimates with their 95% intervals, a row each, between columns of text.

    Parameters
    ----------
    table : DataFrame
        From `Evidence.effects`, `Evidence.subgroups` or `Validation.forest`. Any table will do
        that has `label`, `ci_low`, `ci_high` and one of `hazard_ratio`, `odds_ratio`, `c_index`
        and `auroc`.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default on a new figure. The text stands outside the axes, so give a
        figure of your own `layout="constrained"`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    measure = next(name for name in _MEASURES if name in table)
    name, null = _MEASURES[measure]
    rows = _with_headings(table)
    columns = _text_columns(rows, measure)
    widths = [text_width([title, *cells]) + _GAP for title, cells in columns.items()]
    label_width = text_width(rows.label.astype(str)) + 2 * _GAP
    height = _ROW_HEIGHT * (len(rows) + 1)
    axes = axes_on(ax, 2.4, height, left=label_width + _GAP, right=sum(widths) + _GAP, top=0.05)

    others = {f"{measure}_alone": "Unadjusted", "no_genes": "Without genes"}
    others = {c: label for c, label in others.items() if c in rows and rows[c].notna().any()}
    ends = _scale(axes, rows[["ci_low", "ci_high", *others]], null)
    axes.vlines(null, -0.5, len(rows), GREY, ":", linewidth=1)
    _draw_estimates(axes, rows, measure, ends)
    for column, label in others.items():
        axes.plot(rows[column], rows.index + 0.27, "o", ms=3.5, mfc="white", mec=GREY, label=label)
        axes.legend(
            loc="upper center", frameon=False, fontsize=SMALL, borderaxespad=0, handletextpad=0
        )
    axes.set(ylim=(len(rows) - 0.4, -1.5), yticks=[])
    axes.spines["left"].set_visible(False)
    label_axes(axes, name)

    for row, label, heading in rows[["label", "heading"]].itertuples():
        indent = _GAP if "variable" in rows and not heading else 0
        write_beside(
            axes, str(label), row, indent - label_width, weight="bold" if heading else None
        )
    for (title, cells), right in zip(columns.items(), np.cumsum(widths), strict=True):
        write_beside(axes, title, -1, right, ha="right", weight="bold")
        for row, cell in enumerate(cells):
            if cell:
                write_beside(axes, cell, row, right, ha="right")
    return axes
