"""Headings and cells, as publishers and clinicians write them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import oncograph as og
from oncograph.cohort.covariates import covariate_kind, encode
from oncograph.cohort.events import read_as_events
from oncograph.cohort.genes import shipped_table
from oncograph.cohort.headings import (
    clinical_headings,
    recognised_name,
    restates_outcome,
    stated_units,
)
from oncograph.cohort.labels import encode_labels

AJCC = "American Joint Committee on Cancer"
HEADINGS = {
    "age": "age.at.diagnosis (year)|Diagnosis Age|AGE_AT_DX|donor_age_at_diagnosis|age:ch1|年龄(岁)"
    "|patient age (years)|age at surgery|age_days|AgeAtDiagnosis|Age (y)|years_to_birth",
    "sex": "sex_at_birth|donor_sex|Gender (M/F)|性别|sex (1=male, 2=female)|Sex..1.male..2.female.",
    "stage": "tnm.stage|ajcc_stage|PATH_STAGE|pathological stage|pStage|TNM staging|FIGO|TNM分期"
    f"|Neoplasm Disease Stage {AJCC} Code|donor_tumour_stage_at_diagnosis|Stage (AJCC 7th edition)",
    "t_stage": f"tnm.t|pT stage|clinical_T|cT|{AJCC} Tumor Stage Code|PATH_T_STAGE|T分期|Stage_T",
    "n_stage": f"tnm.n|ajcc_clinical_n|Neoplasm Disease Lymph Node Stage {AJCC} Code|nodal status",
    "m_stage": f"tnm.m|{AJCC} Metastasis Stage Code|uicc_pathologic_m|M.stage",
    "grade": "WHO grade|who_cns_grade|tumour_grade|grading|Histologic Grade|differentiation"
    "|病理分级|grade (1-3)",
    "smoking": "tobacco_smoking_history|ever smoker (yes/no)",
    None: "age at death|donor_age_at_last_followup|stage at relapse|age_began_smoking|lineage"
    "|ajcc_staging_system_edition|fibrosis stage|initial_weight|tumor_regression_grade|ypT|CT"
    "|gleason grade|substage|T%|dosage|percentage|post-treatment stage|stage (1=early) at relapse",
}


@pytest.mark.parametrize("name", HEADINGS)
def test_covariates_headings(name):
    headings = HEADINGS[name].split("|")
    assert {one: recognised_name(one) for one in headings} == dict.fromkeys(headings, name)


def test_what_is_known_only_after_follow_up():
    later = "futime|fustat|timerecurrence|os.delay (months)|age at death|stage at relapse|生存状态"
    later += "|dmfs_event|e.rfs|OS_5year|cause_of_death|days_to_new_tumor_event|tumor_status"
    later += "|deathreason"
    baseline = "er_status|recurrence score|prior_relapse|overall stage|EFS_mut|T|ecog|osteoporosis"
    assert [one for one in later.split("|") if not restates_outcome(one)] == []
    assert [one for one in baseline.split("|") if restates_outcome(one)] == []


def test_no_gene_symbol_is_a_clinical_heading():
    rows = shipped_table().rows
    old = [symbol for cell in rows.previous for symbol in cell.split("|")]
    others = ["201746_at", "hsa-mir-21", "RP11-34P13.7", "EFS|10278", "ILMN_1343291", "Ptch1"]
    assert clinical_headings([*rows.symbol, *others]) == []
    assert set(clinical_headings(old)) <= {"OS", "DSS", "RFS"}
    assert clinical_headings(["TP53", "OS", "fustat", "OSM", "ajcc_stage"]) == [
        "OS",
        "fustat",
        "ajcc_stage",
    ]


def test_units_in_headings():
    units = {
        "os.delay (months)": ["months"],
        "OS(m)": ["months"],
        "survivalyrs": ["years"],
        "生存时间(天)": ["days"],
        "time to bcr (mo)": ["months"],
        "OS_5year_time": [],
        "five_year_OS_months": ["months"],
        "OS.time.y": [],
        "donor_survival_time": ["days"],
    }
    assert {heading: stated_units(heading) for heading in units} == units


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("stage", {"StageIIB": 2, "Ⅲ期": 3, "pIIIA": 3, "III-IV": 3.5, "I or II NOS": 1.5}),
        ("stage", {"Stage III C": 3, "II-B": 2, "IA3": 1, "late": 3.5, "T2N1M0": None}),
        ("dukes stage", {"A": 1, "Dukes C": 3, "B2": 2}),
        ("stage (I-IV)", {"IIA/B": 2, "stage i-ii": 1.5}),
        ("grade", {"WHO III": 3, "WHO grade II": 2, "G3: poorly differentiated": 3, "G1-2": 1.5}),
        ("grade", {"high.grade": 3, "Moderate": 2, "低分化": 3, "G2 Moderately differentiated": 2}),
        ("differentiation", {"high": 1, "poor": 3, "low": 3, "well to moderate": 1.5}),
        ("T", {"pT2aN1M0": 2, "Ta": 0, "Tis": 0, "2b": 2, "TxN0": None}),
        ("N", {"N+": 1, "negative": 0, "T3 N2 M0": 2, "pN1mi": 1}),
        ("smoking", {"Not a smoker": 0, "Never smoked": 0, "Ex-smoker": 1, "never-smoker": 0}),
        ("smoking", {"no longer smokes": 1, "Not current smoker": None, "Non Smoker": 0}),
        ("tobacco_smoking_history", {"1": 0, "2": 1, "4": 1}),
        ("sex (1=female, 2=male)", {"1": 0, "2": 1}),
        ("sex", {"男": 1, "F": 0}),
        ("age", {"<=65": 55, ">65": 75, "50-59": 54.5, "61 years": 61, "70y": 70, ">89": 89}),
        ("age (months)", {"18": 1.5, "120": 10}),
        ("age_days", {"730.5": 2, "1461": 4}),
        ("age", {str(12 * years): years for years in range(40, 70)}),
    ],
)
def test_cells(heading, values):
    numbers, unread = encode(recognised_name(heading), pd.Series(list(values), name=heading))
    assert_allclose(numbers, np.array(list(values.values()), float))
    assert unread.empty


def test_ages_that_could_be_months_or_days():
    assert_allclose(encode("age", pd.Series([21915, 14610]))[0], [60, 40])
    with pytest.raises(og.InputError, match="months or days"):
        encode("age", pd.Series(["804", "504"], name="age"))


def test_a_covariates_heading_over_other_values_is_the_users_own():
    assert covariate_kind("ajcc_stage", pd.Series(["IIA", "IV"])) == "stage"
    assert covariate_kind("ajcc_stage", pd.Series(["limited", "extensive"])) is None


@pytest.mark.parametrize(
    ("heading", "dead", "alive"),
    [
        ("Censor (alive=0; dead=1)", "1", "0"),
        ("Censor..alive.1..dead.0.", "0", "1"),
        ("status (1=alive, 2=dead)", "2", "1"),
        ("status (0: dead)", "0", "1"),
        ("relapse (event=1; no event=0)", "1.0", "0.0"),
        ("os_event_1_censored_0_death", "0", "1"),
        ("event.1", "1", "0"),
        ("vital_status", "Died of Other Causes", "AWD"),
        ("DSS", "DOD", "Died of Other Causes"),
        ("状态", "死亡", "存活"),
    ],
)
def test_events(heading, dead, alive):
    assert read_as_events(pd.Series([dead, alive], name=heading)).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("R", "NR"),
        ("Responder", "non-responder"),
        ("Dead", "Living"),
        ("basal", "non-basal"),
        ("ER+", "ER-"),
        ("high", "low"),
        ("luminal", "basal"),
        ("1", "-1"),
        ("2", "1"),
    ],
)
def test_any_two_labels(yes, no):
    labels, positive = encode_labels([no, yes, None, no.upper()])
    assert_allclose(labels, [0, 1, np.nan, 0])
    assert positive == yes
    assert encode_labels([no, yes], positive=no)[0].tolist() == [1, 0]


def test_several_classes_and_another_tables_words():
    response = ["CR", "PD", "PR", "SD"]
    assert encode_labels(response, "CR,PR")[0].tolist() == [1, 0, 1, 0]
    assert encode_labels(["no", "yes", "Y"], "R")[0].tolist() == [0, 1, 1]
    assert encode_labels(["NR", "NR"], "R")[0].tolist() == [0, 0]
    with pytest.raises(og.InputError, match=r"4 classes.*--positive"):
        encode_labels(response)
    with pytest.raises(og.InputError, match="no class 'basal'"):
        encode_labels(["left", "right"], "basal")
