"""Forty patients' outcomes and covariates, under other headings and with other faults."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

import oncograph as og
from oncograph.cohort.endpoints import Endpoint

IDS = [f"P{n}" for n in range(40)]
rng = np.random.default_rng(0)
DAYS, DEAD = rng.integers(30, 3000, 40), np.arange(40) % 2
STAGE = rng.integers(1, 5, 40)
VITAL = np.where(DEAD, "Dead", "Alive")
OUTCOME = {"OS.time": DAYS, "OS": DEAD}
OF_DEAD, OF_LIVING = np.where(DEAD, DAYS, np.nan), np.where(DEAD, np.nan, DAYS)
BEGAN = pd.Timestamp("2005-03-01") + pd.to_timedelta(rng.integers(0, 900, 40), "D")
ENDED = BEGAN + pd.to_timedelta(DAYS, "D")


@pytest.fixture
def read(tmp_path):
    def read(*tables, ids=IDS, **options):
        values = np.random.default_rng(1).uniform(1, 9, (2, 40)).round(2)
        genes = pd.DataFrame(values, pd.Index(["TP53", "EGFR"], name="gene"), ids)
        genes.to_csv(tmp_path / "genes.csv")
        paths = [tmp_path / f"table{n}.csv" for n in range(len(tables))]
        for table, path in zip(tables, paths, strict=True):
            whole = table if isinstance(table, pd.DataFrame) else pd.DataFrame({"id": ids} | table)
            whole.to_csv(path, index=False)
        return og.read_cohort(tmp_path / "genes.csv", paths, **options)

    return read


def assert_right(cohort):
    assert cohort.y.tolist() == list(zip(DEAD, DAYS, strict=True))


def serial(dates):
    return (dates - pd.Timestamp("1899-12-30")).days


TABLES = {
    "futime": {"futime": DAYS, "fustat": DEAD, "T": STAGE, "N": 0},
    "bare unit": {"days": DAYS, "status": DEAD},
    "explained": {
        "overall survival follow-up time": DAYS,
        "overall_event (death from any cause)": np.where(DEAD, "death", "no death"),
    },
    "death or censor": {
        "days before death/censor": DAYS,
        "days before relapse/censor": 9,
        "death": np.where(DEAD, "Dead Melanoma", "Alive NSR"),
    },
    "bare code": {"OS": DEAD, "time": DAYS},
    "cgga": {"OS": DAYS, "Censor (alive=0; dead=1)": DEAD},
    "stated inversion": {"OS.time": DAYS, "status (1=alive, 0=dead)": 1 - DEAD},
    "geo": {"os.delay (days)": DAYS, "os.event": DEAD, "rfs.delay": 5, "rfs.event": 0},
    "bioconductor": {"t.os": DAYS, "e.os": DEAD, "t.rfs": 7, "e.rfs": 1},
    "survival": {"survival time (days)": DAYS, "survival status": VITAL, "er status": "positive"},
    "chinese": {"生存时间": DAYS, "生存状态": np.where(DEAD, "死亡", "存活")},
    "two units": {"OS_months": (DAYS / 30.4).round(1), "OS_days": DAYS, "OS": DEAD},
    "two spellings": {**OUTCOME, "OS_STATUS": VITAL},
    "icgc": {
        "donor_vital_status": VITAL,
        "donor_survival_time": OF_DEAD,
        "donor_interval_of_last_followup": DAYS,
    },
    "follow-up time": {"followup_time": OF_LIVING, "time_to_death": OF_DEAD, "status": VITAL},
    "run-together dates": {
        "diagnosis_date": BEGAN.strftime("%Y%m%d"),
        "last_follow_up_date": ENDED.strftime("%Y%m%d"),
        "vital_status": VITAL,
    },
    "serials": {"surgery": serial(BEGAN), "last seen": serial(ENDED), "death": DEAD},
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_outcomes_are_found(read, table):
    assert_right(read(table))


def test_dates_under_any_heading_are_no_times(read):
    for ended in (serial(ENDED), ENDED.strftime("%Y%m%d")):
        with pytest.raises(og.InputError, match=r"holds dates.*--start"):
            read({"end": ended, "gone": DEAD}, time="end", event="gone")
    with pytest.raises(og.InputError, match="too long for any follow-up"):
        read({"end": ENDED.strftime("%Y%m"), "gone": DEAD}, time="end", event="gone")


def test_the_other_column_is_found_when_one_is_named(read):
    table = {"vital_status": VITAL, "days_to_death": OF_DEAD, "days_to_last_follow_up": OF_LIVING}
    assert_right(read(table, time="days_to_last_follow_up", event="vital_status"))


def test_the_last_of_several_visits_is_the_follow_up(read):
    visits = pd.DataFrame({"id": IDS * 2, "days_to_follow_up": [*DAYS, *DAYS // 2]})
    visits = visits.assign(weight=range(80), **{"follow_ups.weight": range(80)})
    table = {"vital_status": VITAL, "days_to_death": OF_DEAD, "days_to_last_follow_up": np.nan}
    assert_right(read(table, visits))


@pytest.mark.parametrize(("side", "who"), [(0, "censored patients"), (1, "patients with an event")])
def test_times_missing_on_one_side_are_refused(read, side, who):
    early = np.arange(40) < 20
    with pytest.raises(og.InputError, match=f"10 of the 20 {who}"):
        read({"OS": DEAD, "OS.time": np.where(early & (side == DEAD), np.nan, DAYS)})
    assert len(read({"OS": DEAD, "OS.time": np.where(early, np.nan, DAYS)}).X) == 20


@pytest.mark.parametrize(
    "witness",
    [
        {"remark": np.where(DEAD, "Died of Disease", "Living")},
        {"vital_status": VITAL},
        {"death": DEAD},
        {"condition": np.where(DEAD, "1:DECEASED", "0:LIVING")},
        {"cause_of_death": np.where(DEAD, "cancer", "")},
        {"days_to_death": OF_DEAD},
    ],
)
def test_an_event_column_that_marks_the_living_is_refused(read, witness):
    with pytest.raises(og.InputError, match=f"'{next(iter(witness))}' contradicts 'OS'"):
        read({"OS.time": DAYS, "OS": 1 - DEAD} | witness)
    assert_right(read(OUTCOME | witness))


@pytest.mark.parametrize("heading", ["alive (1=yes, 0=no)", "censored (yes=1)"])
def test_a_legend_of_yes_and_no_does_not_say_who_died(read, heading):
    with pytest.raises(og.InputError, match="may mean an event or its absence"):
        read({"time": DAYS, heading: 1 - DEAD})


def test_relapses_need_not_agree_with_deaths(read):
    relapsed = (np.arange(40) % 4 < 2).astype(int)
    table = {"RFS.time": DAYS, "RFS": relapsed, "vital_status": VITAL}
    assert read(table, endpoint="RFS").y["event"].tolist() == relapsed.tolist()


def test_two_id_columns_that_match_differently(read):
    numbers = np.arange(1, 41)
    table = pd.DataFrame({"patient_id": numbers[::-1], "sample_id": numbers} | OUTCOME)
    with pytest.raises(og.InputError, match="'patient_id' and 'sample_id' both hold"):
        read(table, ids=numbers)
    cohort = read(table.assign(patient_id=numbers + 30), ids=numbers)
    assert_right(cohort)
    assert "'sample_id', which has 40 of the 40 ids, and not on 'patient_id'" in str(
        cohort.describe()
    )


def test_covariates_and_the_columns_left_over(read):
    table = {
        "clinical stage": 1 + STAGE % 2,
        "pathological stage": STAGE,
        "age at death": 80 + STAGE,
        "WHO grade": ["bad", "worse"] * 20,
        "arm": ["A", "B"] * 20,
    }
    cohort = read(OUTCOME | table)
    assert (cohort.covariates, cohort.X.stage.tolist()) == (["stage"], STAGE.tolist())
    summary = cohort.summary()
    assert summary["covariate_columns"] == {"stage": ["pathological stage"]}
    assert summary["unused_columns"] == ["clinical stage", "age at death", "WHO grade", "arm"]
    assert "'WHO grade' has values that cannot be read" in str(summary["notes"])
    assert "not used: 'clinical stage', 'age at death'" in "".join(cohort.describe())
    assert cohort.column("ARM").tolist() == table["arm"]


def test_a_heading_that_nearly_names_the_stage_is_pointed_out(read):
    cohort = read(OUTCOME | {"stage by panel": STAGE, "stage at relapse": STAGE, "dosage": DAYS})
    (hint,) = (note for note in cohort.ledger.notes if "No column was taken" in note)
    assert "for stage. If one of 'stage by panel' holds" in hint
    assert cohort.covariates == []


def test_tnm_in_one_cell(read):
    cohort = read(OUTCOME | {"tumor_stage": [f"pT{t}N{t % 2}MX" for t in STAGE]})
    assert cohort.covariates == ["t_stage", "n_stage"]
    assert (cohort.X.t_stage.tolist(), cohort.X.n_stage.tolist()) == ([*STAGE], [*STAGE % 2])


def test_tables_with_different_headings_for_one_covariate(read):
    table = pd.DataFrame({"id": IDS, "stage": STAGE} | OUTCOME)
    cohort = read(table[:25], table[25:].rename(columns={"stage": "ajcc_stage"}))
    assert cohort.X.stage.tolist() == STAGE.tolist()


def test_wildcards_never_match_outcomes_or_ids(read):
    table = OUTCOME | {"TP53_status": STAGE % 2, "KRAS_Status": STAGE // 3, "PFS_status": DEAD}
    table |= {"block_id": IDS}
    for wildcard in ("*_status", "*"):
        assert read(table, covariates=[wildcard]).covariates == ["TP53_status", "KRAS_Status"]
    with pytest.raises(og.InputError, match="No column matches 'OS"):
        read(table, covariates=["OS*"])


def test_a_label_of_stages_has_no_stage_beside_it(read):
    table = {"ajcc_stage": np.where(STAGE > 2, "late", "early"), "stage": STAGE, "age": DAYS % 90}
    assert read(table, label="ajcc_stage").covariates == ["age"]


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({}, "standard"),
        ({"endpoint": "PFS"}, "standard"),
        ({"time": "until", "event": "gone"}, "columns"),
        ({"label": "metastasis", "positive": "NR"}, "label"),
    ],
)
def test_a_saved_endpoint_reads_the_same_outcome(read, options, kind):
    table = OUTCOME | {"PFS_days": DAYS // 2, "PFS": 1 - STAGE % 2, "until": DAYS + 1, "gone": DEAD}
    table["metastasis"] = np.where(STAGE > 1, "R", "NR")
    cohort = read(table, **options)
    saved = Endpoint(**json.loads(json.dumps(asdict(cohort.endpoint))))
    assert (saved, saved.kind) == (cohort.endpoint, kind)
    assert read(table, **saved.options()).y.tolist() == cohort.y.tolist()


def test_a_pooled_cohort_without_positives_is_named(read):
    table = {"cancer": ["LUAD", "LUSC"] * 20, "response": np.where(DEAD & (STAGE > 1), "R", "NR")}
    described = " ".join(read(table, label="response").describe())
    assert "genes-LUAD has no positives" in described
    assert "LUSC has no" not in described
    assert "where 'R' is positive" in described


def test_distant_sites_under_another_type(read):
    events = [
        ("Extrahepatic Recurrence", "Lung", True),
        ("", "Distant Metastasis", True),
        ("Progression of Disease", "Bone", True),
        ("Intrahepatic Recurrence", "Liver", False),
        ("New Primary Tumor", "Lung", False),
    ] * 8
    kinds, sites, distant = zip(*events, strict=True)
    table = {"new_tumor_event_type": kinds, "new_tumor_event_site": sites, "PFI.time": DAYS}
    cohort = read(OUTCOME | table | {"m_stage": "M0"}, endpoint="time-to-metastasis")
    assert tuple(cohort.y["event"]) == distant
