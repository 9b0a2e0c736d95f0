"""Cancer survival prediction from gene expression, gene networks and clinical data.

For research, not patient care.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oncograph.cohort.cohort import Cohort as Cohort
    from oncograph.cohort.cohort import read_cohort as read_cohort
    from oncograph.cohort.genes import read_gene_sets as read_gene_sets
    from oncograph.cohort.genes import read_gene_table as read_gene_table
    from oncograph.cohort.genes import read_network as read_network
    from oncograph.cohort.new_patients import read_patients as read_patients
    from oncograph.errors import InputError as InputError
    from oncograph.evaluation.comparison import compare as compare
    from oncograph.evaluation.tuning import Tuning as Tuning
    from oncograph.graph.network import GeneNetwork as GeneNetwork
    from oncograph.models.clinical import ClinicalCox as ClinicalCox
    from oncograph.models.cox_nnet import CoxNnet as CoxNnet
    from oncograph.models.cox_ph import CoxPH as CoxPH
    from oncograph.models.gene_cnn import GeneCNN as GeneCNN
    from oncograph.models.store import load_model as load_model
    from oncograph.models.store import save_model as save_model
    from oncograph.models.surv_gcnn import SurvGCNN as SurvGCNN
    from oncograph.stats.outcome import survival_outcome as survival_outcome

__version__ = "0.1.0"

# Names are imported on first use, which keeps `oncograph --help` quick.
_MODULES = {
    "cohort.cohort": ["Cohort", "read_cohort"],
    "cohort.genes": ["read_gene_sets", "read_gene_table", "read_network"],
    "cohort.new_patients": ["read_patients"],
    "errors": ["InputError"],
    "evaluation.comparison": ["compare"],
    "evaluation.tuning": ["Tuning"],
    "graph.network": ["GeneNetwork"],
    "models.clinical": ["ClinicalCox"],
    "models.cox_nnet": ["CoxNnet"],
    "models.cox_ph": ["CoxPH"],
    "models.gene_cnn": ["GeneCNN"],
    "models.store": ["load_model", "save_model"],
    "models.surv_gcnn": ["SurvGCNN"],
    "stats.outcome": ["survival_outcome"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'oncograph' has no attribute {name!r}")
    return getattr(importlib.import_module(f"oncograph.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
