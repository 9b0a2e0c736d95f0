"""How a model draws on the atlas, and keeps out of it the patients that it is judged on."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from oncograph.atlas.planning import AtlasPlan, cancer_given, examine, studies_named
from oncograph.atlas.pooling import LEAST_GENES, names_are_mixed_up
from oncograph.atlas.prior import AtlasPrior
from oncograph.atlas.studies import Atlas, joined, open_atlas
from oncograph.cohort.cancers import COHORT
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.samples import id_hashes
from oncograph.errors import InputError
from oncograph.models.inputs import Training
from oncograph.models.preprocessing.columns import gene_columns
from oncograph.stats.outcome import Array, Outcome

if TYPE_CHECKING:
    from oncograph.models.estimator import Model

M = TypeVar("M", bound="Model")
# It ends a borrowed study's name, which the package's atlas may have too.
BORROWED = " (borrowed)"


@dataclass(frozen=True, eq=False, repr=False)
class Borrowed:
    """The user's own cohorts, fitted as more studies of the atlas. `read_borrowed` makes one.

    Attributes
    ----------
    atlas : Atlas
        The studies.
    patient_hashes : list of ndarray
        For each, hashes of those ids that mean the same patient in any file.
    notes : list of str
        What was read and left out.
    """

    atlas: Atlas
    patient_hashes: list[Array]
    notes: list[str]

    def __repr__(self) -> str:
        return f"Borrowed({', '.join(self.cohorts)})"

    @property
    def cohorts(self) -> list[str]:
        """The names of the cohorts."""
        return [study.removesuffix(BORROWED) for study in self.atlas.studies]

    def holding(self, patients: pd.Index) -> list[str]:
        """The studies that have any of these ids."""
        hashes, studies = (
            id_hashes(patients),
            zip(self.atlas.studies, self.patient_hashes, strict=True),
        )
        return [study for study, own in studies if np.isin(hashes, own).any()]


def source_of(model: "Model") -> str:
    return model.atlas.source if isinstance(model.atlas, AtlasPlan) else model.atlas


def _whole_atlas(model: "Model") -> Atlas:
    atlas = open_atlas(source_of(model))
    return joined([atlas, model.borrowed.atlas]) if model.borrowed else atlas


def asked_out(model: "Model") -> list[str]:
    """The studies that `leave_out` names."""
    if not model.leave_out or not (atlas := _whole_atlas(model)).studies:
        return []
    return studies_named(
        atlas, [model.leave_out] if isinstance(model.leave_out, str) else model.leave_out
    )


def check_parameters(model: "Model") -> None:
    if not isinstance(model.atlas, str | AtlasPlan):
        raise InputError(f"atlas cannot be {model.atlas!r}. Give auto, none or a file's path.")
    if not isinstance(model.borrowed, Borrowed | None):
        raise InputError("borrowed must be what oncograph.read_borrowed returns.")
    if model.cancer is not None:
        cancer_given(str(model.cancer))
    if model.uses_atlas:
        if source_of(model) != "auto":
            open_atlas(source_of(model))
        asked_out(model)


def examined(
    model: "Model", X: pd.DataFrame, outcome: Outcome | None, name: str | None
) -> tuple[dict[str, list[str]], list[str]]:
    """The cancer of each cohort in `X`, and the studies, shipped or borrowed, that hold any."""
    expression = X[gene_columns(X, [*(model.covariates or ()), *model.label_columns, COHORT])]
    cohort = np.array(X[COHORT].astype(str) if COHORT in X else [name or ""] * len(X), object)
    cancer = None if model.cancer is None else cancer_given(model.cancer)
    about = expression, cohort, outcome, cancer, model.gene_names
    cancers, held = examine(open_atlas(source_of(model)), *about)
    if model.borrowed:
        held += model.borrowed.holding(X.index) + examine(model.borrowed.atlas, *about)[1]
    return cancers, list(dict.fromkeys(held))


def plan_for(model: "Model", X: pd.DataFrame, outcome: Outcome, name: str | None) -> AtlasPlan:
    if isinstance(model.atlas, AtlasPlan):
        source, cancers, held = model.atlas.source, model.atlas.cancers, model.atlas.left_out
    else:
        source, (cancers, held) = model.atlas, examined(model, X, outcome, name)
    return AtlasPlan(source, cancers, list(dict.fromkeys(held + asked_out(model))))


def settled_plan(model: "Model", cohort: Cohort | None) -> AtlasPlan | str:
    """For any part of `cohort`, or of the cohort that the model was fitted to."""
    if model.uses_atlas and cohort is not None:
        return plan_for(model, cohort.X, cohort.outcome, model.cohort_name or cohort.name)
    return model.atlas_.plan if model.uses_atlas and model.atlas_ else model.atlas


def kept_out(model: "Model", cohorts: Sequence[Cohort]) -> Sequence[str] | None:
    """`leave_out`, with the studies that hold any patients of these cohorts."""
    if not model.uses_atlas:
        return model.leave_out
    held = [study for one in cohorts for study in examined(model, one.X, one.outcome, one.name)[1]]
    return list(dict.fromkeys(asked_out(model) + held)) or None


def blinded(model: M, X: pd.DataFrame, y: Any) -> M:
    """A copy of a fitted model without the studies that hold `X`; itself if there are none."""
    if model.atlas_ is None:
        return model
    held = examined(model, X, None if y is None else model._new_outcome(X, y), None)[1]
    if not (seen := [study for study in held if study in model.atlas_.studies]):
        return model
    blind = copy.copy(model)
    blind.atlas_ = model.atlas_.without(seen)
    try:
        blind._use_atlas(blind.atlas_)
    except InputError:
        if y is None:  # a prediction is no validation
            return model
        raise
    return blind


def fit_prior(model: "Model", training: Training) -> AtlasPrior | None:
    """None where the atlas is off, or has nothing to do with these genes and patients."""
    if not model.uses_atlas:
        return None
    plan = plan_for(model, training.X, training.outcome, model.cohort_name)
    atlas = _whole_atlas(model).without(plan.left_out).on_genes(model.used_genes, model.gene_names)
    if names_are_mixed_up(atlas, training.centred):
        atlas = atlas.without(atlas.studies)
    if not plan.left_out and atlas.measured.any(axis=0).sum() < LEAST_GENES:
        return None
    reliability = model.fitted_preprocessor.reliability
    return AtlasPrior.fit(
        plan, atlas, training.centred, reliability, model.principal_axes(training)
    )


def notes(model: "Model") -> list[str]:
    if not model.uses_atlas:
        return []
    if not model.is_fitted:
        return model.atlas.describe() if isinstance(model.atlas, AtlasPlan) else []
    if model.atlas_ and model.atlas_.atlas.studies:
        return model.atlas_.plan.describe(len(model.atlas_.studies))
    unused = (
        "The atlas of other studies was not used: too few of these genes are known to it by name, "
        "or they do not vary together as the genes of those names do."
    )
    return [unused, *(model.atlas_.plan.describe()[1:] if model.atlas_ else [])]


def methods(model: "Model") -> list[str]:
    """`notes`, and for a paper what the package's atlas is."""
    sentences = notes(model)
    if model.atlas_ and model.atlas_.atlas.studies and source_of(model) == "auto":
        sentences.append(
            "The atlas holds shrunken gene effects on survival from TCGA, through OncoLnc (Anaya "
            "2016), and from published cohorts. The prior's constants were chosen by "
            "cross-validation in 33 published cohorts and in TCGA."
        )
    return sentences
