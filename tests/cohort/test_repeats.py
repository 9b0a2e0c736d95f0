import numpy as np
import pandas as pd
import pytest

from oncograph.cohort.repeats import repeated_samples, shared_patients
from oncograph.stats.outcome import survival_outcome


def tumours(patients=80, genes=400, seed=0):
    """Expression with a few strong programmes, so that neighbours are alike."""
    rng = np.random.default_rng(seed)
    shared = rng.normal(0, 0.5, (genes, 4)) @ rng.normal(size=(4, patients))
    level = np.random.default_rng(1).uniform(5, 10, (genes, 1))
    return (level + shared + rng.normal(size=(genes, patients))).astype(np.float32), rng


def table(values, ids):
    return pd.DataFrame(values.T, ids, [f"G{n}" for n in range(len(values))], np.float32)


@pytest.mark.parametrize("noise", [0, 0.4])
@pytest.mark.parametrize("owners", [[3], [3, 3, 7], list(range(80))])
def test_replicates_are_traced_to_the_first_sample(owners, noise):
    values, rng = tumours()
    again = values[:, owners] + 0.5 + rng.normal(0, noise, (400, len(owners)))
    assert repeated_samples(np.hstack([values, again])).tolist() == [*range(80), *owners]


def test_counts_at_another_depth_are_the_same_patient():
    values, rng = tumours()
    counts = rng.poisson(np.hstack([2**values, 3 * 2 ** values[:, [5]]]))
    assert repeated_samples(counts).tolist() == [*range(80), 5]


def test_the_same_follow_up_vouches_for_a_noisy_replicate():
    values, rng = tumours()
    values = np.hstack([values, values[:, [5]] + rng.normal(0, 1, (400, 1))])
    times = rng.exponential(900, 81)
    assert repeated_samples(values, survival_outcome(times, np.ones(81)))[80] == 80
    times[80] = times[5]
    assert repeated_samples(values, survival_outcome(times, np.ones(81)))[80] == 5


def test_very_many_copies_of_one_sample_are_one_patient():
    values, _ = tumours()
    assert set(repeated_samples(np.hstack([values, values[:, [2] * 12]]))[80:]) == {2}


@pytest.mark.parametrize("patients", [3, 6, 12, 200])
@pytest.mark.parametrize("genes", [5, 12, 40, 400])
def test_different_patients_stay_apart(patients, genes):
    for seed in range(3):
        values, _ = tumours(patients, genes, seed)
        assert repeated_samples(values).tolist() == list(range(patients))


def test_two_samples_of_another_tissue_are_not_one_patient():
    values, rng = tumours()
    values[:, :2] += rng.normal(0, 6, (400, 1))
    assert repeated_samples(values).tolist() == list(range(80))


def test_cohorts_that_both_number_their_patients_share_none():
    first, second = (table(tumours(seed=seed)[0], range(1, 81)) for seed in (2, 3))
    assert not shared_patients(first, second).any()


def test_a_barcode_tells_a_patient_whatever_the_expression():
    first = table(tumours(3, seed=2)[0], ["TCGA-AA-0001", "TCGA-AA-0002", "P3"])
    second = table(tumours(3, seed=3)[0], ["TCGA.AA.0002.01A", "TCGA-AA-0009", "P3"])
    assert shared_patients(first, second).tolist() == [False, True, False]


def test_renamed_patients_are_found_alone_or_normalised_anew():
    values, _ = tumours(120)
    study = table(values[:, :80], [f"P{n}" for n in range(80)])
    other = table(values[:, 60:], [f"S{n}" for n in range(60)])
    expected = [True] * 20 + [False] * 40
    assert shared_patients(other, study).tolist() == expected
    assert shared_patients((other - other.mean()) / other.std(), study).tolist() == expected
    assert shared_patients(other.iloc[[0]], study).tolist() == [True]
    assert shared_patients(other.iloc[[50]], study).tolist() == [False]
