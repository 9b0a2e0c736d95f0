"""Headings and cells as words, to be looked up in the tables of `oncograph.vocabulary`."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache

_BEFORE_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[a-z0-9]+|[^\W_a-z0-9]+")
_GEO_CHANNEL = re.compile(r"[:._]ch[12]$")
_CODE = re.compile(r"(?<![\d.])(\d)(?!\d)")
# "(yes/no)", "(I-IV)" and "(1=dead, 0=alive)" say how a column is coded, and not what it holds.
_LEGEND = re.compile(r"(?i)[(\[][^()\[\]]*(\d *[=:]|[=:] *\d|\w */ *(no?|1|0)\b|\b[01i]-[1-4iv]).*")


@lru_cache(maxsize=4096)
def spaced(text: str) -> str:
    """Lower-case words with one space between them: `clinicalT_stage` is `clinical t stage`."""
    plain = _BEFORE_CAPITAL.sub(" ", unicodedata.normalize("NFKC", text)).lower()
    return " ".join(_WORD.findall(plain.replace("%", " percent ")))


def joined(text: str) -> str:
    """The letters and digits alone, so that `Disease Free` and `DiseaseFree` are one."""
    return spaced(text).replace(" ", "")


def keyed(table: Mapping[str, float]) -> dict[str, float]:
    """A table of the vocabulary, to be looked up with `joined` text."""
    return {joined(phrase): value for phrase, value in table.items()}


def _pattern(phrase: str, *, whole: bool) -> str:
    pattern = phrase.replace(" ", " ?")
    # Chinese has no spaces between words.
    return f"(?<![a-z0-9]){pattern}(?![a-z0-9])" if whole and phrase.isascii() else pattern


@lru_cache(maxsize=64)
def any_of(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """Finds any of the phrases as whole words in `spaced` text, the longest first."""
    ordered = sorted(phrases, key=len, reverse=True)
    return re.compile("|".join(_pattern(phrase, whole=True) for phrase in ordered))


def mentions(text: str, phrases: tuple[str, ...]) -> bool:
    return bool(any_of(phrases).search(spaced(text)))


class Lexicon:
    """Phrases under their meanings. A phrase that is listed twice has its first meaning."""

    def __init__(self, table: Mapping[str, Iterable[str]]) -> None:
        self._table = table

    @cached_property
    def _meanings(self) -> dict[str, str]:
        listed = reversed(list(self._table.items()))
        return {phrase.replace(" ", ""): name for name, phrases in listed for phrase in phrases}

    @cached_property
    def _finder(self) -> re.Pattern[str]:
        # Words may run together, as in `futime`, but a single letter must stand alone: else the
        # gene OSM would be overall survival in months.
        phrases = sorted(dict.fromkeys(p for listed in self._table.values() for p in listed))
        phrases.sort(key=lambda phrase: -len(phrase.replace(" ", "")))
        return re.compile(f" ?({'|'.join(_pattern(p, whole=len(p) == 1) for p in phrases)})")

    def meanings(self, text: str) -> frozenset[str]:
        """What the words of `text` mean. Empty unless every one of them is known."""
        words, place, found = spaced(text), 0, set()
        while place < len(words):
            if not (match := self._finder.match(words, place)):
                return frozenset()
            found.add(self._meanings[match[1].replace(" ", "")])
            place = match.end()
        return frozenset(found)


def _nearest_phrase(words: list[str], table: Mapping[str, float], *, last: bool) -> float | None:
    """The meaning of the longest run of first or last words that the table has."""
    for count in range(len(words), 0, -1):
        phrase = "".join(words[-count:] if last else words[:count])
        if phrase in table:
            return table[phrase]
    return None


def stated_codes(heading: str, table: Mapping[str, float]) -> dict[str, float]:
    """What each code means by a heading such as `Censor (alive=0; dead=1)`, in a `keyed` table.

    The punctuation may be gone, as R leaves it: `status..1.dead..0.alive.`.
    """
    parts = _CODE.split(spaced(heading))
    codes, texts = parts[1::2], [part.split() for part in parts[::2]]
    if len(codes) < 2 and not re.search("[=:]", unicodedata.normalize("NFKC", heading)):
        return {}
    code_is_last = not texts[-1]
    stated = {}
    for code, words in zip(codes, texts[:-1] if code_is_last else texts[1:], strict=True):
        if (value := _nearest_phrase(words, table, last=code_is_last)) is not None:
            stated[code] = value
    return stated


def without_legend(heading: str, table: Mapping[str, float]) -> str:
    """A heading without what it says of its coding, in brackets or in the words of `table`."""
    name = _LEGEND.sub("", _GEO_CHANNEL.sub("", unicodedata.normalize("NFKC", heading)))
    if len(stated_codes(name, table)) < 2:
        return name
    first, *_, last = _CODE.split(spaced(name))
    # Where the codes follow their words, the word before the first code is the legend's.
    return first if last else first.strip().rpartition(" ")[0]
