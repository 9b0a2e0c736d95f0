"""`validate`, `train --validate`, and the options for the figures."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored

import oncograph as og
from oncograph.cli import main
from oncograph.cohort.simulation import simulate
from oncograph.stats.meta import random_effects

OLD_MODELS = Path(__file__).parents[1] / "saved_models" / "format-2"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """One population in four files, each with its own platform, time unit and covariates."""
    folder = tmp_path_factory.mktemp("study")
    simulation = simulate(patients=520, genes=240, seed=2, effect=1.5)
    logs, table = simulation.expression, simulation.clinical
    table = table.assign(arm=np.resize(["drug", "placebo", "other"], len(table)))
    table["spread"] = np.where(table.OS_status == 1, "yes", "no")
    months = table.assign(OS_months=table.OS_days / 365 * 12).drop(columns=["OS_days", "stage"])
    parts = {
        "training": (slice(160), logs, table),
        "same": (slice(160, 280), logs, table),
        "array": (slice(280, 400), 0.5 * logs[:200] + 3, months),
        "bare": (slice(400, 520), logs, table[["patient", "OS_days", "OS_status", "spread"]]),
    }
    for name, (rows, values, clinical) in parts.items():
        values.iloc[:, rows].to_csv(folder / f"{name}.csv")
        clinical[rows].to_csv(folder / f"{name}.clinical.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def model(study):
    options = ["--splits", "0", "--patients", "none", "--out", str(study / "model")]
    assert main(["train", str(study / "training.csv"), *options]) == 0
    return study / "model"


@pytest.fixture(scope="module")
def validated(study, model):
    (study / "broken.csv").write_text("gene,a\nTP53,1\n")
    cohorts = [str(study / f"{name}.csv") for name in ("same", "broken", "array", "bare")]
    options = ["--subgroups", "arm", "--reference-level", "stage=II", "--risk-groups", "2"]
    assert main(["validate", str(model), *cohorts, *options, "--out", str(study / "out")]) == 0
    return study / "out"


def table_in(folder):
    return pd.read_csv(folder / "validation.csv", index_col="cohort")


def test_each_cohort_has_a_row_and_a_bad_one_is_only_left_out(validated):
    table = table_in(validated)
    assert table.index.tolist() == ["same", "array", "bare", "pooled"]
    assert table.patients.tolist() == [120, 120, 120, 360]
    assert table.adjusted_for[:2].tolist() == ["age, sex, stage", "age, sex"]
    assert table.c_no_genes.notna().tolist() == [True, True, False, False]
    assert table.genes_add.all()
    assert (table.random_sets_beaten[:3] > 0.5).all()
    assert table.horizon["array"] == pytest.approx(table.horizon["same"] / 365 * 12)
    assert list(json.loads((validated / "run.json").read_text())["left_out"]) == ["broken"]
    page = (validated / "report.html").read_text()
    assert "broken was left out" in page
    assert "The genes add to the covariates in same and array" in page
    assert "Model ensemble, trained on training." in page


def test_the_numbers_equal_those_of_other_libraries(validated, study, model):
    cohort, table = og.read_cohort(study / "same.csv"), table_in(validated)
    scores = pd.read_csv(validated / "predictions.csv").query("cohort == 'same'")
    event, time, fitted = cohort.y["event"], cohort.y["time"], og.load_model(model)
    for column, risk in {
        "c_index": scores.risk,
        "c_no_genes": fitted.baseline_.predict(cohort.X),
    }.items():
        assert table[column]["same"] == pytest.approx(
            concordance_index_censored(event, time, risk)[0]
        )
    frame = cohort.X[cohort.covariates].astype(float)
    frame = frame.fillna(frame.mean()).assign(score=scores.gene_score.to_numpy())
    slope = CoxPHSurvivalAnalysis(ties="efron").fit(frame, cohort.y).coef_[-1]
    assert table.hazard_ratio["same"] == pytest.approx(np.exp(slope * frame.score.std()), rel=1e-4)
    pooled = random_effects(
        np.log(table.hazard_ratio[:3].to_numpy()), table.log_ratio_se[:3].to_numpy()
    )
    assert table.hazard_ratio["pooled"] == pytest.approx(np.exp(pooled.value))


def test_every_figure_has_its_table_and_follows_the_options(validated):
    figures = validated / "figures"
    assert all(path.with_suffix(".csv").exists() for path in figures.rglob("*.svg"))
    assert set(pd.read_csv(figures / "same" / "kaplan_meier.csv").group) == {"low", "high"}
    assert "Stage: I vs II" in pd.read_csv(figures / "same" / "effects.csv").label.tolist()
    assert pd.read_csv(figures / "array" / "subgroups.csv").label.tolist() == [
        "drug",
        "other",
        "placebo",
    ]
    assert not (figures / "bare" / "subgroups.svg").exists()
    assert len(list(validated.glob("patients/*.html"))) == 3


def test_predict_python_and_train_give_the_same_validation(validated, study, model, run, tmp_path):
    columns, expected = ["c_index", "c_no_genes", "hazard_ratio"], table_in(validated)
    run(
        "predict",
        model,
        study / "array.csv",
        "--covariates",
        "age,sex",
        "--out",
        tmp_path / "predicted",
    )
    printed = run(
        *("train", study / "training.csv", "--splits", 0, "--patients", "none"),
        *("--validate", study / "array.csv", "--out", tmp_path / "both"),
    )
    assert "The genes add to the covariates in array" in printed
    result = og.validate(og.load_model(model), og.read_cohort(study / "array.csv"))
    tables = [table_in(tmp_path / "predicted"), table_in(tmp_path / "both" / "validation")]
    for table in [*tables, result.table.set_index("cohort")]:
        assert_allclose(table[columns].loc["array"], expected[columns].loc["array"], rtol=1e-5)
    assert og.plot_forest(result.forest(), Figure()).get_xlabel() == "Hazard ratio"


def test_training_patients_are_left_out_under_any_id(study, model):
    fitted, cohorts = og.load_model(model), [study / "training.csv", study / "same.csv"]
    logs = pd.concat([pd.read_csv(path, index_col=0) for path in cohorts], axis=1)
    table = pd.concat([pd.read_csv(path.with_suffix(".clinical.csv")) for path in cohorts])
    ids = [f"new{number}" for number in range(len(table))]
    mixed = og.read_cohort(logs.set_axis(ids, axis=1), table.assign(patient=ids))
    with pytest.warns(UserWarning, match="own was left out.*160 training patients"):
        result = og.validate(fitted, {"mixed": mixed, "own": og.read_cohort(cohorts[0])})
    assert result.predictions.patient.tolist() == ids[160:]


def test_a_model_that_is_worse_than_the_covariates_is_called_so(study, run, tmp_path):
    cohort = og.read_cohort(study / "training.csv")
    og.save_model(og.Ensemble(covariates=[]).fit(cohort.X, cohort.y), tmp_path / "genes")
    table = pd.read_csv(study / "same.clinical.csv")
    noise = np.random.default_rng(0).normal(0, 0.3, len(table))
    table["age"] = (100 - 6 * (np.log(table.OS_days) + noise)).round()
    table.to_csv(tmp_path / "strong.csv", index=False)
    printed = run(
        *(
            "validate",
            tmp_path / "genes",
            study / "same.csv",
            "--clinical",
            tmp_path / "strong.csv",
        ),
        *("--patients", "none", "--out", tmp_path / "out"),
    )
    assert "predicts worse than the covariates alone" in printed
    assert table_in(tmp_path / "out").baseline["same"] == "fitted here"
    # The model has no time unit, so its probabilities are not shown.
    assert "Calibration and" not in (tmp_path / "out" / "report.html").read_text()


def test_a_model_saved_earlier_gets_a_baseline_fitted_in_the_new_cohort():
    old = og.load_model(OLD_MODELS / "ensemble")
    simulation = simulate(patients=90, genes=240, seed=5)
    ids = "new" + simulation.clinical.patient
    logs = simulation.expression.set_axis(ids, axis=1)
    cohort = og.read_cohort(logs, simulation.clinical.assign(patient=ids))
    row = og.validate(old, cohort, harmonise="yes").table.iloc[0]
    assert row.baseline == "fitted here"
    assert row.c_no_genes == pytest.approx(
        og.ClinicalCox().fit(cohort.X, cohort.y).score(cohort.X, cohort.y)
    )


def test_a_yes_no_model_is_validated_by_odds_ratios(study, run, tmp_path):
    run(
        *("train", study / "training.csv", "--label", "spread", "--splits", 2, "--repeats", 1),
        *("--validate", study / "same.csv", "--jobs", 1, "--out", tmp_path / "out"),
    )
    table = table_in(tmp_path / "out" / "validation")
    assert table.odds_ratio["same"] > 1
    assert table.auroc["same"] == pytest.approx(table.c_index["same"])
    roc = pd.read_csv(tmp_path / "out" / "figures" / "roc.csv")
    verdict = json.loads((tmp_path / "out" / "verdict.json").read_text())
    assert roc.auc[0] == pytest.approx(verdict["with_genes"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--horizon 1e9", "--horizon"),
        ("--subgroups height", "height"),
        ("--reference-level stage=V", "'V'"),
        ("--reference-level stage", "COLUMN=LEVEL"),
        ("--patients nobody", "'nobody'"),
        ("--covariates height", "height"),
        ("--label spread", "another kind"),
    ],
)
def test_bad_options(study, model, refuse, tmp_path, options, cause):
    command = ("validate", model, study / "same.csv", *options.split(), "--out", tmp_path / "out")
    assert cause in refuse(*command)
    assert not (tmp_path / "out").exists()


def test_the_nomogram_gives_the_models_own_probabilities(study, model):
    fitted, X = og.load_model(model), og.read_cohort(study / "training.csv").X
    table = og.nomogram(fitted, X)
    axes = dict(list(table.groupby("axis")))
    patient = X[:1].assign(age=70.0, sex=1.0, stage=3.0)
    gene_score, ruler = fitted.assess(patient).table.gene_score.item(), axes["Gene score"]
    total = np.interp(gene_score, ruler.label.astype(float), ruler.points)
    for name, label in {"Age": "70", "Sex": "male", "Stage": "III"}.items():
        total += axes[name].set_index("label").points[label]
    line = axes["Survival at 3 years"].sort_values("points")
    read = np.interp(total, line.points, line.label.astype(float))
    assert read == pytest.approx(fitted.predict_survival(patient, [1095]).iloc[0, 0], abs=0.01)
    assert "Total points" in [text.get_text() for text in og.plot_nomogram(table, Figure()).texts]


def test_a_few_patients_each_get_a_page_that_agrees_with_the_predictions(
    study, model, run, tmp_path
):
    logs, table = (
        pd.read_csv(study / "same.csv", index_col=0),
        pd.read_csv(study / "same.clinical.csv"),
    )
    ids = ["a/b", "ü" * 200]
    logs.iloc[:, :2].set_axis(ids, axis=1).to_csv(tmp_path / "two.csv")
    table[:2].assign(patient=ids).to_csv(tmp_path / "two.clinical.csv", index=False)
    run("predict", model, tmp_path / "two.csv", "--out", tmp_path / "out")
    pages = tmp_path / "out" / "patients"
    assert sorted(path.name for path in pages.glob("*.html")) == ["a_b.html", "ü" * 80 + ".html"]
    first = pd.read_csv(tmp_path / "out" / "predictions.csv").iloc[0]
    at_three = pd.read_csv(pages / "figures" / "a_b_survival.csv").query("time <= 3").iloc[-1]
    assert at_three.ci_low < at_three.survival < at_three.ci_high
    assert at_three.survival == pytest.approx(first.survival_3y)
    drivers = pd.read_csv(pages / "figures" / "a_b_drivers.csv").groupby("kind").log_hazard.sum()
    assert drivers.genes == pytest.approx(first.gene_score)
    assert drivers.genes + drivers.covariate == pytest.approx(first.risk, abs=0.15)


def test_an_array_of_a_thousand_genes_can_validate_a_genome_wide_model():
    simulation = simulate(patients=160, genes=6000, seed=4, effect=1.5)
    logs, table = simulation.expression, simulation.clinical
    cohort = og.read_cohort(logs.iloc[:, :100], table)
    fitted = og.Ensemble(atlas="none", gene_filter=False).fit(cohort.X, cohort.y)
    array = og.read_cohort(logs.iloc[::6, 100:], table)
    whole = fitted.assess(og.read_cohort(logs.iloc[:, 100:], table).X).table.gene_score
    part = og.validate(fitted, array, harmonise="yes").predictions.gene_score
    assert np.corrcoef(whole, part)[0, 1] > 0.7
    with pytest.raises(og.InputError, match="Only 600 of"):
        og.validate(fitted, og.read_cohort(logs.iloc[::10, 100:], table))


def test_cohorts_that_share_patients_or_have_no_comparable_pair_are_told(study, model):
    logs = pd.read_csv(study / "same.csv", index_col=0)
    table = pd.read_csv(study / "same.clinical.csv")
    last = table.assign(OS_status=(table.OS_days == table.OS_days.max()).astype(int))
    alike = table.assign(age=60, sex="male", stage="Stage II")
    cohorts = {
        "whole": og.read_cohort(logs, table),
        "alike": og.read_cohort(logs.iloc[:, :60], alike),
        "last": og.read_cohort(logs, last),
    }
    with pytest.warns(UserWarning, match="last was left out.*outlasts"):
        result = og.validate(og.load_model(model), cohorts)
    assert result.overlaps == [("whole", "alike", 60)]
    assert result.table.adjusted_for[1] == ""
    assert not result.cohorts["alike"].scores.covariates_imputed.any()
