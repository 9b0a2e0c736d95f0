"""An explanation's findings in a few sentences."""

import pandas as pd

from oncograph.errors import listed
from oncograph.explain.result import Explanation
from oncograph.explain.set_tests import LEVEL

_NAMED = 2


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def significant_programmes(result: Explanation) -> pd.DataFrame:
    """Those that hold beside the covariates, and then those that hold only without them."""
    table = result.programmes
    beside = table[table.p_with_covariates <= LEVEL]
    beside = beside.sort_values("z_with_covariates", key=abs, ascending=False)
    return pd.concat([beside, table[(table.p <= LEVEL) & (table.p_with_covariates > LEVEL)]])


def significant_modules(result: Explanation) -> pd.DataFrame:
    """In the same way. One that points the other way without the covariates does not count."""
    table = result.module_summary
    alone = (table.p_alone <= LEVEL) & (table.z * table.z_alone > 0)
    return table[(table.p <= LEVEL) | alone]


def _leading(programmes: pd.DataFrame, z: pd.Series) -> str:
    sides = {"harmful": programmes.programme[z > 0], "protective": programmes.programme[z < 0]}
    return " ".join(
        f"Most {side}: {'; '.join(names[:_NAMED])}." for side, names in sides.items() if len(names)
    )


def _programme_sentences(result: Explanation) -> list[str]:
    found, tested = significant_programmes(result), counted(len(result.programmes), "programme")
    if found.empty:
        return [f"None of {tested} goes with the outcome by more than chance."]
    beside = found.p_with_covariates <= LEVEL
    sentence = f"Of {tested}, {len(found)} {'goes' if len(found) == 1 else 'go'} with the outcome"
    if result.adjusted:
        verb = "hold" if beside.sum() > 1 else "holds"
        sentence += f", and {beside.sum() or 'none'} {verb} beside the covariates"
    return [f"{sentence}.", _leading(found, found.z_with_covariates.where(beside, found.z))]


def _module_sentences(result: Explanation) -> list[str]:
    modules = result.module_summary[result.module_summary.p <= LEVEL]
    counts = {"network module": len(modules), "single gene": int((result.genes.p <= LEVEL).sum())}
    found = [counted(count, noun) for noun, count in counts.items() if count]
    subject = listed(found) if found else "no network module and no single gene"
    verb = "stand" if sum(counts.values()) > 1 else "stands"
    sentences = [f"{subject.capitalize()} {verb} out from chance."]
    if result.adjusted:
        sentences = [f"Beside the covariates, {subject} {verb} out."]
    if len(modules):
        first = modules.iloc[0]
        genes = ", ".join(first.top_genes.split()[:3])
        name = f"{first['name']} ({genes})" if first["name"] else f"genes like {genes}"
        sentences.append(f"The leading module is {first.effect}: {name}.")
    return sentences


def verdict(result: Explanation) -> str:
    """What goes with the outcome by more than chance, or that nothing does."""
    if not result.permutations:
        leading = ", ".join(result.genes.gene[:3])
        return f"The model leans most on {leading}. Whether that is more than chance is untested."
    programmes = _programme_sentences(result) if len(result.programmes) else []
    return " ".join([*programmes, *_module_sentences(result)])
