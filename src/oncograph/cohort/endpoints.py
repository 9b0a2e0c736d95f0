"""The record of which outcome was read, and from which columns."""

from dataclasses import dataclass
from typing import Literal

from oncograph.vocabulary.outcomes import ENDPOINTS

__all__ = ["ENDPOINTS", "ENDPOINT_CODES", "PER_YEAR", "Endpoint", "TimeUnit"]

TimeUnit = Literal["days", "months", "years"]
PER_YEAR: dict[TimeUnit, float] = {"days": 365.0, "months": 12.0, "years": 1.0}
ENDPOINT_CODES = {name: code for code, name in ENDPOINTS.items()}


@dataclass(frozen=True)
class Endpoint:
    """Which outcome was read, and from which columns.

    It is plain data: save `dataclasses.asdict(endpoint)` as JSON, and load it with `Endpoint(**)`.

    Attributes
    ----------
    name : str
        The outcome as reports name it.
    time, event : str
        The headings of the times, and of the events or labels. `time` is empty for a yes/no
        outcome. Where `event` is empty, whoever has a `time` had the event.
    entry : str, optional
        The heading of delayed entry times.
    unit : {"days", "months", "years"}, optional
        None where nothing says what it is.
    follow_up : tuple of str
        The headings of the censored patients' times, where `time` has those of the events.
    start : str, optional
        The heading of the dates on which follow-up began, where the times are dates.
    kind : {"standard", "columns", "label", "built-in"}
        How the outcome was named: by a code such as OS, or by default; by its time and event
        columns; by a yes/no column; or as one of the metastasis endpoints.
    code : str, optional
        The value of `--endpoint`. None for the user's own columns, and for plain headings such as
        `time` and `status`, which do not say which event they mean.
    positive : str, optional
        The class of a label column that counts as yes, as that column spells it.
    """

    name: str
    time: str
    event: str
    entry: str | None = None
    unit: TimeUnit | None = None
    follow_up: tuple[str, ...] = ()
    start: str | None = None
    kind: Literal["standard", "columns", "label", "built-in"] = "standard"
    code: str | None = None
    positive: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "follow_up", tuple(self.follow_up))  # JSON gives a list

    def options(self) -> dict[str, str]:
        """The arguments of `read_cohort` that read the same outcome in another table.

        The unit and any delayed entry belong to a table, and are not among them.
        """
        if self.kind == "columns":
            options = {"time": self.time, "event": self.event, "start": self.start}
        elif self.kind == "label":
            options = {"label": self.event, "positive": self.positive}
        else:
            # Overall survival is the default, which accepts plain headings too.
            options = {"endpoint": None if self.code == "OS" else self.code}
        return {name: value for name, value in options.items() if value}

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.time, *self.follow_up, self.start, self.event) if name]
