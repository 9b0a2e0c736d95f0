"""How the tables of this package are written."""


def phrases(text: str) -> tuple[str, ...]:
    """The entries of a list that is parted by commas.

    Write them in lower case, with a space wherever a file may have a space, punctuation or
    nothing: `follow up` stands for `Follow-up`, `follow_up` and `followup`.
    """
    return tuple(" ".join(entry.split()) for entry in text.split(",") if entry.strip())


def meaning(value: float, text: str) -> dict[str, float]:
    """The entries of a list, which all stand for one number."""
    return dict.fromkeys(phrases(text), value)
