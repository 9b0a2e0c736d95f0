"""R's .rds and .RData files, as DataFrames. They are parsed, and nothing in them is run."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from oncograph.errors import InputError, examples
from oncograph.io.limits import check_size

R_SUFFIXES = (".rds", ".rdata", ".rda")
EXPORT_FROM_R = 'In R, save the table or matrix `x` with write.csv(x, "x.csv"), and give that file.'
# The kinds of object that hold data. Functions, formulas and the like are passed over.
_DATA_TYPES = ("SYM", "LIST", "ENV", "CHAR", "LGL", "INT", "REAL", "STR", "VEC", "S4", "REF")

Attributes = Mapping[str, Any]


@dataclass(frozen=True)
class Experiment:
    """An ExpressionSet or a SummarizedExperiment. Each assay is (features, samples)."""

    assays: dict[str, pd.DataFrame]
    features: pd.DataFrame
    samples: pd.DataFrame
    is_array: bool


def _is_text(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "UO"


def _data_frame(columns: Any, row_names: Any, rows: int) -> pd.DataFrame:
    """A matrix such as `Surv` becomes several columns. Lists and tables are left out."""
    plain: dict[str, Any] = {}
    for name, cells in dict(columns or {}).items():
        if getattr(cells, "ndim", 0) == 2 and hasattr(cells, "to_pandas"):
            plain |= {f"{name}.{part}": own.to_numpy() for part, own in cells.to_pandas().items()}
        if getattr(cells, "ndim", 0) != 1:
            continue
        if np.ma.isMaskedArray(cells):
            kind = float if cells.dtype.kind == "i" else object
            cells = np.ma.filled(cells.astype(kind), np.nan)
        plain[str(name)] = getattr(cells, "values", cells)
    index = pd.RangeIndex(rows) if row_names is None else pd.Index(np.asarray(row_names))
    return pd.DataFrame(plain, index)


def _from_data_frame(columns: Any, attributes: Attributes) -> pd.DataFrame | None:
    names, row_names = attributes.get("names", []), attributes["row.names"]
    if len(set(names)) < len(names):  # the parser has kept only the last of each
        repeated = pd.Index(names)[pd.Index(names).duplicated()]
        raise InputError(f"A data frame repeats the columns {examples(repeated)}. {EXPORT_FROM_R}")
    if np.ma.is_masked(row_names):  # R's own row numbers are stored as NA and their count
        return _data_frame(columns, None, abs(row_names[1]))
    return _data_frame(columns, row_names, len(row_names))


def _from_bioconductor_frame(frame: Any, _: Attributes) -> pd.DataFrame:
    names = frame.rownames if _is_text(frame.rownames) else None
    return _data_frame(frame.listData, names, frame.nrows[0])


def _from_date(days: Any, _: Attributes) -> pd.Index:
    days = np.ma.filled(np.ma.asarray(days, float), np.nan)
    return pd.to_datetime(days, unit="D", errors="coerce").strftime("%Y-%m-%d")


def _from_time(seconds: Any, attributes: Attributes) -> pd.Index:
    seconds = np.ma.filled(np.ma.asarray(seconds, float), np.nan)
    moments = pd.to_datetime(seconds, unit="s", utc=True, errors="coerce")
    zone = str(attributes.get("tzone", [""])[0]) or "UTC"
    return moments.tz_convert(zone).strftime("%Y-%m-%d %H:%M:%S")


def _from_labelled(codes: Any, attributes: Attributes) -> Any:
    """A column that haven took from Stata or SPSS. Its codes mean nothing without their labels."""
    labels = attributes.get("labels", ())
    if not hasattr(labels, "to_series"):
        return codes
    names = {code: name for name, code in labels.to_series().items()}
    return np.array([names.get(code, code) for code in codes.tolist()], object)


def _from_sparse(matrix: Any, _: Attributes) -> pd.DataFrame:
    rows, columns = map(int, matrix.Dim)
    check_size(rows, columns)
    values = sparse.csc_array((matrix.x, matrix.i, matrix.p), (rows, columns))
    values.check_format()
    return pd.DataFrame(values.toarray(), *matrix.Dimnames)


_CLASSES = {
    "data.frame": _from_data_frame,
    "DFrame": _from_bioconductor_frame,
    "DataFrame": _from_bioconductor_frame,
    "Date": _from_date,
    "POSIXct": _from_time,
    "haven_labelled": _from_labelled,
    "dgCMatrix": _from_sparse,
}


def _tag(pair: Any) -> object:
    symbol = pair.tag and (pair.tag.referenced_object or pair.tag)
    return symbol and symbol.value.value


def _simplify(root: Any) -> None:
    """Take out what conversion can fail on: all that is not data, and the names of axes."""
    from rdata.parser import RObject, RObjectType

    waiting, seen = [root], set()
    while waiting:
        part = waiting.pop()
        if not isinstance(part, RObject) or id(part) in seen:
            continue
        seen.add(id(part))
        kind = part.info.type.name
        if kind not in _DATA_TYPES and not kind.endswith("ENV"):
            part.info = replace(part.info, type=RObjectType.NILVALUE, object=False)
            part.attributes = None
        elif kind in ("LIST", "VEC"):
            waiting += part.value
            if kind == "LIST" and _tag(part) == b"dimnames":
                part.value[0].attributes = None
        elif kind == "REAL":  # R's NA is a NaN of its own, on which NumPy's casts warn
            part.value = np.where(np.isnan(part.value), np.nan, part.value)
        elif kind == "ENV":
            waiting += vars(part.value).values()
        waiting += [part.attributes, part.referenced_object]


def _as_frame(value: Any) -> pd.DataFrame | None:
    """A data frame, or a matrix of numbers, which the parser gives as a NumPy or xarray array."""
    if isinstance(value, pd.DataFrame):
        return value
    if getattr(value, "ndim", 0) != 2:
        return None
    if isinstance(value, np.ndarray):
        return pd.DataFrame(value)
    return value.to_pandas().rename_axis(index=None, columns=None)


def _frames(assays: Any) -> dict[str, pd.DataFrame]:
    named = assays.items() if isinstance(assays, Mapping) else enumerate(assays, 1)
    frames = {str(name): _as_frame(values) for name, values in named}
    return {name: frame for name, frame in frames.items() if frame is not None}


def _feature_table(experiment: Any) -> pd.DataFrame:
    """A SummarizedExperiment keeps it in one of three places."""
    owner = named = getattr(experiment, "rowRanges", experiment)
    for slot in ("ranges", "partitioning"):  # of GRanges and GRangesList
        named = getattr(owner, slot, named)
    features = owner.elementMetadata
    return features.set_axis(named.NAMES) if _is_text(named.NAMES) else features


def _as_experiment(value: Any) -> Experiment | None:
    if hasattr(value, "assayData"):
        assays = _frames(value.assayData)
        assays = {"exprs": assays["exprs"]} if "exprs" in assays else assays
        return Experiment(assays, value.featureData.data, value.phenoData.data, is_array=True)
    if hasattr(value, "colData") and hasattr(value, "assays"):
        assays = _frames(value.assays.data.listData)
        return Experiment(assays, _feature_table(value), value.colData, is_array=False)
    return None


def _found_in(value: Any, name: str, depth: int) -> Iterator[tuple[str, pd.DataFrame | Experiment]]:
    frame = _as_frame(value)
    if frame is not None:
        if frame.size:
            yield name, frame
    elif experiment := _as_experiment(value):
        yield name, experiment
    elif isinstance(value, dict | list) and depth:
        for key, part in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _found_in(part, f"{name}${key}" if name else str(key), depth - 1)


def read_r_objects(path: Path) -> dict[str, pd.DataFrame | Experiment]:
    """The tables, matrices and experiments of a file, and of lists in it, by their names."""
    import rdata

    try:
        with warnings.catch_warnings(action="ignore"):  # one for each class that it does not know
            parsed = rdata.parser.parse_file(path)
            _simplify(parsed.object)
            classes = {**rdata.conversion.DEFAULT_CLASS_MAP, **_CLASSES}
            content = rdata.conversion.convert(parsed, classes, default_encoding="utf-8")
            found = dict(_found_in(content, "", depth=2))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # the parser has no error type of its own
        raise InputError(
            f"It is damaged, or holds an R object that cannot be read ({error!r:.100}). "
            f"{EXPORT_FROM_R}"
        ) from error
    if not found:
        kinds = getattr(content, "class", [])
        held = f"an object of class {examples(kinds)}, and " if len(kinds) else ""
        raise InputError(
            f"It holds {held}no matrix of numbers, data frame, ExpressionSet or "
            f"SummarizedExperiment. {EXPORT_FROM_R}"
        )
    return found
