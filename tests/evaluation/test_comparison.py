from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sksurv.linear_model import CoxPHSurvivalAnalysis

import oncograph as og
from oncograph.evaluation import fits, splits
from oncograph.evaluation import survival_paper as paper
from oncograph.evaluation.comparison import Comparison, Runner, Study
from oncograph.evaluation.significance import paired_tests
from oncograph.models.catalogue import MODELS, make_model, paper_models
from oncograph.report.comparison import answers


def test_balanced_splits_follow_the_papers_rule(cohort):
    made = splits.balanced_splits(cohort, 30)
    assert len({tuple(split.test) for split in made}) == 30
    for split in made:
        assert (len(split.test), sorted([*split.train, *split.test])) == (40, list(range(200)))
        for summary in (lambda y: np.median(y["time"]), lambda y: 1 - y["event"].mean()):
            values = [summary(cohort.y[rows]) for rows in (split.train, split.test)]
            assert min(values) >= 0.85 * max(values)


@pytest.mark.parametrize("grouped", [False, True])
def test_folds_test_each_patient_once(cohort, grouped):
    groups = pd.Series(np.random.default_rng(0).integers(0, 12, 200), cohort.X.index)
    made = splits.folds(replace(cohort, groups=groups if grouped else None), 4)
    assert sorted(np.concatenate([split.test for split in made])) == list(range(200))
    assert np.ptp([cohort.y["event"][split.test].sum() for split in made]) <= (8 if grouped else 1)
    for split in made:
        assert set(groups.iloc[split.train]).isdisjoint(groups.iloc[split.test]) == grouped


def test_a_splits_file(cohort, tmp_path):
    ids, path = cohort.X.index, tmp_path / "splits.csv"
    path.write_text(
        f"patient;a;b\n{ids[5]};Train;test\nother;test;test\n{ids[2].upper()};TEST;train\n"
    )
    made = splits.splits_from_file(cohort, path)
    assert [(s.name, list(s.train), list(s.test)) for s in made] == [
        ("a", [5], [2]),
        ("b", [2], [5]),
    ]
    path.write_text(f"patient,a\n{ids[5]},train\n{ids[2]},valid\n")
    with pytest.raises(og.InputError, match=r"splits\.csv: It holds 'valid'"):
        splits.splits_from_file(cohort, path)


@pytest.mark.parametrize(
    ("names", "tuning"),
    [([name for name in MODELS if name != "atlas"], None), (["surv-gcnn"], og.Tuning(3))],
)
def test_nothing_of_a_test_patient_reaches_any_model(cohort, network, names, tuning):
    split, rng = splits.balanced_splits(cohort, 1)[0], np.random.default_rng(0)
    X, y = cohort.X.copy(), cohort.y.copy()
    y["time"][split.test] = rng.uniform(1, 9000, 40)
    y["event"][split.test] ^= True
    X.iloc[split.test[1:]] = rng.normal(-50, 500, (39, X.shape[1])).astype(np.float32)
    models = {name: make_model(name, network=network) for name in names}
    before, after = (
        Runner(jobs=1, tuning=tuning).run([Study.of(one, models, [split], 1000)]).predictions
        for one in (cohort, replace(cohort, X=X, y=y))
    )
    kept, columns = before.patient == X.index[split.test[0]], ["risk", "survival_at_horizon"]
    assert set(before.model[kept]) == {*names, "clinical"}
    assert_allclose(after[kept][columns], before[kept][columns], rtol=0, atol=1e-9)
    assert (after.risk != before.risk)[~kept].all()


def test_the_shuffled_graph_is_dealt_anew_for_each_split(cohort, network):
    model = og.SurvGCNN(network=network, graph="shuffled", epochs=1)
    first, second = (
        fits._for_split(model, split).fit(cohort.X, cohort.y).adjacency_
        for split in splits.folds(cohort, 2)
    )
    assert first.nnz == second.nnz
    assert (first != second).nnz > first.nnz


class Broken(BaseEstimator):
    def fit(self, X, y):
        raise RuntimeError("out of luck")


def test_other_estimators_join_and_a_failure_loses_nothing(cohort):
    columns = make_column_transformer(("passthrough", cohort.covariates))
    theirs = make_pipeline(columns, CoxPHSurvivalAnalysis(ties="efron"))
    result = og.compare(cohort, {"broken": Broken(), "theirs": theirs}, splits=3, jobs=1)
    assert result.failures.error.tolist() == ["RuntimeError: out of luck"] * 3
    means = result.means().loc[cohort.name].drop(columns="seconds")
    assert_allclose(means.loc["theirs"], means.loc["clinical"], atol=1e-5)


def test_delayed_entry_reaches_the_fit_and_the_scores(cohort):
    entry = cohort.y["time"] * np.random.default_rng(0).uniform(0, 0.9, 200)
    delayed = replace(cohort, y=og.survival_outcome(cohort.y["time"], cohort.y["event"], entry))
    result, split = (
        og.compare(delayed, ["cox-ph"], splits=1, jobs=1),
        splits.balanced_splits(cohort, 1)[0],
    )
    model = og.ClinicalCox().fit(cohort.X.iloc[split.train], delayed.y[split.train])
    assert result.scores.c_index[0] == model.score(cohort.X.iloc[split.test], delayed.y[split.test])
    assert result.scores.brier.notna().all()
    plain = og.compare(cohort, ["cox-ph"], splits=1, jobs=1)
    assert (result.predictions.risk != plain.predictions.risk).all()


@pytest.mark.parametrize("sampler", ["tpe", "random"])
def test_tuning_mends_bad_settings_and_repeats(cohort, sampler):
    hopeless = og.CoxPH(covariates=[], start="random", learning_rate=1e-9, epochs=10)
    tuning = og.Tuning(4, sampler, keep=("batch_size",))
    best = tuning.search(hopeless, cohort.X, cohort.y)
    assert set(best) == {"l2", "learning_rate"}
    assert best["learning_rate"] >= 0.001
    assert tuning.search(hopeless, cohort.X, cohort.y) == best


def test_stored_fits_are_reused_only_for_the_same_inputs(cohort, tmp_path):
    def seconds(cohort=cohort, l2=1.0, **options):
        models = {"clinical": og.ClinicalCox(l2=l2)}
        return og.compare(
            cohort, models, splits=2, jobs=1, checkpoint=tmp_path, **options
        ).scores.seconds

    first = seconds()
    assert_array_equal(seconds(), first)
    next(tmp_path.iterdir()).write_text('{"key": "cut')
    assert (seconds() == first).sum() == 1
    X, y = cohort.X.copy(), cohort.y.copy()
    X.iloc[0, 0] += 1
    y["time"][0] += 1
    changes = [{"cohort": replace(cohort, X=X)}, {"cohort": replace(cohort, y=y)}]
    for count, change in enumerate([*changes, {"l2": 2.0}, {"seed": 1}, {"horizon": 99}], start=2):
        seconds(**change)
        assert len(list(tmp_path.iterdir())) == 2 * count


def made_up_scores(gains, cohorts=1):
    rng = np.random.default_rng(0)
    rows = [
        (f"cohort{cohort}", model, split, 0.6 + gain + rng.normal(0, 0.004), 20, 80)
        for cohort in range(cohorts)
        for model, gain in gains.items()
        for split in range(10)
    ]
    columns = ["cohort", "model", "split", "c_index", "test_patients", "train_patients"]
    return pd.DataFrame(rows, columns=columns)


def test_ranks_belong_to_their_models():
    scores = made_up_scores({"z": 0.1, "a": 0, "m": 0.2}, cohorts=2)
    scores.loc[scores.model == "z", "c_index"] = 0.7
    comparison = Comparison([], scores, pd.DataFrame())
    assert comparison.ranks("mean").T.to_dict("list") == {"z": [2] * 3, "a": [3] * 3, "m": [1] * 3}
    assert comparison.ranks("std").Overall.idxmin() == "z"


def by_name(names, network):
    return {name: make_model(name, network=network, covariates=["age"]) for name in names}


def test_the_verdict_uses_the_corrected_test(network):
    scores = made_up_scores({"surv-gcnn-network": 0.005, "surv-gcnn-shuffled": 0})
    tests = paired_tests(scores, by_name(scores.model.unique(), network))
    ours, shuffled = scores.c_index.to_numpy().reshape(2, 10)
    assert tests.p_paired.item() == pytest.approx(stats.ttest_rel(ours, shuffled).pvalue)
    assert tests.p_paired.item() < 0.05 < tests.p_holm.item()
    words = {answer.question: answer.words for answer in answers(tests)}
    assert words["Does the real graph beat the shuffled one?"].startswith("No clear difference.")
    assert words["Does Surv_GCNN beat Cox-nnet?"].startswith("Not tested")


@pytest.mark.parametrize(
    ("sign", "verdict", "opening"), [(1, "Agrees", "Yes"), (-1, "Disagrees", "No, the reverse")]
)
def test_findings_and_answers_follow_the_scores(network, sign, verdict, opening):
    gains = dict(zip(paper_models(), [-0.1, -0.05, 0, 0, 0, 0.05, 0.053, 0.053], strict=True))
    gains |= {"surv-gcnn-shuffled": -0.05, "cnn-random": -0.05, "cnn-chromosomal": -0.05}
    scores = made_up_scores({name: sign * gain for name, gain in gains.items()}, cohorts=4)
    models = by_name(gains, network)
    tests, one_sided = (paired_tests(scores, models, one_sided=side) for side in (False, True))
    assert (
        paper.findings(scores, tests, one_sided).verdict[[0, 1, 3, 4, 5, 6]].tolist()
        == [verdict] * 6
    )
    assert all(answers(tests)[number].words.startswith(opening) for number in (1, 2, 4, 5, 6))
