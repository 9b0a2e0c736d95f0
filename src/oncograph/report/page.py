"""Self-contained HTML pages. Every value is escaped, and figures are inert images."""

import base64
import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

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
    return f"{value:{sign}z.{digits}f}" if abs(value) < 1e5 else f"{value:.1e}"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else number(value, 3 if value < 0.1 else 2)


def _script_hash(script: str) -> str:
    """How a content security policy names the one script that may run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@dataclass(frozen=True)
class Page:
    """`report.html` in `folder`, with each figure also in `figures/`."""

    folder: Path

    def figure(self, name: str, draw: Callable[..., Figure], *data: Any) -> str:
        """Save a figure as SVG, and return it as the source of an image."""
        path = self.folder / "figures" / f"{name}.svg"
        path.parent.mkdir(exist_ok=True)
        with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
            draw(*data).savefig(path, metadata={"Date": None})
        return f"data:image/svg+xml;base64,{base64.b64encode(path.read_bytes()).decode()}"

    def write(self, template: str, **content: Any) -> None:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("oncograph.report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
        )
        environment.filters |= {"number": number, "p": p_value, "count": "{:,}".format}
        environment.filters |= {"percent": "{:.1%}".format, "sha256": _script_hash}
        html = environment.get_template(template).render(version=version("oncograph"), **content)
        (self.folder / "report.html").write_text(html, encoding="utf-8")
