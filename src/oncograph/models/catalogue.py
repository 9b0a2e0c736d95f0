"""Models by name. A model's module, and so PyTorch, is imported only when it is asked for."""

import importlib
from typing import Any

from oncograph.errors import InputError
from oncograph.models.base import SurvivalModel

DEFAULT_MODEL = "surv-gcnn"

# Saved models name their class by these keys, so they never change.
CLASSES = {
    "clinical": "clinical.ClinicalCox",
    "surv-gcnn": "surv_gcnn.SurvGCNN",
    "cox-ph": "cox_ph.CoxPH",
    "cox-nnet": "cox_nnet.CoxNnet",
    "cnn": "gene_cnn.GeneCNN",
}
GRAPHS = ("correlation", "network", "both")
# The paper's models, each a class with some parameters fixed. As there, they see genes alone
# unless their name ends in "+clinical".
_VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "cox-ph": ("cox-ph", {}),
    "cox-nnet": ("cox-nnet", {}),
    **{f"surv-gcnn-{graph}": ("surv-gcnn", {"graph": graph}) for graph in (*GRAPHS, "shuffled")},
    **{f"cnn-{layout}": ("cnn", {"layout": layout}) for layout in ("random", "chromosomal")},
}
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "clinical": ("clinical", {}),
    "surv-gcnn": ("surv-gcnn", {}),
    **{name: (kind, fixed | {"covariates": []}) for name, (kind, fixed) in _VARIANTS.items()},
    **{f"{name}+clinical": variant for name, variant in _VARIANTS.items()},
}
CONTROLS = ["surv-gcnn-shuffled", "cnn-random", "cnn-chromosomal"]


def paper_models(*, network: bool = True, covariates: bool = True) -> list[str]:
    """The paper's eight, or those of them that can run without a network or covariates."""
    graphs = [f"surv-gcnn-{graph}" for graph in (GRAPHS if network else GRAPHS[:1])]
    return ["cox-ph", "cox-nnet", *graphs, *(f"{name}+clinical" for name in graphs if covariates)]


def model_class(kind: str) -> type[SurvivalModel]:
    module, name = CLASSES[kind].split(".")
    found: type[SurvivalModel] = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    return found


def kind_of(model: SurvivalModel) -> str:
    path = f"{type(model).__module__}.{type(model).__name__}".removeprefix(f"{__package__}.")
    for kind, known in CLASSES.items():
        if known == path:
            return kind
    raise InputError(f"{type(model).__name__} is not one of oncograph's own models.")


def make_model(name: str, **offered: Any) -> SurvivalModel:
    """The model called `name`, with those of the `offered` parameters that it takes."""
    if name.lower() not in MODELS:
        raise InputError(f"{name!r} is not a model. Choose among {', '.join(MODELS)}.")
    kind, fixed = MODELS[name.lower()]
    model = model_class(kind)()
    model.set_params(**{k: v for k, v in offered.items() if k in model.get_params()} | fixed)
    model.check_parameters()
    return model
