"""Numbers and lists as a report writes them."""

from oncograph.report.page import number, p_value

__all__ = ["number", "p_value"]


def p_is(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {p_value(value)}"


def ratio(value: float) -> str:
    """A hazard or odds ratio."""
    return number(value, 2 if value < 10 else 1) if value < 1000 else ">1000"
