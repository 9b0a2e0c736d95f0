"""Models by name. A model's module, and so PyTorch, is imported only when it is asked for."""

import importlib
from typing import Any

from oncograph.errors import InputError
from oncograph.models.estimator import Model

DEFAULT_MODEL = "ensemble"
# The ensemble has its own clinical part, so this, not `clinical`, shows what its genes add.
NO_GENES = "ensemble-no-genes"

# Saved models name their class by these keys, so they never change.
CLASSES = {
    "ensemble": "oncograph.models.ensemble.survival.Ensemble",
    "ensemble-classifier": "oncograph.models.ensemble.binary.EnsembleClassifier",
    "signature": "oncograph.models.signature.models.Signature",
    "signature-classifier": "oncograph.models.signature.models.SignatureClassifier",
    "lasso": "oncograph.models.signature.lasso.LassoCox",
    "published": "oncograph.models.signature.published.PublishedSignature",
    "published-classifier": "oncograph.models.signature.published.PublishedClassifier",
    "clinical": "oncograph.models.survival.clinical.ClinicalCox",
    "surv-gcnn": "oncograph.models.survival.surv_gcnn.SurvGCNN",
    "cox-ph": "oncograph.models.survival.cox_ph.CoxPH",
    "cox-nnet": "oncograph.models.survival.cox_nnet.CoxNnet",
    "cnn": "oncograph.models.survival.gene_cnn.GeneCNN",
    "clinical-logistic": "oncograph.models.binary.logistic.ClinicalLogistic",
    "logistic": "oncograph.models.binary.logistic.GeneLogistic",
    "dr-gcn": "oncograph.models.binary.dr_gcn.DRGCN",
    "netml": "oncograph.models.binary.netml.NetML",
    "netsml": "oncograph.models.binary.netsml.NetSML",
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
_NO_ATLAS: dict[str, Any] = {"atlas": "none", "borrowed": None}
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "ensemble": ("ensemble", {}),
    NO_GENES: ("ensemble", {"gene_strength": 0}),
    "signature": ("signature", {}),
    "atlas": ("ensemble", {"atlas_only": True}),
    "lasso": ("lasso", {}),
    "clinical": ("clinical", {}),
    "surv-gcnn": ("surv-gcnn", {}),
    **{
        name: (kind, own | _NO_ATLAS | {"covariates": []})
        for name, (kind, own) in _VARIANTS.items()
    },
    **{f"{name}+clinical": (kind, own | _NO_ATLAS) for name, (kind, own) in _VARIANTS.items()},
}
CONTROLS = ["surv-gcnn-shuffled", "cnn-random", "cnn-chromosomal"]

BINARY_MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "ensemble": ("ensemble-classifier", {}),
    NO_GENES: ("ensemble-classifier", {"gene_strength": 0}),
    "signature": ("signature-classifier", {}),
    "atlas": ("ensemble-classifier", {"atlas_only": True}),
    "cancer-type": ("clinical-logistic", {"covariates": []}),
    "clinical": ("clinical-logistic", {}),
    "logistic": ("logistic", {}),
    "dr-gcn": ("dr-gcn", {}),
    "dr-gcn-no-graph": ("dr-gcn", {"graph": "none"} | _NO_ATLAS),
    "dr-gcn-shuffled": ("dr-gcn", {"graph": "shuffled"} | _NO_ATLAS),
    "netml": ("netml", {"covariates": []}),
    "netsml": ("netsml", {"covariates": []}),
}
BINARY_PAPER = ["dr-gcn", "netml", "netsml"]
BINARY_CONTROLS = ["dr-gcn-no-graph", "dr-gcn-shuffled"]


def paper_models(*, network: bool = True, covariates: bool = True) -> list[str]:
    """The paper's eight, or those of them that can run without a network or covariates."""
    graphs = [f"surv-gcnn-{graph}" for graph in (GRAPHS if network else GRAPHS[:1])]
    return ["cox-ph", "cox-nnet", *graphs, *(f"{name}+clinical" for name in graphs if covariates)]


def model_class(kind: str) -> type[Model]:
    module, name = CLASSES[kind].rsplit(".", 1)
    found: type[Model] = getattr(importlib.import_module(module), name)
    return found


def kind_of(model: Model) -> str:
    path = f"{type(model).__module__}.{type(model).__name__}"
    for kind, known in CLASSES.items():
        if known == path:
            return kind
    raise InputError(f"{type(model).__name__} is not one of oncograph's own models.")


def make_model(name: str, binary: bool = False, /, **offered: Any) -> Any:
    """The model called `name`, with those of the `offered` parameters that it takes."""
    models = BINARY_MODELS if binary else MODELS
    if name.lower() not in models:
        raise InputError(
            f"{name!r} is not a model of {'a yes/no outcome' if binary else 'survival'}. "
            f"Choose among {', '.join(models)}."
        )
    kind, fixed = models[name.lower()]
    model = model_class(kind)()
    model.set_params(**{k: v for k, v in offered.items() if k in model.get_params()} | fixed)
    model.check_parameters()
    return model
