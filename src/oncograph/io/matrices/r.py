"""The expression matrix among the objects of an R file."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError, examples
from oncograph.io.clinical import part_of, table_from_frame
from oncograph.io.frames import describes_patients
from oncograph.io.matrices.annotated import annotated_matrix, unit_rank, with_genes_of_probes
from oncograph.io.matrices.frames import matrix_from_frame
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.r_objects import EXPORT_FROM_R, Experiment, read_r_objects

_SAVE_ONE = 'In R, save the one to use with saveRDS(x, "x.rds"), and give that file.'


def _size(found: pd.DataFrame | Experiment) -> float:
    if isinstance(found, Experiment):
        return len(found.features) * len(found.samples)
    # Numbers that were kept as text count too, if less.
    return len(found) * sum(1 if kind.kind in "iuf" else 0.1 for kind in found.dtypes)


def _expression_among(objects: dict[str, pd.DataFrame | Experiment]) -> str:
    """The one that is clearly the largest, or the best unit where one matrix comes in several."""
    sizes = {name: _size(found) for name, found in objects.items()}
    # In a small panel's file, the clinical table may be somewhat the larger.
    for name, found in objects.items():
        if isinstance(found, pd.DataFrame) and describes_patients(found):
            sizes[name] /= 3
    large = sorted((n for n in sizes if sizes[n] >= 0.6 * max(sizes.values())), key=unit_rank)
    alike = len({sizes[name] for name in large}) == 1
    if len(large) > 1 and not (alike and unit_rank(large[0]) < unit_rank(large[1])):
        raise InputError(f"It holds several matrices: {examples(large, 10)}. {_SAVE_ONE}")
    return large[0]


def _from_experiment(experiment: Experiment, path: Path) -> Matrix:
    if not experiment.assays:
        raise InputError(f"Its assays are not matrices that the file holds. {EXPORT_FROM_R}")
    name, notes = min(experiment.assays, key=unit_rank), []
    if len(experiment.assays) > 1:
        notes.append(f"Took the assay {name!r}, of {examples(experiment.assays, 10)}.")
    features, values = experiment.features, experiment.assays[name].to_numpy()
    if values.shape != (len(features), len(experiment.samples)) or values.dtype.kind not in "iuf":
        raise InputError(f"Its assay {name!r} does not fit its features. {EXPORT_FROM_R}")
    if experiment.is_array:
        features = with_genes_of_probes(features, notes)
    return annotated_matrix(values, features, experiment.samples, path, notes)


def read_r_matrix(path: Path) -> Matrix:
    """Data frames of patients in the same file come with it, as clinical tables."""
    objects = read_r_objects(path)
    name = _expression_among(objects)
    found = objects.pop(name)
    if isinstance(found, Experiment):
        matrix = _from_experiment(found, path)
    elif isinstance(found.columns, pd.RangeIndex):
        raise InputError("Its matrix has no column names. Set them in R, and save it again.")
    else:
        if isinstance(found.index, pd.RangeIndex):
            found.index += 1  # as R numbers its rows
        matrix = matrix_from_frame(found)
    if not objects:
        return matrix
    tables = {
        part_of(path, other): table_from_frame(frame)
        for other, frame in objects.items()
        if isinstance(frame, pd.DataFrame) and describes_patients(frame)
    }
    note = f"Took the R object {name!r} for expression, and not {examples(objects)}."
    return replace(matrix, tables=matrix.tables | tables, notes=(note, *matrix.notes))
