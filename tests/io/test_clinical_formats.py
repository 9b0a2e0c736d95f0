"""Three patients, in each publisher's layout and each way of writing time."""

import pytest

import oncograph as og

IDS = {"a": "TCGA-AA-0001", "b": "TCGA-AA-0002", "c": "TCGA-AA-0003"}
LAYOUTS = {
    "gdc 2018": """case_id,submitter_id,project_id,vital_status,days_to_death,days_to_last_follow_up,tumor_stage
        u1,{a},X,alive,--,1500.0,stage ia
        u2,{b},X,dead,45.0,12.0,stage iiib
        u3,{c},X,dead,400.0,--,stage ii""",  # noqa: E501
    "gdc 2025": """cases.case_id,cases.submitter_id,demographic.submitter_id,demographic.vital_status,demographic.days_to_death,diagnoses.days_to_last_follow_up,diagnoses.ajcc_pathologic_stage,diagnoses.diagnosis_is_primary_disease
        u1,{a},{a}_demographic,Alive,'--,'--,Stage IV,false
        u1,{a},{a}_demographic,Alive,'--,1500,Stage I,true
        u1,{a},{a}_demographic,Alive,'--,1500,Stage I,true
        u2,{b},{b}_demographic,Dead,45,3,Stage III,true
        u3,{c},{c}_demographic,Dead,400,'--,Stage II,'--""",  # noqa: E501
    "xena gdc": """sample,vital_status.demographic,days_to_death.demographic,days_to_last_follow_up.diagnoses,ajcc_pathologic_stage.diagnoses
        {a}-01A,Alive,,1500,Stage I
        {a}-11A,Alive,,1500,Stage I
        {b}-01A,Dead,45,,Stage III
        {c}-01A,Dead,400,,Stage II""",  # noqa: E501
    "old xena": """sample,_EVENT,_PATIENT,_TIME_TO_EVENT,_OS_IND,_OS,pathologic_stage
        {a}-01A,0,{a},1500,0,1500,I
        {b}-01A,1,{b},45,1,45,III
        {c}-01A,1,{c},400,1,400,II
        TCGA-AA-0004-01A,0,TCGA-AA-0004,-7,0,-7,II""",
    "biotab": """bcr_patient_barcode,vital_status,last_contact_days_to,death_days_to,stage
        bcr_patient_barcode,vital_status,days_to_last_followup,days_to_death,stage
        CDE_ID:2673794,CDE_ID:5,CDE_ID:3008273,CDE_ID:3165475,CDE_ID:
        {a},Alive,1500,[Not Applicable],Stage I
        {b},Dead,[Not Available],45,Stage III
        {c},Dead,[Not Available],400,Stage II""",
    "units in the cells": """id,time,status,stage
        {a},1500 days,alive,1
        {b},45 d,dead,3
        {c},400 Days,dead,2""",
    "a column of units": """id,OS.time,OS,OS.unit,stage
        {a},1500,0,days,1
        {b},45,1,days,3
        {c},400,1,days,2""",
}
DATES = """id;Date of diagnosis;Date of death;Last follow-up date;Stage
    {a};{0};;{1};1
    {b};{0};{2};;3
    {c};{0};{3};{2};2"""
SPELLINGS = [
    "2020-01-05|2024-02-13|2020-02-19|2021-02-08",
    "2020-01-05 00:00:00|2024/02/13|20200219|2021-02-08T10:00",
    "05/01/2020|13/02/2024|19/02/2020|08/02/2021",
    "1/5/20|2/13/24|2/19/20|2/8/21",
    "5.1.2020|13.2.2024|19.2.2020|8.2.2021",
    "5 Jan 2020|February 13, 2024|19-Feb-20|08FEB2021",
    "43835|45335|43880|44235",
]


@pytest.fixture
def read(tmp_path):
    def read(text, *dates, **options):
        ids = ",".join([*IDS.values(), "TCGA-AA-0004"])
        (tmp_path / "genes.csv").write_text(f"gene,{ids}\nTP53,1,2,3,4\n")
        lines = text.format(*dates, **IDS).splitlines()
        (tmp_path / "table.txt").write_text("\n".join(map(str.strip, lines)))
        return og.read_cohort(tmp_path / "genes.csv", tmp_path / "table.txt", **options)

    return read


def assert_right(cohort):
    assert cohort.y.tolist() == [(False, 1500), (True, 45), (True, 400)]
    assert (cohort.time_unit, cohort.X.stage.tolist()) == ("days", [1, 3, 2])


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(read, text):
    assert_right(read(text))


@pytest.mark.parametrize("dates", SPELLINGS)
def test_dates(read, dates):
    assert_right(read(DATES, *dates.split("|")))


def test_dates_under_headings_of_ones_own(read):
    text = "id,in,out,gone,stage\n{a},{0},{1},0,1\n{b},{0},{2},1,3\n{c},{0},{3},1,2"
    dates, columns = SPELLINGS[0].split("|"), {"time": "out", "event": "gone"}
    assert_right(read(text, *dates, start="in", **columns))
    with pytest.raises(og.InputError, match="--start"):
        read(text, *dates, **columns)


def test_naming_the_death_day_keeps_the_living(read):
    assert_right(read(LAYOUTS["gdc 2018"], time="days_to_death", event="vital_status"))


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        ("05/01/2020|03/02/2024|09/02/2020|08/02/2021", "the day or the month could come first"),
        ("05/01/2020|13/02/2024|02/19/2020|08/02/2021", "mix two orders"),
        ("2020-01-05|2024|2020-02-19|2021-02-08", "'2024', which is no whole date"),
        ("2020-01-05|2024-02-30|2020-02-19|2021-02-08", "no whole date"),
        ("2020-01-05|2019-02-13|2020-02-19|2021-02-08", "comes before"),
    ],
)
def test_doubtful_dates(read, dates, cause):
    with pytest.raises(og.InputError, match=cause):
        read(DATES, *dates.split("|"))


@pytest.mark.parametrize(
    ("layout", "old", "new", "options", "cause"),
    [
        ("units in the cells", "45 d", "1.5 months", {}, "mixed units"),
        ("a column of units", "45,1,days", "1.5,1,months", {}, "mixed units"),
        ("gdc 2018", "days_to_last", "months_to_last", {}, "mixed units"),
        ("gdc 2018", "", "", {"time_unit": "months"}, "mixed units"),
        ("a column of units", "days", "years", {}, "longer than anyone lives"),
        (
            "a column of units",
            ",OS,",
            ",censored,",
            {"time": "OS.time", "event": "censored"},
            "may mean",
        ),
        ("a column of units", "", "", {"time": "OS", "event": "OS"}, "only 0 and 1"),
    ],
)
def test_doubtful_times(read, layout, old, new, options, cause):
    with pytest.raises(og.InputError, match=cause):
        read(LAYOUTS[layout].replace(old, new), **options)


def test_death_days_alone_do_not_make_a_cohort_of_the_dead(read):
    text = "id,days_to_death,vital_status\n{a},,Alive\n{b},,Alive\nTCGA-AA-0004,,Alive\n{c},9,Dead"
    with pytest.raises(og.InputError, match="every censored patient"):
        read(text)
