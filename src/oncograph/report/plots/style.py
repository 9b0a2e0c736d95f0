"""What the plots share: colours, a place to draw, and text beside the axes."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, RED, GREEN, GREY = "#0072B2", "#E69F00", "#D55E00", "#009E73", "#777777"
POINTS_PER_INCH = 72
SMALL = 8.5

# An empty figure is given the size that suits the plot, as a new one is.
Canvas = Axes | Figure | None


def axes_on(
    canvas: Canvas,
    width: float,
    height: float,
    *,
    left: float = 0.65,
    right: float = 0.15,
    bottom: float = 0.5,
    top: float = 0.15,
) -> Axes:
    """The axes to draw on. Sizes and margins are in inches.

    Fixed margins spare a layout engine, which would more than double the time of drawing.
    """
    if canvas is None:
        from matplotlib import pyplot

        canvas = pyplot.figure()
    if isinstance(canvas, Figure):
        across, up = left + width + right, bottom + height + top
        canvas.set_layout_engine("none")
        canvas.set_size_inches(across, up)
        canvas = canvas.add_axes((left / across, bottom / up, width / across, height / up))
    canvas.spines[["top", "right"]].set_visible(False)
    canvas.tick_params(labelsize=SMALL)
    return canvas


def text_width(texts: Iterable[str]) -> float:
    """That of the widest, in inches, with room for bold type."""
    font = FontProperties(size=SMALL, weight="bold")
    longest = sorted(texts, key=len)[-3:]
    widths = [text_to_path.get_text_width_height_descent(t, font, False)[0] for t in longest]
    return max(widths, default=0) / POINTS_PER_INCH


def write(
    axes: Axes,
    text: str,
    at: tuple[float, float],
    coordinates: tuple[str, str],
    shift: tuple[float, float] = (0, 0),
    fontsize: float = SMALL,
    **style: Any,
) -> None:
    """Plain text `shift` inches from a point, even outside the axes."""
    axes.annotate(
        text,
        at,
        (shift[0] * POINTS_PER_INCH, shift[1] * POINTS_PER_INCH),
        xycoords=coordinates,
        textcoords="offset points",
        annotation_clip=False,
        parse_math=False,  # a name with dollar signs is not a formula
        fontsize=fontsize,
        va="center",
        **style,
    )


def write_beside(axes: Axes, text: str, row: float, inches: float, **style: Any) -> None:
    """Text at the height `row`: left of the axes for negative `inches`, and else right of them."""
    write(axes, text, (int(inches > 0), row), ("axes fraction", "data"), (inches, 0), **style)


def label_axes(axes: Axes, x: str, y: str = "") -> None:
    axes.set_xlabel(x, fontsize=SMALL + 1, parse_math=False)
    axes.set_ylabel(y, fontsize=SMALL + 1, parse_math=False)


def diagonal(axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color="black", linestyle=":", linewidth=0.8)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
