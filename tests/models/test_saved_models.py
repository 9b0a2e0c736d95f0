"""Models saved by released versions must open and predict as they did.

`saved_models/format-N` is written once, by running this file, when format N is new. It is never
written again.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from safetensors.numpy import load_file
from sklearn.base import clone, is_classifier

import oncograph as og
from oncograph.atlas.fitting import fit_study
from oncograph.cohort.endpoints import Endpoint
from oncograph.cohort.genes import GeneTable, shipped_table
from oncograph.cohort.simulation import simulate
from oncograph.models.atlas_use import Borrowed
from oncograph.models.catalogue import CLASSES, model_class
from oncograph.models.saving.migrations import FORMAT_VERSION, migrate
from oncograph.models.saving.schema import build, unpack

ROOT = Path(__file__).parents[1] / "saved_models"
CURRENT = ROOT / f"format-{FORMAT_VERSION}"


def outputs(model, X):
    parts = (
        [model.predict_proba(X)]
        if is_classifier(model)
        else [model.predict(X), model.predict_survival(X, [365])]
    )
    if hasattr(model, "predict_interval"):
        parts.append(model.predict_interval(X))
    return np.column_stack(parts)


@pytest.mark.parametrize("folder", sorted(ROOT.glob("format-*/*/")), ids=lambda path: path.name)
def test_it_opens_and_predicts_as_it_did(folder):
    X = pd.read_csv(folder.parent / "patients.csv", index_col=0)
    expected = json.loads((folder.parent / "expected.json").read_text())[folder.name]
    assert_allclose(outputs(og.load_model(folder), X), expected, atol=1e-5)


@pytest.mark.parametrize("release", [1, 2])
def test_a_refit_gains_no_atlas_and_keeps_its_screening(release):
    for name in ("ensemble", "surv-gcnn"):
        assert og.load_model(ROOT / f"format-{release}" / name).atlas == "none"
    assert og.load_model(ROOT / f"format-{release}" / "ensemble").screening == (release == 2)


def test_every_kind_of_model_is_kept():
    assert {folder.name for folder in CURRENT.glob("*/")} == set(CLASSES)


def test_a_migration_says_what_the_old_model_was():
    first, second = (og.load_model(ROOT / f"format-{n}" / "ensemble") for n in (1, 2))
    assert "stood out" not in " ".join(first.methods())
    assert "stood out" in " ".join(second.methods())
    assert og.load_model(ROOT / "format-1" / "cox-nnet").precision == "float32"


@pytest.mark.parametrize(
    ("folder", "name", "options"),
    [
        ("ensemble", "overall survival", {}),
        ("ensemble", "progression-free interval", {"endpoint": "PFI"}),
        ("logistic", "metastasis", {"endpoint": "metastasis"}),
        ("logistic", "spread", {"label": "spread"}),
    ],
)
def test_an_endpoint_that_train_saved_by_name_is_read_again(folder, name, options):
    saved = ROOT / "format-2" / folder
    content = json.loads((saved / "model.json").read_text())
    record = unpack({"model": content}, load_file(saved / "model.safetensors"))
    record.fields["endpoint"] = name
    migrate(record, 2)
    assert build(record).endpoint.options() == options


def test_a_migrated_model_saves_again(tmp_path):
    X = pd.read_csv(ROOT / "format-1" / "patients.csv", index_col=0)
    for folder in (ROOT / "format-1").glob("*/"):
        og.save_model(model := og.load_model(folder), tmp_path / folder.name)
        assert_allclose(outputs(og.load_model(tmp_path / folder.name), X), outputs(model, X))


def test_state_outside_the_schema_is_not_saved_unseen(cohort, tmp_path):
    model = og.ClinicalCox(endpoint=cohort.endpoint).fit(cohort.X, cohort.y)
    og.save_model(model, tmp_path / "model")
    assert og.load_model(tmp_path / "model").endpoint == cohort.endpoint
    model.stray_ = 1
    with pytest.raises(TypeError, match="stray_"):
        og.save_model(model, tmp_path / "other")


def write_current_format():
    simulation = simulate(patients=60, genes=75)
    table, genes = simulation.clinical.set_index("patient"), list(simulation.expression.index)
    X = simulation.expression.T.join(table[["age", "sex", "stage"]])
    X = X.assign(arm=["a", "b", "c"] * 20, cohort=["BRCA"] * 30 + ["LUAD"] * 30)
    died = table.OS_status == 1
    y = og.survival_outcome(table.OS_days, died & (table.age % 4 > 0), competing=died)
    offered = {
        "covariates": ["age", "stage", "arm"],
        "strata": "cohort",
        "time_unit": "days",
        "network": og.GeneNetwork.from_edges(simulation.network.source, simulation.network.target),
        "gene_disease": {"BRCA": genes[:9], "LUAD": genes[30:39]},
        "gene_table": GeneTable(shipped_table().rows[:2]),
        "atlas": "none",
        "borrowed": Borrowed(
            fit_study("other", "", 50, pd.Series(np.linspace(-1, 1, 75), genes)),
            [np.array([1])],
            [],
        ),
        "hidden": 4,
        "components": 4,
        "genes": 4,
        "size": 4,
        "endpoint": Endpoint("overall survival", "OS_days", "OS_status", unit="days", code="OS"),
    }
    weights = pd.DataFrame({"gene": genes[:5], "weight": np.linspace(-1, 2, 5)})
    CURRENT.mkdir()
    X[::12].to_csv(CURRENT / "patients.csv")
    new, expected = pd.read_csv(CURRENT / "patients.csv", index_col=0), {}
    for kind in CLASSES:
        model = model_class(kind)()
        if kind.startswith("published"):
            model = clone(og.read_signature(weights, binary=model.binary))
        else:
            model.set_params(**{k: v for k, v in offered.items() if k in model.get_params()})
        if kind == "cox-ph":  # one model pools the cohorts
            model.set_params(strata=None)
        og.save_model(model.fit(X, died if is_classifier(model) else y), CURRENT / kind)
        expected[kind] = outputs(model, new).round(8).tolist()
    (CURRENT / "expected.json").write_text(json.dumps(expected))


if __name__ == "__main__":
    write_current_format()
