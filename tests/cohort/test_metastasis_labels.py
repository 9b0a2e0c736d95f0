"""Labels, times and pooling, from small files in TCGA-CDR's layouts."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from sksurv.nonparametric import cumulative_incidence_competing_risks

import oncograph as og
from oncograph.cohort.cancers import linked_genes
from oncograph.stats import accuracy
from oncograph.stats.curves import event_free_curve
from oncograph.stats.outcome import Outcome

CDR = pd.read_csv(
    io.StringIO("""id,m_stage,tumor_status,new_tumor_event_type,new_tumor_event_site,PFI.time,OS,OS.time
DIST,M0,WITH TUMOR,Locoregional Recurrence|Distant Metastasis,Liver,200,1,900
LOCL,MX,TUMOR FREE,Locoregional Recurrence,,300,1,800
SITE,M0,WITH TUMOR,[Not Available],Lung,350,0,700
M1DX,M1,WITH TUMOR,Distant Metastasis,Bone,100,1,150
META,M0,WITH TUMOR,Distant Metastasis,Skin,120,0,150
WITH,M0,WITH TUMOR,,,400,1,400
SHRT,M0,TUMOR FREE,,,30,0,30
FRE1,M0,TUMOR FREE,,,1000,0,1000
FRE2,M0,Tumor Free,,,2000,1,2000
FRE3,M0,TUMOR FREE,,,3000,0,3000
FRE4,M0,TUMOR FREE,,,50,0,50
FRE5,M0,TUMOR FREE,,,1500,0,1500
"""),
    dtype=str,
).assign(id=lambda table: "TCGA-AA-" + table.id)
NEGATIVES = {"FRE2": 0, "FRE3": 0, "FRE5": 0, "FRE1": 0}


@pytest.fixture
def matrix(tmp_path):
    samples = CDR.id + np.where(CDR.id.str.endswith("META"), "-06A", "-01A")
    values = np.random.default_rng(0).uniform(1, 9, (3, len(CDR))).round(2)
    table = pd.DataFrame(values, pd.Index(["TP53", "EGFR", "KRAS"], name="gene"), samples)
    table.to_csv(tmp_path / "TCGA-LUAD.csv")
    CDR.to_csv(tmp_path / "cdr.csv", index=False)
    return table


def labels_of(folder, clinical="cdr.csv", **options):
    cohort = og.read_cohort(folder / "TCGA-LUAD.csv", folder / clinical, **options)
    return dict(zip(cohort.X.index.str[-4:], cohort.y.tolist(), strict=True))


@pytest.mark.usefixtures("matrix")
def test_the_endpoints(tmp_path):
    any_event = {"DIST": 1, "LOCL": 1, "SITE": 1, "M1DX": 1} | NEGATIVES
    assert labels_of(tmp_path, endpoint="new-tumor-event") == any_event
    assert labels_of(tmp_path, endpoint="new-tumor-event", paper_rules=True) == any_event | {
        "META": 1
    }
    assert labels_of(tmp_path, endpoint="Metastasis") == {"DIST": 1} | NEGATIVES
    assert sum(labels_of(tmp_path, label="OS").values()) == 5


@pytest.mark.usefixtures("matrix")
def test_time_to_metastasis(tmp_path):
    rows = labels_of(tmp_path, endpoint="time-to-metastasis")
    assert set(CDR.id.str[-4:]) - set(rows) == {"M1DX", "META"}
    # Event, time, competing.
    assert rows["DIST"] == (True, 200, False)
    assert rows["LOCL"] == (False, 300, False)
    assert rows["WITH"] == (False, 400, True)
    assert rows["SHRT"] == (False, 30, False)


@pytest.mark.usefixtures("matrix")
def test_check_says_why_each_patient_is_left_out(run, tmp_path):
    arguments = (tmp_path / "TCGA-LUAD.csv", "--clinical", tmp_path / "cdr.csv")
    (summary,) = json.loads(run("check", *arguments, "--endpoint", "metastasis", "--json"))
    assert (summary["cohort"], summary["events"]) == ("pooled", 1)
    assert summary["labels"] == {"TCGA-LUAD": {"negatives": 4, "positives": 1}}
    reasons = {
        i[8:12]: d["reason"]
        for d in summary["dropped"]
        if d["what"] != "covariate"
        for i in d["items"]
    }
    assert set(reasons) == {"LOCL", "SITE", "M1DX", "META", "WITH", "SHRT", "FRE4"}
    assert (reasons["M1DX"], reasons["META"]) == ("M1 at diagnosis", "not a primary tumour")


def write_workbook(path, rows):
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    links = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    package = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'

    def cell(text):
        return (
            f"<c><v>{text}</v></c>"
            if text.isdigit()
            else f'<c t="inlineStr"><is><t>{text}</t></is></c>'
        )

    body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    body = f"<sheetData>{body}</sheetData>"
    parts = {
        "_rels/.rels": f'{package}<Relationship Id="r" Type="{links}/officeDocument" Target="xl/workbook.xml"/></Relationships>',  # noqa: E501
        "xl/_rels/workbook.xml.rels": f'{package}<Relationship Id="r" Type="{links}/worksheet" Target="worksheets/s.xml"/></Relationships>',  # noqa: E501
        "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{links}"><sheets><sheet name="s" sheetId="1" r:id="r"/></sheets></workbook>',  # noqa: E501
        "xl/worksheets/s.xml": f'<worksheet xmlns="{main}">{body}</worksheet>',
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)


@pytest.mark.usefixtures("matrix")
def test_the_workbook_and_xenas_copy_have_stage_but_no_m(tmp_path):
    stage = np.where(CDR.m_stage == "M1", "Stage IV", "Stage II")
    table = CDR.drop(columns="m_stage").assign(ajcc_pathologic_tumor_stage=stage)
    write_workbook(
        tmp_path / "cdr.xlsx", [["A title"], list(table), *table.fillna("#N/A").to_numpy()]
    )
    by_sample = [table.assign(id=table.id + kind) for kind in ("-01", "-11")]
    pd.concat(by_sample).to_csv(tmp_path / "xena", sep="\t", index=False)
    for name in ("cdr.xlsx", "xena"):
        assert labels_of(tmp_path, name, endpoint="metastasis") == {"DIST": 1} | NEGATIVES


def test_pooling_files_with_other_ids_and_scales(matrix, tmp_path):
    first, second = tmp_path / "TCGA-LUAD.csv", tmp_path / "TCGA-LUSC.csv"
    matrix.iloc[:, ::2].to_csv(first)
    other = (2 ** matrix.iloc[::-1, 1::2]).set_axis(["3845", "ENSG00000146648.1", "own"])
    other.to_csv(second)
    cohort = og.read_cohort([first, second], tmp_path / "cdr.csv", endpoint="new-tumor-event")
    assert (cohort.genes, cohort.units) == (
        ["TP53", "EGFR", "KRAS", "own"],
        {"TCGA-LUAD": "log", "TCGA-LUSC": "linear"},
    )
    row = cohort.X.loc["TCGA-AA-LOCL"]
    assert (row.cohort, row.KRAS) == ("TCGA-LUSC", pytest.approx(other.iloc[0, 0]))
    # The follow-up rule looks at both cohorts at once.
    assert set(cohort.X.index[cohort.y == 0].str[-4:]) == set(NEGATIVES)

    for table, cause in (
        (other.set_axis(list("xyz")), "too few genes in common"),
        (matrix, "duplicate patients"),
    ):
        table.to_csv(second)
        with pytest.raises(og.InputError, match=cause):
            og.read_cohort([first, second], tmp_path / "cdr.csv", label="OS")


@pytest.mark.usefixtures("matrix")
def test_cancers_in_one_file_are_told_apart_but_never_by_the_label(tmp_path):
    CDR.assign(type=["LUAD", "LUSC"] * 6, cancer=CDR.OS).to_csv(tmp_path / "cdr.csv", index=False)
    cohort = og.read_cohort(tmp_path / "TCGA-LUAD.csv", tmp_path / "cdr.csv", label="cancer")
    assert set(cohort.X.cohort) == {"TCGA-LUAD", "TCGA-LUAD-LUSC"}


@pytest.mark.usefixtures("matrix")
def test_one_class_only(tmp_path):
    CDR.assign(spread="no").to_csv(tmp_path / "cdr.csv", index=False)
    with pytest.raises(og.InputError, match=r"cdr\.csv: There is only one class"):
        labels_of(tmp_path, label="spread")


@pytest.mark.parametrize("header", ["geneId\tdiseaseName", "gene_entrez_id\tcancer_normalized"])
def test_disease_terms_map_to_tcga_codes(tmp_path, header):
    terms = {
        "7157": "Malignant neoplasm of breast",
        "672": "Congenital hypoplasia of breast",
        "1956": "non-small cell lung carcinoma",
        "3845": "Adenocarcinoma of lung (disorder)",
        "5925": "lung small cell carcinoma",
        "2776": "uveal melanoma",
    }
    (tmp_path / "links.tsv").write_text("\n".join([header, *map("\t".join, terms.items())]))
    links = og.read_gene_disease(tmp_path / "links.tsv")
    assert links == {"BRCA": ["TP53"], "LUAD": ["EGFR", "KRAS"], "LUSC": ["EGFR"], "UVM": ["GNAQ"]}
    assert linked_genes(links, "tcga_brca") == linked_genes(links, "breast_GSE1992") == ["TP53"]


@pytest.mark.parametrize(
    ("text", "directed"),
    [
        ("MYC\tTERT\tActivation\t123\nMYC\tTP53\tUnknown\t4;5\n", True),
        ('"source","target","weight"\n"MYC","TERT",1\n', True),
        ("target,source\nTERT,MYC\n", True),
        ("4609\t7015\t5.1\n", False),
    ],
)
def test_which_networks_are_directed(tmp_path, text, directed):
    (tmp_path / "net.txt").write_text(text)
    network = og.read_network(tmp_path / "net.txt")
    assert (network.directed, network.genes[network.source[0]]) == (directed, "MYC")


def competing_sample(n, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"marker": rng.normal(size=n), "age": rng.normal(size=n)})
    rates = np.array([0.05 * np.exp(0.7 * X.marker), 0.1 * np.exp(0.7 * X.age)])
    times = np.vstack([rng.uniform(0, 30, n), rng.exponential(1 / rates)])
    truth = rates[0] / rates.sum(axis=0) * -np.expm1(-10 * rates.sum(axis=0))
    return X, times, truth


def test_aalen_johansen_matches_scikit_survival():
    _, times, _ = competing_sample(200)
    time, cause = np.ceil(times.min(axis=0)), times.argmin(axis=0)
    grid, incidence = cumulative_incidence_competing_risks(cause, time)
    curve = event_free_curve(Outcome.of(time, cause == 1, competing=cause == 2))
    assert_allclose(1 - curve.at(grid), incidence[1], atol=1e-12)


def test_incidence_and_its_measures_allow_for_death():
    X, times, truth = competing_sample(20_000)
    time, cause = times.min(axis=0), times.argmin(axis=0)
    y = og.survival_outcome(time, cause == 1, competing=cause == 2)
    model = og.ClinicalCox(covariates=["marker", "age"])
    assert_allclose(model.fit(X, y).predict_incidence(X[:200], [10])[10], truth[:200], atol=0.025)
    naive = model.fit(X, og.survival_outcome(time, cause == 1)).predict_incidence(X[:200], [10])
    assert (naive[10] - truth[:200]).mean() > 0.1

    # Without censoring, the measures need no weights.
    outcome, had_it = Outcome.from_structured(y), times[1] < np.minimum(times[2], 10)
    brier = accuracy.brier_scores(outcome, outcome, 1 - truth[:, None], np.array([10.0]))
    assert brier[0] == pytest.approx(((had_it - truth) ** 2).mean(), abs=0.003)
    auc = accuracy.cumulative_auc(outcome, outcome, truth, 10)
    assert auc == pytest.approx(roc_auc_score(had_it, truth), abs=0.006)
