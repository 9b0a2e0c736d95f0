"""Self-contained HTML pages. Every value is escaped, and figures are inert images."""

import base64
import functools
import hashlib
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from oncograph.errors import listed
from oncograph.io.results import write_csv

Plot = Callable[[pd.DataFrame, Figure], Axes]

_STYLE = {
    "font.size": 10,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "oncograph",  # the same figure gives the same file
    "text.parse_math": False,  # a name with dollar signs is not a formula
}


def number(value: float | None, digits: int = 3, sign: str = "") -> str:
    if value is None or math.isnan(value):
        return "n/a"
    # An interval that starts at -0.000 must not look as if it stayed above zero.
    return f"{value:{sign or 'z'}.{digits}f}" if abs(value) < 1e5 else f"{value:.1e}"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else number(value, 3 if value < 0.1 else 2)


def p_is(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {p_value(value)}"


def ratio(value: float) -> str:
    """A hazard or odds ratio."""
    return ">1000" if value > 1000 else number(value, 2 if value < 10 else 1)


def interval(value: float, low: float, high: float, sign: str = "") -> str:
    value_text, low_text, high_text = (number(one, 3, sign) for one in (value, low, high))
    return f"{value_text} (95% interval {low_text} to {high_text})"


def _with_contents(html: str) -> str:
    """Fill an empty `nav` with links to the headings. Users' text is escaped, so it has no tags."""
    links: list[str] = []

    def anchored(heading: re.Match[str]) -> str:
        anchor = f"section-{len(links) + 1}"
        links.append(f'<a href="#{anchor}">{heading[1]}</a>')
        return f'<h2 id="{anchor}">{heading[1]}</h2>'

    html = re.sub(r"<h2>([^<]*)</h2>", anchored, html)
    return html.replace("<nav></nav>", f"<nav>{' '.join(links)}</nav>")


def _script_hash(script: str) -> str:
    """How a content security policy names the one script that may run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("oncograph.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {"number": number, "p": p_value, "count": "{:,}".format}
    environment.filters |= {"percent": "{:.1%}".format, "sha256": _script_hash}
    environment.filters |= {"p_is": p_is, "ratio": ratio, "exp": math.exp, "listed": listed}
    return environment


@dataclass(frozen=True)
class Page:
    """An HTML file in `folder`, with each figure also in `figures/`."""

    folder: Path
    file_name: str = "report.html"

    def figure(self, name: str, draw: Callable[..., Figure], *data: Any) -> str:
        """Save a figure as SVG, and return it as the source of an image."""
        path = self.folder / "figures" / f"{name}.svg"
        path.parent.mkdir(parents=True, exist_ok=True)
        with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
            draw(*data).savefig(path, metadata={"Date": None})
        return f"data:image/svg+xml;base64,{base64.b64encode(path.read_bytes()).decode()}"

    def plot(self, name: str, plot: Plot, table: pd.DataFrame) -> str:
        """`figure` for a plot of one table, which is saved beside it as CSV."""

        def draw() -> Figure:
            figure = Figure()
            plot(table, figure)
            return figure

        image = self.figure(name, draw)
        write_csv(self.folder / "figures" / f"{name}.csv", table)
        return image

    def write(self, template: str, **content: Any) -> None:
        html = _templates().get_template(template).render(version=version("oncograph"), **content)
        (self.folder / self.file_name).write_text(_with_contents(html), encoding="utf-8")
