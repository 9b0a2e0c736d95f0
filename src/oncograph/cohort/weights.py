"""A table of genes and weights, as a paper or `signature.csv` gives it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from oncograph.cohort.gene_lists import gene_column
from oncograph.cohort.genes import GeneTable
from oncograph.errors import InputError, examples
from oncograph.io.cells import name_key, to_numbers
from oncograph.stats.outcome import Array

_WEIGHT = ("coef", "weight", "beta", "estimate", "loghr", "lnhr", "loghazard", "logor", "logodds")
_RATIO = ("hr", "hazardratio", "or", "oddsratio", "expcoef", "expbeta")
# What R calls a lone column of coefficients.
_NAMELESS = ("", "x", "s0", "s1", "v1", "1")
_MEND = "Give a table with the columns `gene` and `coefficient`."


@dataclass(frozen=True, eq=False, repr=False)
class GeneWeights:
    """The score is the sum of `coefficients` x (log expression - `centres`) / `scales`.

    Without the last two, the weights are for the log values as they are. A NaN in them stands for
    a gene that was standardised, by numbers that are unknown.
    """

    name: str
    genes: list[str]
    coefficients: Array
    centres: Array | None
    scales: Array | None

    def __repr__(self) -> str:
        return f"GeneWeights({self.name}, {len(self.genes)} genes)"


def _numbers(cells: pd.Series) -> Array:
    # A typeset table has a true minus sign or a dash, and R prints a dot for a zero.
    text = cells.str.replace("^\\s*[\u2212\u2013]\\s*", "-", regex=True).replace(".", "0")
    return np.asarray(to_numbers(text), float)


def _coefficients(table: pd.DataFrame, genes: list[str]) -> Array:
    """From the columns beside the genes. A ratio becomes its logarithm."""
    keys = {name_key(name): name for name in table}
    named = [
        key
        for key in keys
        if any(word in key for word in _WEIGHT) and not key.startswith(("se", "std", "exp"))
    ]
    plain = [key for key in named if key in ("coefficient", *_WEIGHT)]
    ratios = [key for key in keys if key in _RATIO]
    found = plain[:1] or named or ratios or [key for key in keys if key in _NAMELESS]
    if len(found) != 1:
        raise InputError(f"It is unclear which of {examples(table, 6)} holds the weights. {_MEND}")
    values = _numbers(cells := table[keys[found[0]]])
    is_ratio = found[0] in _RATIO
    if (unusable := np.isnan(values) | (is_ratio & (values <= 0))).any():
        raise InputError(
            f"The column {cells.name!r} has no usable number for "
            f"{examples(np.array(genes)[unusable])}. Give each gene one, or leave it out."
        )
    return np.log(values) if is_ratio else values


def _standardisation(table: pd.DataFrame) -> tuple[Array | None, Array | None]:
    columns = {name_key(name).replace("center", "centre"): table[name] for name in table}
    if ("centre" in columns) != ("scale" in columns):
        raise InputError("It has only one of the columns `centre` and `scale`. Give both or none.")
    if "centre" not in columns:
        return None, None
    if ((scales := _numbers(columns["scale"])) <= 0).any():
        raise InputError("The column `scale` must be above 0. Give each gene's SD.")
    return _numbers(columns["centre"]), scales


def gene_weights(name: str, table: pd.DataFrame, known: GeneTable) -> GeneWeights:
    """`table` holds text. Two columns need no header."""
    if table.shape[1] == 2 and known.knows(table.columns[0]):
        first = pd.DataFrame([table.columns], columns=table.columns)
        if not np.isnan(_numbers(first.iloc[:, 1])[0]):
            table = pd.concat([first, table]).set_axis(["gene", "coefficient"], axis=1)
    if table.empty or (place := gene_column(table, known)) is None:
        raise InputError(f"It has no column of genes. {_MEND}")
    ids = table.iloc[:, place].fillna("").str.strip()
    is_gene = ~ids.map(name_key).isin(["", "intercept"]).to_numpy()
    ids, table = ids[is_gene].tolist(), table.drop(columns=table.columns[place])[is_gene]
    known.require_human(ids)
    genes = pd.Index(known.names(ids))
    coefficients, (centres, scales) = _coefficients(table, ids), _standardisation(table)
    used = coefficients != 0
    if not used.any():
        raise InputError(f"No gene has a weight other than 0. {_MEND}")
    if (repeated := genes[used].duplicated()).any():
        raise InputError(
            f"It lists {examples(genes[used][repeated])} twice, perhaps under two ids. Keep one "
            "row for each gene, with the sum of its weights."
        )
    if centres is not None and scales is not None:
        centres, scales = centres[used], scales[used]
    return GeneWeights(name, genes[used].tolist(), coefficients[used], centres, scales)
