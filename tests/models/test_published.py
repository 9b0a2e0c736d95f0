"""Published signatures: reading them, and scoring with no training patients."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import oncograph as og


@pytest.fixture(scope="module")
def logs(simulation, cohort):
    return simulation.expression.T.loc[cohort.X.index].set_axis(cohort.genes, axis=1)


@pytest.fixture(scope="module")
def ours(logs, cohort):
    return og.Signature().fit(logs[:150], cohort.y[:150])


def read(text, folder):
    (folder / "weights.csv").write_text(text, encoding="utf-8")
    return og.read_signature(folder / "weights.csv").signature()


@pytest.mark.parametrize(
    "text",
    [
        "gene,coefficient\nTP53,0.5\nEGFR,-0.25\n",
        "TP53\t0.5\nEGFR\t-0.25\n",
        "Symbol;Weight\nTP53;0,5\nEGFR;-0,25\n",
        "No,Gene,Description,Cox coef.,HR,se(coef),p\n"
        "1,TP53,a,0.5,1.6,1,0.1\n2,EGFR,b,\u22120.25,0.8,1,0.2\n",
        f"gene,Hazard ratio,p\nTP53,{np.exp(0.5)},0.1\nEGFR,{np.exp(-0.25)},0.2\n",
        '"","s0"\n"(Intercept)",3\n"TP53",0.5\n"MKI67",.\n"ESR1",0\n"EGFR",-0.25\n',
        "entrez,beta\n7157,0.5\n1956,-0.25\n",
    ],
)
def test_tables_as_papers_and_r_give_them(text, tmp_path):
    table = read(text, tmp_path)
    assert table.gene.tolist() == ["TP53", "EGFR"]
    assert_allclose(table.coefficient, [0.5, -0.25])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("TP53\nEGFR\n", "table of genes and weights"),
        ("gene,p\nTP53,0.5\nEGFR,0.1\n", "holds the weights"),
        ("gene,coef_os,coef_dfs\nTP53,1,2\nEGFR,3,4\n", "holds the weights"),
        ("gene,coef\nTP53,1\nEGFR,\n", "no usable number for 'EGFR'"),
        ("gene,HR\nTP53,1.2\nEGFR,-1\n", "no usable number for 'EGFR'"),
        ("gene,coef\nTP53,1\n7157,2\n", "twice"),
        ("gene,coef\nTP53,0\n", "other than 0"),
        ("gene,coef,centre\nTP53,1,2\n", "both or none"),
        ("gene,coef,centre,scale\nTP53,1,2,0\n", "above 0"),
    ],
)
def test_unclear_tables_are_refused(text, cause, tmp_path):
    with pytest.raises(og.InputError, match=f"weights.csv.*{cause}"):
        read(text, tmp_path)


def test_plain_weights_apply_to_log_values_each_patient_alone(ours, logs):
    table = ours.signature()[["gene", "coefficient"]]
    published, expected = og.read_signature(table), logs[table.gene] @ table.coefficient.to_numpy()
    assert_allclose(published.predict(logs), expected, atol=1e-5)
    assert_allclose(published.predict(logs[:1]), expected[:1], atol=1e-5)
    positive = logs.clip(lower=0)
    assert_allclose(published.predict(2**positive - 1), published.predict(positive), atol=1e-4)
    z = ((logs - logs.mean()) / logs.std(ddof=0))[table.gene] @ table.coefficient.to_numpy()
    assert_allclose(published.predict(logs, harmonise="yes"), z, atol=1e-5)
    assert_allclose(published.predict(logs[:1], reference=logs), z[:1], atol=1e-5)
    assert published.predict_survival(logs, [365]).isna().all(axis=None)
    with pytest.raises(og.InputError, match="no training patients"):
        published.predict_risk_group(logs)
    with pytest.raises(og.InputError, match="Only 4 of the signature's 20"):
        published.predict(logs.drop(columns=table.gene[4:]))


def test_our_own_table_scores_as_its_model_does(ours, logs):
    published, new = og.read_signature(ours.signature()), logs[150:]
    expected = ours.assess(new).table.gene_score
    assert_allclose(published.predict(new), expected, atol=1e-5)
    assert_allclose(published.predict(new[:2]), expected[:2], atol=1e-5)
    shifted = published.assess(new / 3 + 12)
    assert shifted.depend_on_each_other
    assert np.corrcoef(shifted.table.gene_score, expected)[0, 1] > 0.99
    with pytest.raises(og.InputError, match="--reference"):
        published.predict(new[:2] / 3 + 12)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_fit_keeps_the_weights_and_their_direction(binary, sign, ours, logs, cohort, tmp_path):
    table = ours.signature()[["gene"]].assign(weight=sign * ours.signature().coefficient)
    published = og.read_signature(table, binary=binary)
    fitted = clone(published).fit(logs[:150], (cohort.y["event"] if binary else cohort.y)[:150])
    og.save_model(fitted, tmp_path / "model")
    models = published, og.load_model(tmp_path / "model")
    scores = [model.assess(logs[150:]).table.gene_score for model in models]
    assert np.corrcoef(scores)[0, 1] > 0.99999
    with pytest.raises(og.InputError, match="needs no saving"):
        og.save_model(published, tmp_path / "other")


def test_validate_and_compare_in_python(ours, cohort):
    published = og.read_signature(pd.DataFrame(ours.signature()))
    row = og.validate(published, cohort).table.iloc[0]
    assert row.c_index == pytest.approx(published.score(cohort.X, cohort.y))
    assert row.hazard_ratio > 1.5
    assert np.isnan(row.brier)
    means = og.compare(cohort, {"theirs": published}, splits=2, jobs=1).means().c_index.droplevel(0)
    assert means["theirs"] > means["clinical"] + 0.05
