"""From a matrix, as researchers keep it, to a cohort."""

import numpy as np
import pandas as pd
import pytest

import oncograph as og
from oncograph.cohort.genes import shipped_table
from oncograph.cohort.scale import detect_units, refuse_mixed_scales
from oncograph.cohort.sources import Source

SYMBOLS = [name for name in shipped_table().rows.symbol if name.startswith("ZNF")][:240]


def study(seed=0, genes=SYMBOLS[:60], ids=None):
    """Expression and a clinical table, both with patients in rows."""
    rng = np.random.default_rng(seed)
    ids = pd.Index(ids or [f"P{n}" for n in range(40)], name="id")
    expression = pd.DataFrame(rng.normal(6, 1, (len(ids), len(genes))).round(2), ids, genes)
    clinical = {
        "OS_days": rng.exponential(900, len(ids)).round() + 1,
        "OS": np.arange(len(ids)) % 2,
        "age": rng.integers(35, 85, len(ids)),
    }
    return expression, pd.DataFrame(clinical, ids)


def save(folder, name, expression, clinical):
    expression.T.to_csv(folder / f"{name}.tsv", sep="\t")
    clinical.to_csv(folder / f"{name}.clinical.tsv", sep="\t")
    return folder / f"{name}.tsv"


def assert_same(cohort, expected):
    pd.testing.assert_frame_equal(cohort.X, expected.X)
    assert cohort.y.tolist() == expected.y.tolist()


def test_files_frames_and_one_table_give_one_cohort(tmp_path):
    expression, clinical = study()
    path = save(tmp_path, "own", expression, clinical)
    expected = og.read_cohort(path, tmp_path / "own.clinical.tsv")
    assert (expected.genes, expected.covariates) == (SYMBOLS[:60], ["age"])
    assert Source(path).sidecar == [tmp_path / "own.clinical.tsv"]
    whole = clinical.join(expression).assign(
        risk=["high", "low"] * 20, riskScore=np.linspace(0, 3, 40), albumin=np.linspace(3, 5, 40)
    )
    whole.to_csv(table := tmp_path / "whole.csv")
    for arguments in (
        [path],
        [sorted(tmp_path.glob("own*"))],
        [table],
        [table, table],
        [whole],
        [whole, whole],
        [whole.reset_index()],
        [expression, clinical],
        [expression.T, clinical.reset_index()],
    ):
        assert_same(og.read_cohort(*arguments), expected)
    assert og.read_cohort(table, covariates=["albumin", "risk"]).covariates == ["albumin", "risk"]
    pd.testing.assert_frame_equal(og.read_patients(whole), expected.X)


def test_an_anndata_brings_its_outcomes():
    anndata = pytest.importorskip("anndata")
    expression, clinical = study()
    obs = clinical.set_axis(clinical.index.astype(object))
    data = anndata.AnnData(
        expression.to_numpy(), obs, pd.DataFrame(index=expression.columns.astype(object))
    )
    assert_same(og.read_cohort(data), og.read_cohort(expression, clinical))


def test_an_array_is_refused_for_want_of_names():
    with pytest.raises(og.InputError, match="names its genes"):
        og.read_cohort(np.ones((5, 5)), study()[1])


def test_any_clinical_column_is_kept_from_the_genes():
    expression, clinical = study()
    clinical["arm"] = np.random.default_rng(1).choice(["drug", "placebo"], 40)
    leaky = expression.assign(TP53=np.log(clinical.OS_days), EGFR=(clinical.arm == "drug") * 1.0)
    cohort = og.read_cohort(leaky, clinical)
    assert cohort.genes == list(expression)
    assert "a copy of the clinical column 'OS_days', not a gene ('TP53')" in str(cohort.describe())


def test_genes_that_the_clinical_table_lists_too_stay():
    expression, clinical = study()
    listed = clinical.join(expression.iloc[:, :3])
    assert og.read_cohort(expression, listed).genes == list(expression)


@pytest.mark.parametrize("heading", ["subject_id", "Donor", "case_id", "individual:ch1", None])
def test_a_patient_is_used_once(heading):
    expression, clinical = study()
    again = expression[:10] + np.random.default_rng(1).normal(0, 2 if heading else 0.2, (10, 60))
    if heading:
        clinical[heading] = [f"owner {n}" for n in range(40)]
    cohort = og.read_cohort(
        pd.concat([again.add_suffix("b", axis=0), expression]),
        pd.concat([clinical, clinical[:10].add_suffix("b", axis=0)]),
    )
    assert cohort.X.index.tolist() == expression.index.tolist()


def test_a_column_of_cases_and_controls_names_no_patients():
    expression, clinical = study()
    assert len(og.read_cohort(expression, clinical.assign(case=[0, 1] * 20)).X) == 40


def test_target_codes_tell_primary_relapse_and_normal():
    patients = [f"TARGET-20-PAAA{letter}A" for letter in "ABCDE"]
    others = [f"{patients[0]}-04A", f"{patients[1]}-40A", f"{patients[4]}-14A"]
    expression, _ = study(ids=[*others, *(f"{one}-09A-01R" for one in patients[:4])])
    cohort = og.read_cohort(expression, study(ids=patients)[1])
    assert cohort.X.index.tolist() == patients[:4]
    assert cohort.X[SYMBOLS[0]].tolist() == pytest.approx(expression[SYMBOLS[0]][3:].tolist())


def test_repeated_symbols_get_their_mean():
    expression, clinical = study()
    cohort = og.read_cohort(pd.concat([expression.T, expression.T[:1] + 2]), clinical)
    assert cohort.X[SYMBOLS[0]].tolist() == pytest.approx((expression[SYMBOLS[0]] + 1).tolist())
    assert cohort.summary()["genes_matched"] == 60


@pytest.mark.parametrize(
    "name",
    [
        *("ENSG00000141510_TP53", "ENSG00000141510.17_TP53", "TP53_ENSG00000141510", "TP53.7157"),
        *(
            "TP53 (7157)",
            "TP53..7157.",
            "TP53 (ENSG00000141510)",
            "7157_TP53",
            "ENSG00000141510:P53",
        ),
    ],
)
def test_a_symbol_beside_an_id(name):
    assert shipped_table().names([name]) == ["TP53"]


def test_a_counter_is_no_entrez_id():
    names = ["TP53.1", "AC004540.2", "probe_7157", "1007_s_at"]
    assert shipped_table().names(names) == names


@pytest.mark.parametrize("numbers", [range(60), range(5, 6000, 100)])
def test_row_numbers_are_no_entrez_ids(numbers):
    expression, clinical = study()
    numbered = expression.T.set_axis(pd.Index(map(str, numbers), name="gene"))
    with pytest.raises(og.InputError, match="numbered"):
        og.read_cohort(numbered, clinical)


def test_weak_genes_are_told_from_their_logs():
    rng = np.random.default_rng(0)
    weak, stronger = rng.lognormal(-0.5, 1, (20, 40)), rng.lognormal(1, 0.6, (200, 40))
    weak[0, 0] = 90
    for values in (weak, stronger):
        assert (detect_units(values), detect_units(np.log2(values + 1))) == ("linear", "log")


def test_samples_of_weak_genes_are_not_logged_ones():
    rng = np.random.default_rng(0)
    values = rng.lognormal(0, 1, (240, 1)) * np.geomspace(0.3, 30, 40)
    names = [f"P{n}" for n in range(40)]
    refuse_mixed_scales(values, names)
    values[:, -1] = np.log2(values[:, -1] + 1)
    with pytest.raises(og.InputError, match="'P39' look logged"):
        refuse_mixed_scales(values, names)


def test_dtypes_tell_each_columns_role():
    expression, clinical = study()
    clinical = clinical.assign(ldh=np.arange(40.0), arm=["a", "b"] * 20, stage=[1, 2, 3, 4] * 10)
    own = ["age", "ldh", "arm"]
    X = og.read_cohort(expression, clinical, covariates=own, strata="stage").X
    assert X.dtypes[[SYMBOLS[0], *own]].astype(str).tolist() == [
        *("float32", "float64", "Float64", "category")
    ]
    assert set(X.stage) == {"1", "2", "3", "4"}
    assert og.read_patients(expression, clinical, covariates=own).dtypes.equals(X.dtypes[:-1])


def test_absent_covariates_are_named_at_once_or_left_out():
    wanted = ["age", "stage", "grade"]
    with pytest.raises(og.InputError, match="'stage', 'grade'"):
        og.read_patients(*study(), covariates=wanted)
    assert list(og.read_patients(*study(), covariates=wanted, allow_absent=True))[60:] == ["age"]


def test_pooled_cohorts_keep_their_own_genes_units_and_covariates(tmp_path):
    first, first_table = study(1)
    second, second_table = study(2, SYMBOLS[30:90])
    months = second_table.drop(columns="age").rename(columns={"OS_days": "OS_months"})
    months = months.assign(OS_months=months.OS_months / 100, stage=[1, 2] * 20)
    paths = [save(tmp_path, "A", first, first_table), save(tmp_path, "B", 2**second, months)]
    cohort = og.read_cohort(sorted(tmp_path.iterdir()), pool=True)
    assert (cohort.name, cohort.genes, cohort.time_unit) == ("pooled", SYMBOLS[:90], "days")
    assert cohort.units == {"A": "log", "B": "linear"}
    assert cohort.X.index[[0, 40]].tolist() == ["A:P0", "B:P0"]
    known = cohort.X.groupby("cohort").count()[[SYMBOLS[0], SYMBOLS[40], "age", "stage"]]
    assert known.to_numpy().tolist() == [[40, 40, 40, 0], [0, 40, 0, 40]]
    times = [*first_table.OS_days, *(months.OS_months * 365 / 12)]
    assert cohort.y["time"] == pytest.approx(times)
    assert cohort.column("stage")["B:P1"] == 2

    assert_same(og.read_cohort(paths, sorted(tmp_path.glob("*.clinical.*")), pool=True), cohort)
    frames = {"A": first, "B": 2**second}
    assert_same(og.read_cohort(frames, {"B": months, "A": first_table}, pool=True), cohort)
    labelled = og.read_cohort(paths, label="OS")
    assert (labelled.X.index.tolist(), labelled.genes) == (cohort.X.index.tolist(), cohort.genes)
    assert og.read_cohort(paths, pool=True, covariates=["stage"]).covariates == ["stage"]
    with pytest.raises(og.InputError, match="no column 'grade'"):
        og.read_cohort(paths, pool=True, covariates=["stage", "grade"])


def test_times_of_an_unknown_unit_stay_as_they_are():
    (first, first_table), (second, second_table) = study(1), study(2)
    unstated = second_table.rename(columns={"OS_days": "time", "OS": "event"})
    cohort = og.read_cohort([first, second], [first_table, unstated], pool=True)
    assert cohort.time_unit is None
    assert cohort.y["time"].tolist() == [*first_table.OS_days, *unstated.time]
    assert "different endpoints" in str(cohort.describe())
    told = og.read_cohort([first, second], [first_table, unstated], pool=True, time_unit="days")
    assert told.time_unit == "days"


def test_patient_numbers_count_only_within_one_clinical_table():
    studies = [study(n, ids=[f"S{n}_{k}" for k in range(40)]) for n in (1, 2)]
    tables = [
        table.assign(patient_id=range(40 - 10 * n, 80 - 10 * n))
        for n, (_, table) in enumerate(studies)
    ]
    matrices = [expression for expression, _ in studies]
    assert len(og.read_cohort(matrices, tables, pool=True).X) == 80
    assert len(og.read_cohort(matrices, pd.concat(tables), pool=True).X) == 50


def test_a_patient_of_two_pooled_files_stays_in_the_first():
    expression, clinical = study(genes=SYMBOLS, ids=[f"P{n}" for n in range(60)])
    renamed = [table[30:].add_prefix("again_", axis=0) for table in (expression, clinical)]
    cohort = og.read_cohort([expression[:40], renamed[0]], [clinical, renamed[1]], pool=True)
    assert cohort.X.index.str.removeprefix("again_").tolist() == expression.index.tolist()
