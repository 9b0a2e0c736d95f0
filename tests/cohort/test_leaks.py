import numpy as np
import pandas as pd
import pytest

from oncograph.cohort.gene_rows import clinical_rows
from oncograph.cohort.genes import shipped_table
from oncograph.cohort.leaks import disguised_columns

SYMBOLS = [name for name in shipped_table().rows.symbol if name.startswith("ZNF")][:300]


def study(patients=120, seed=0):
    rng = np.random.default_rng(seed)
    clinical = pd.DataFrame(
        {
            "time": rng.exponential(900, patients).round() + 1,
            "event": rng.random(patients) < 0.5,
            "stage": rng.integers(1, 5, patients),
            "age": rng.integers(35, 85, patients),
        }
    )
    return rng.normal(6, 1, (len(SYMBOLS), patients)).astype(np.float32), clinical, rng


def found_with(row, name, values, clinical):
    return disguised_columns(np.vstack([values, row], dtype=np.float32), [*SYMBOLS, name], clinical)


DISGUISES = {
    "months": ("time", lambda c: (c.time / 30.44).round(1)),
    "whole years": ("time", lambda c: c.time // 365),
    "logged": ("time", lambda c: np.log2(c.time + 1).round(2)),
    "flipped": ("time", lambda c: 1 / c.time),
    "gaps": ("time", lambda c: c.time.where(np.arange(len(c)) % 3 > 0)),
    "z-scored": ("event", lambda c: (c.event - c.event.mean()) / c.event.std()),
    "alive": ("event", lambda c: 7.5 - c.event),
    "late stage": ("stage", lambda c: c.stage > 2),
    "age in days": ("age", lambda c: c.age * 365.25),
}


@pytest.mark.parametrize("patients", [40, 400])
@pytest.mark.parametrize("name", ["TP53", "ENSG00000999999", "x1"])
@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_copy_is_found_under_any_name(disguise, name, patients):
    values, clinical, _ = study(patients)
    column, change = DISGUISES[disguise]
    found = found_with(change(clinical).astype(float), name, values, clinical)
    assert found == {name: f"a copy of the clinical column {column!r}"}


def test_another_endpoint_is_found_by_the_times_that_it_shares():
    values, clinical, rng = study(200)
    relapse = np.where(clinical.event, clinical.time * rng.random(200), clinical.time)
    assert list(found_with(np.log(relapse), "V17", values, clinical)) == ["V17"]


def test_times_of_the_dead_alone_are_found_in_a_small_cohort():
    values, clinical, rng = study(50)
    months = clinical.time / 30
    for others in (np.nan, 0, months * rng.random(50)):
        row = months.where(clinical.event, others)
        assert list(found_with(row / 20, "TP53", values, clinical)) == ["TP53"]


@pytest.mark.parametrize("name", ["chemo", "V17"])
def test_codes_and_days_that_no_table_has_are_found(name):
    values, clinical, rng = study()
    for row in (rng.integers(0, 2, 120), rng.integers(1, 4, 120), rng.exponential(900, 120)):
        assert list(found_with(row, name, values, clinical)) == [name]


def test_a_label_under_a_genes_name_is_found_in_a_small_cohort():
    values, clinical, rng = study(24)
    assert list(found_with(5.5 + clinical.event, "MET", values, clinical)) == ["MET"]
    assert list(found_with(rng.integers(0, 2, 24), "MET", values, clinical)) == ["MET"]


def test_genes_that_follow_a_column_closely_stay():
    values, clinical, rng = study()
    for name, row in {
        "ESR1": 4 + 6 * clinical.event + rng.normal(0, 0.5, 120),
        "XIST": clinical.event * rng.normal(6, 0.5, 120),
        "205225_at": 4 + 6 * clinical.event + rng.normal(0, 0.5, 120),
        "MKI67": np.log(clinical.time) + rng.normal(0, 0.4, 120),
        "ENSG00000999999": (rng.random(120) < 0.1) * 0.07,
    }.items():
        assert found_with(row, name, values, clinical) == {}


def test_a_gene_stays_when_the_clinical_table_copied_it():
    values, clinical, _ = study()
    clinical[f"{SYMBOLS[3]}_mRNA"] = values[3]
    assert disguised_columns(values, SYMBOLS, clinical) == {}


@pytest.mark.parametrize("patients", [6, 10, 15, 25])
def test_chance_finds_nothing_among_sparse_counts_of_few_patients(patients):
    names = [f"ENSG{n + 900_000:011}" for n in range(20_000)]
    for seed in range(3):
        _, clinical, rng = study(patients, seed)
        counts = rng.poisson(rng.lognormal(0, 2, (20_000, 1)), (20_000, patients))
        assert disguised_columns(counts.astype(np.float32), names, clinical) == {}


def test_clinical_words_count_only_in_ids_of_no_gene():
    clinical = ["riskScore", "Surv_time", "timerecurrence", "DMFS", "futime", "BMI"]
    genes = ["TIMELESS", "OSM", "TTR", "LNCEGFL7OS", "hsa-let-7a", "RP11-34P13.7", "survivin"]
    assert sorted(clinical_rows(clinical + genes, shipped_table())) == sorted(clinical)


def test_a_sparse_gene_that_is_seen_only_in_censored_patients_stays():
    rng = np.random.default_rng(0)
    clinical = pd.DataFrame({"time": rng.exponential(900, 250), "event": rng.random(250) < 0.36})
    values = rng.normal(5, 1, (50, 250))
    values[0] = rng.random(250) * (~clinical.event & (rng.random(250) < 0.3))
    assert disguised_columns(values, [f"LOC1002869{n:02}" for n in range(50)], clinical) == {}
