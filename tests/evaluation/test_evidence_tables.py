"""The tables of evidence, on the patients that R was given, and the plots that draw them."""

import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose
from scipy.special import expit

import oncograph as og
from oncograph.evaluation.evidence.evidence import Evidence
from oncograph.evaluation.evidence.labels import MODEL, NO_GENES, time_name
from oncograph.evaluation.evidence.nomogram import nomogram_table
from oncograph.stats.outcome import Outcome

FOLDER = Path(__file__).parents[1] / "reference"
PATIENTS = pd.read_csv(FOLDER / "patients.csv")
R = json.loads((FOLDER / "evidence.json").read_text())
KAPLAN_MEIER = np.array(
    json.loads((FOLDER / "survival.json").read_text())["cases"][0]["kaplan_meier"]
)


def column_of(table, heading):
    if heading not in table:
        raise og.InputError(f"There is no column {heading!r}.")
    return table[heading]


def evidence_of(binary=False, clinical=PATIENTS, **changes):
    rng, score = np.random.default_rng(0), PATIENTS.score
    scores = {
        "risk": score,
        "gene_score": PATIENTS.marker,
        "risk_no_genes": 0.4 * PATIENTS.stage,
        "risk_percentile": 100 * score.rank(pct=True),
    }
    horizon = 1.0 if binary else R["horizon"]
    expression = pd.DataFrame(rng.normal(size=(len(score), 40))).add_prefix("G")
    expression["G0"], expression["G1"] = -PATIENTS.marker, PATIENTS.marker
    fields = {
        "name": "cohort",
        "endpoint": "overall survival",
        "binary": binary,
        "outcome": Outcome.of_labels(PATIENTS.event)
        if binary
        else Outcome.of(PATIENTS.time, PATIENTS.event),
        "scores": pd.DataFrame(scores),
        "covariates": PATIENTS[["age", "stage", "centre"]],
        "column": lambda heading: column_of(clinical, heading),
        "time_unit": None if binary else "months",
        "horizon": horizon,
        "probabilities": {
            MODEL: pd.DataFrame({horizon: expit(score - 1.5)}),
            NO_GENES: pd.DataFrame({horizon: expit(scores["risk_no_genes"] - 1.5)}),
        },
        "expression": expression,
        "leading_genes": expression[["G0", "G5", "G1"]],
        "model_size": 3,
    }
    return Evidence(**fields | changes)


def drawn_text(axes):
    return [text.get_text() for text in axes.figure.findobj(Text) if text.get_text()]


@pytest.mark.parametrize("kind", ["cox", "logistic"])
def test_effects_against_a_chosen_reference_equal_r(kind):
    table = evidence_of(kind == "logistic").effects({"centre": "B"})
    ratio = "hazard_ratio" if kind == "cox" else "odds_ratio"
    assert table.label.tolist() == [
        *("Gene score, per SD", "Age, per 10 years", "Stage, per level"),
        *("centre: a vs b", "centre: c vs b"),
    ]
    expected = np.array(R["regressions"][kind]["adjusted"])
    expected[1, :3] **= 10
    assert_allclose(table[[ratio, "ci_low", "ci_high", "p"]], expected, rtol=1e-4)
    assert table[f"{ratio}_alone"][0] == pytest.approx(R["regressions"][kind]["alone"][0][0])


@pytest.mark.parametrize("level", ["II", "2", "Stage II"])
def test_a_reference_level_turns_stage_into_categories(level):
    labels = evidence_of().effects({"stage": level}).label
    assert labels[2:5].tolist() == ["Stage: I vs II", "Stage: III vs II", "Stage: IV vs II"]


@pytest.mark.parametrize(("levels", "words"), [({"centre": "z"}, "'z'"), ({"arm": "a"}, "'arm'")])
def test_a_reference_level_that_is_not_there_is_refused(levels, words):
    with pytest.raises(og.InputError, match=words):
        evidence_of().effects(levels)


@pytest.mark.parametrize("kind", ["cox", "logistic"])
def test_subgroups_equal_r(kind):
    table, expected = evidence_of(kind == "logistic").subgroups(["centre"]), R["regressions"][kind]
    assert_allclose(table.iloc[:, 4:8], expected["subgroups"], rtol=1e-5)
    assert_allclose(table.interaction_p, expected["interaction_p"])
    assert table.patients.tolist() == PATIENTS.centre.value_counts().sort_index().tolist()


def test_thin_stages_join_a_neighbour_and_a_thin_category_has_no_ratio():
    stage = PATIENTS.stage.clip(upper=3).mask(PATIENTS.index < 2, 4)
    clinical = PATIENTS.assign(stage=stage, arm=np.where(PATIENTS.index < 3, "rare", "usual"))
    table = evidence_of(clinical=clinical).subgroups(["stage", "age", "arm"])
    assert table.label.tolist() == ["I", "II", "III to IV", "up to 61", "over 61", "rare", "usual"]
    assert table.hazard_ratio.isna().tolist() == [False] * 5 + [True, False]
    assert table.interaction_p.isna().tolist() == [False] * 5 + [True, True]


def test_the_test_of_interaction_holds_its_level_and_finds_an_interaction():
    rng, arm = np.random.default_rng(1), np.arange(len(PATIENTS)) % 2

    def p_value(slopes):
        time = rng.exponential(np.exp(-PATIENTS.marker * np.array(slopes)[arm]))
        outcome = Outcome.of(np.minimum(time, 1.5), time < 1.5)
        evidence = evidence_of(
            outcome=outcome, clinical=pd.DataFrame({"arm": arm}), covariates=PATIENTS[[]]
        )
        return evidence.subgroups(["arm"]).interaction_p[0]

    assert sum(p_value([0.6, 0.6]) < 0.05 for _ in range(60)) <= 7
    assert p_value([0, 1.2]) < 0.001


def test_one_risk_group_has_the_curve_and_numbers_at_risk_of_r():
    evidence = evidence_of(time_unit=None)
    table = replace(evidence, scores=evidence.scores.assign(risk_percentile=10)).kaplan_meier()
    rows = table[(table.events > 0) & (table.survival > 0)]
    assert_allclose(rows[["time", "survival", "ci_low", "ci_high", "at_risk"]], KAPLAN_MEIER)


def test_groups_follow_the_training_percentiles_and_not_this_cohorts():
    evidence = evidence_of()
    percentile = np.where(PATIENTS.stage == 4, 60, 40)
    evidence = replace(evidence, scores=evidence.scores.assign(risk_percentile=percentile))
    two = evidence.kaplan_meier(2).groupby("group").first()
    assert two.patients.high == (PATIENTS.stage == 4).sum()
    late = pd.DataFrame({"late": (PATIENTS.stage == 4).astype(int)})
    y = og.survival_outcome(PATIENTS.time, PATIENTS.event)
    expected = og.ClinicalCox(covariates=["late"]).fit(late, y).hazard_ratios().hazard_ratio[0]
    assert two.hazard_ratio.high == pytest.approx(expected)
    assert set(evidence.kaplan_meier(3).group) == {"intermediate"}


def test_calibration_keeps_the_sickest_fifth_when_its_follow_up_ends_early():
    evidence = evidence_of()
    sick = PATIENTS.score.quantile(0.8) < PATIENTS.score
    time, event = PATIENTS.time.mask(sick, PATIENTS.time.clip(upper=6)), PATIENTS.event
    outcome = Outcome.of(time, event.mask(sick & (PATIENTS.time > 6), 0))
    table = replace(evidence, outcome=outcome).calibration()
    assert table.patients.sum() == len(PATIENTS)
    assert table.followed_to_horizon.tolist() == [True] * 4 + [False]
    assert table.observed.notna().all()
    assert "Follow-up ends earlier" in drawn_text(og.plot_calibration(table, Figure()))


def test_roc_curves_stop_at_the_years_that_follow_up_reaches():
    table = evidence_of().roc()
    assert table.horizon.unique().tolist() == ["1 year", "3 years"]
    assert table.model.unique().tolist() == [MODEL, NO_GENES]
    assert evidence_of(time_unit=None).roc().horizon.unique().tolist() == ["time 18.5"]


def test_the_decision_curve_equals_r():
    table = evidence_of().decision_curve().set_index(["strategy", "threshold"])
    expected = R["at_horizon"]["survival"]["net_benefit"]
    assert_allclose(table.net_benefit[MODEL][R["thresholds"]], expected)


def test_nomogram_points_equal_rms():
    expected, values = (
        R["nomogram"],
        {"age": [40, 60, 80], "stage": [1, 2, 3, 4], "marker": [-2, 0, 2]},
    )
    effects = {
        name: pd.Series(beta * np.array(at), map(str, at))
        for (name, at), beta in zip(values.items(), expected["coefficients"], strict=True)
    }
    centre = expected["centre"]
    table = nomogram_table(effects, (centre - 2, centre + 2), {"Risk": lambda s: expit(s - centre)})
    for name in values:
        assert_allclose(table.points[table.axis == name], expected[name], atol=1e-4)
    even = table[(table.axis == "Risk") & (table.label == "0.5")]
    assert even.points.item() == pytest.approx(expected["total_points"][1], abs=0.01)


def test_the_heat_map_orders_patients_by_risk_and_genes_by_their_trend():
    table = evidence_of().heat_map()
    assert table.risk.is_monotonic_increasing
    assert table.columns[3:].tolist() == ["G1", "G5", "G0"]


def test_a_true_score_beats_random_sets_and_noise_does_not():
    evidence = evidence_of()
    noise = evidence.scores.assign(gene_score=np.random.default_rng(3).normal(size=len(PATIENTS)))
    tables = [one.random_sets().c_index for one in (evidence, replace(evidence, scores=noise))]
    true, false = ((c[1:] < c[0]).mean() for c in tables)
    assert len(tables[0]) == 1001
    assert true > 0.9 > false
    assert replace(evidence, model_size=30).random_sets().empty


PLOTS = {
    "effects": og.plot_forest,
    "subgroups": og.plot_forest,
    "roc": og.plot_roc,
    "calibration": og.plot_calibration,
    "decision_curve": og.plot_decision_curve,
    "heat_map": og.plot_heat_map,
    "kaplan_meier": og.plot_kaplan_meier,
}


@pytest.mark.parametrize(
    ("name", "binary"),
    [(name, False) for name in PLOTS] + [(name, True) for name in PLOTS if name != "kaplan_meier"],
)
def test_a_saved_table_draws_the_same_plot_and_it_fits_its_figure(name, binary):
    table = getattr(evidence_of(binary), name)()
    axes = PLOTS[name](table, Figure())
    saved = pd.read_csv(io.StringIO(table.to_csv(index=False)))
    assert drawn_text(PLOTS[name](saved, Figure())) == drawn_text(axes)
    used, whole = axes.figure.get_tightbbox(), axes.figure.bbox_inches.padded(0.02)
    assert whole.contains(*used.p0)
    assert whole.contains(*used.p1)


def test_curves_name_the_endpoint_and_the_hazard_ratio_on_an_axis_of_the_users():
    table, own = evidence_of().kaplan_meier(2), Figure().subplots()
    assert og.plot_kaplan_meier(table, own) is own
    assert (own.get_xlabel(), own.get_ylabel()) == ("Years", "Overall survival")
    assert any(f"HR {table.hazard_ratio.iloc[-1]:.2f}" in text for text in drawn_text(own))


def test_times_are_named_in_whole_years_where_they_can_be():
    times = [(1825, "days"), (12, "months"), (18, "months"), (0.5, "years"), (90, "days")]
    names = ["5 years", "1 year", "18 months", "0.5 years", "90 days"]
    assert [time_name(*time) for time in times] == names
