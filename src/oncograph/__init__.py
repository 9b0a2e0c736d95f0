"""Cancer survival and metastasis prediction from gene expression, gene networks and clinical data.

For research, not patient care.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oncograph.cohort.assembly import read_cohort as read_cohort
    from oncograph.cohort.cancers import read_gene_disease as read_gene_disease
    from oncograph.cohort.cohort import Cohort as Cohort
    from oncograph.cohort.gene_lists import read_genes as read_genes
    from oncograph.cohort.genes import read_gene_sets as read_gene_sets
    from oncograph.cohort.genes import read_gene_table as read_gene_table
    from oncograph.cohort.genes import read_network as read_network
    from oncograph.cohort.new_patients import read_patients as read_patients
    from oncograph.errors import InputError as InputError
    from oncograph.evaluation.compare import compare as compare
    from oncograph.evaluation.evidence.evidence import Evidence as Evidence
    from oncograph.evaluation.evidence.nomogram import nomogram as nomogram
    from oncograph.evaluation.evidence.profiles import patient_profile as patient_profile
    from oncograph.evaluation.external import Validation as Validation
    from oncograph.evaluation.external import validate as validate
    from oncograph.evaluation.tuning import Tuning as Tuning
    from oncograph.explain.explanation import explain_model as explain_model
    from oncograph.explain.hotnet import hotnet2 as hotnet2
    from oncograph.graph.network import GeneNetwork as GeneNetwork
    from oncograph.models.binary.dr_gcn import DRGCN as DRGCN
    from oncograph.models.binary.logistic import ClinicalLogistic as ClinicalLogistic
    from oncograph.models.binary.logistic import GeneLogistic as GeneLogistic
    from oncograph.models.binary.netml import NetML as NetML
    from oncograph.models.binary.netsml import NetSML as NetSML
    from oncograph.models.ensemble.binary import EnsembleClassifier as EnsembleClassifier
    from oncograph.models.ensemble.borrowing import read_borrowed as read_borrowed
    from oncograph.models.ensemble.survival import Ensemble as Ensemble
    from oncograph.models.saving.store import load_model as load_model
    from oncograph.models.saving.store import save_model as save_model
    from oncograph.models.signature.lasso import LassoCox as LassoCox
    from oncograph.models.signature.models import Signature as Signature
    from oncograph.models.signature.models import SignatureClassifier as SignatureClassifier
    from oncograph.models.signature.reading import read_signature as read_signature
    from oncograph.models.survival.clinical import ClinicalCox as ClinicalCox
    from oncograph.models.survival.cox_nnet import CoxNnet as CoxNnet
    from oncograph.models.survival.cox_ph import CoxPH as CoxPH
    from oncograph.models.survival.gene_cnn import GeneCNN as GeneCNN
    from oncograph.models.survival.surv_gcnn import SurvGCNN as SurvGCNN
    from oncograph.report.plots.accuracy import plot_calibration as plot_calibration
    from oncograph.report.plots.accuracy import plot_decision_curve as plot_decision_curve
    from oncograph.report.plots.accuracy import plot_precision_recall as plot_precision_recall
    from oncograph.report.plots.accuracy import plot_roc as plot_roc
    from oncograph.report.plots.curves import plot_kaplan_meier as plot_kaplan_meier
    from oncograph.report.plots.curves import plot_patient_survival as plot_patient_survival
    from oncograph.report.plots.forest import plot_forest as plot_forest
    from oncograph.report.plots.genes import plot_heat_map as plot_heat_map
    from oncograph.report.plots.genes import plot_random_sets as plot_random_sets
    from oncograph.report.plots.nomogram import plot_drivers as plot_drivers
    from oncograph.report.plots.nomogram import plot_nomogram as plot_nomogram
    from oncograph.stats.outcome import survival_outcome as survival_outcome

__version__ = "0.3.0"

# Names are imported on first use, which keeps `oncograph --help` quick.
_MODULES = {
    "cohort.assembly": ["read_cohort"],
    "cohort.cancers": ["read_gene_disease"],
    "cohort.cohort": ["Cohort"],
    "cohort.gene_lists": ["read_genes"],
    "cohort.genes": ["read_gene_sets", "read_gene_table", "read_network"],
    "cohort.new_patients": ["read_patients"],
    "errors": ["InputError"],
    "evaluation.compare": ["compare"],
    "evaluation.evidence.evidence": ["Evidence"],
    "evaluation.evidence.nomogram": ["nomogram"],
    "evaluation.evidence.profiles": ["patient_profile"],
    "evaluation.external": ["Validation", "validate"],
    "evaluation.tuning": ["Tuning"],
    "explain.explanation": ["explain_model"],
    "explain.hotnet": ["hotnet2"],
    "graph.network": ["GeneNetwork"],
    "models.survival.clinical": ["ClinicalCox"],
    "models.survival.cox_nnet": ["CoxNnet"],
    "models.survival.cox_ph": ["CoxPH"],
    "models.survival.gene_cnn": ["GeneCNN"],
    "models.binary.dr_gcn": ["DRGCN"],
    "models.binary.logistic": ["ClinicalLogistic", "GeneLogistic"],
    "models.binary.netml": ["NetML"],
    "models.binary.netsml": ["NetSML"],
    "models.ensemble.binary": ["EnsembleClassifier"],
    "models.ensemble.borrowing": ["read_borrowed"],
    "models.ensemble.survival": ["Ensemble"],
    "models.saving.store": ["load_model", "save_model"],
    "models.signature.lasso": ["LassoCox"],
    "models.signature.models": ["Signature", "SignatureClassifier"],
    "models.signature.reading": ["read_signature"],
    "models.survival.surv_gcnn": ["SurvGCNN"],
    "report.plots.accuracy": [
        "plot_calibration",
        "plot_decision_curve",
        "plot_precision_recall",
        "plot_roc",
    ],
    "report.plots.curves": ["plot_kaplan_meier", "plot_patient_survival"],
    "report.plots.forest": ["plot_forest"],
    "report.plots.genes": ["plot_heat_map", "plot_random_sets"],
    "report.plots.nomogram": ["plot_drivers", "plot_nomogram"],
    "stats.outcome": ["survival_outcome"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'oncograph' has no attribute {name!r}")
    return getattr(importlib.import_module(f"oncograph.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
