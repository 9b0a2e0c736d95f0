"""The two classes of a yes/no outcome, as 1 and 0."""

import pandas as pd
from numpy.typing import ArrayLike

from oncograph.cohort.events import cell_key, heading_codes
from oncograph.cohort.words import keyed, spaced
from oncograph.errors import InputError, examples
from oncograph.io.cells import known_text
from oncograph.vocabulary.outcomes import LABEL_WORDS, NEGATIONS, NO_LABEL

_LABEL_WORDS = keyed(LABEL_WORDS)


def _class_key(label: str) -> str:
    """`ER+` and `ER-` are two classes, and `Yes` and `yes` are one."""
    sign = label[-1] if label[-1] in "+-" else ""
    return cell_key(label).removesuffix(sign) + sign


def _by_their_words(classes: list[str], stated: dict[str, float]) -> dict[str, float] | None:
    """Each class as 1 or 0, if the words say which is yes."""
    table = _LABEL_WORDS | stated
    if all(key in table for key in classes):
        meanings = {key: table[key] for key in classes}
        if len(classes) == 1 or len(set(meanings.values())) == 2:
            return meanings
    if len(classes) == 2:
        for yes, no in (classes, classes[::-1]):
            negated = [negation + yes for negation in NEGATIONS]
            if no in negated or (yes[-1], no[-1]) == ("+", "-"):
                return {yes: 1, no: 0}
    return None


def _as_asked(
    classes: list[str], positive: str, meanings: dict[str, float] | None
) -> dict[str, float] | None:
    """Each class as 1 or 0. Another table may write yes for what the training table called R."""
    asked = [_class_key(one.strip()) for one in positive.split(",") if one.strip()]
    if _class_key(positive) in classes:
        asked = [_class_key(positive)]
    if meanings and len(asked) == 1:
        side = meanings.get(asked[0], _LABEL_WORDS.get(asked[0]))
        if side is not None:
            return {key: float(value == side) for key, value in meanings.items()}
    if not set(asked) & set(classes):
        return None
    return {key: float(key in asked) for key in classes}


def encode_labels(
    labels: pd.Series | ArrayLike, positive: str | None = None
) -> tuple[pd.Series, str]:
    """Labels as 1.0 and 0.0, with NaN where unknown, and the class that became 1.

    Without `positive`, words such as yes and no, R and NR, or X and non-X decide. Of any other two
    classes the later in sort order is positive, as in scikit-learn. `positive` may list several
    classes, parted by commas.
    """
    cells = known_text(pd.Series(labels))
    cells = cells.mask(cells.isin([c for c in cells.dropna().unique() if spaced(c) in NO_LABEL]))
    keys = {label: _class_key(label) for label in cells.dropna().unique()}
    classes, name = sorted(set(keys.values())), cells.name or "y"
    meanings = _by_their_words(classes, heading_codes(cells))
    if positive:
        meanings = _as_asked(classes, positive, meanings)
        if meanings is None:
            raise InputError(
                f"{name!r} has no class {positive!r}, only {examples(keys, 6)}. Name one of them "
                "with --positive."
            )
    elif meanings is None:
        if len(classes) > 2:
            raise InputError(
                f"{name!r} has {len(classes):,} classes, {examples(sorted(keys), 6)}, and a yes/no "
                "outcome has two. Name those that count as yes with --positive."
            )
        meanings = {key: float(place) for place, key in enumerate(classes)}
    values = {label: meanings[key] for label, key in keys.items()}
    # The plainest spelling, so that 1.0 is reported as 1.
    yes = sorted((label.removesuffix(".0") for label in values if values[label]), key=len)
    if positive and ("," in positive or not yes):
        return cells.map(values).astype(float), positive
    return cells.map(values).astype(float), yes[0] if yes else "yes"
