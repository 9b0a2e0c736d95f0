import pandas as pd
import pytest

import oncograph as og


@pytest.mark.parametrize(
    ("file", "patients", "events", "units"),
    [
        ("genome/TCGA-LUAD", 500, 182, "log"),
        ("genome/TCGA-LUSC", 494, 212, "log"),
        ("genome/TCGA-SKCM", 452, 213, "log"),
        ("genome/TCGA-HNSC", 491, 204, "log"),
        ("other/TCGA-GBM.rsem", 153, 121, "linear"),
        ("panel/TCGA-LGG", 479, 112, "z-scores"),
    ],
)
def test_tcga_cohorts(real, file, patients, events, units):
    cohort = og.read_cohort(real / f"tcga/{file}.tsv.gz", real / "tcga/clinical.tsv")
    assert (len(cohort.X), cohort.events, *cohort.units.values()) == (patients, events, units)
    assert {"TP53", "EGFR"} <= set(cohort.genes)


def test_every_network_meets_the_gene_space(real):
    for path in (real / "networks").iterdir():
        assert {"TP53", "MYC"} <= set(og.read_network(path).genes), path.name


def test_the_clinical_model_scores_as_scikit_survivals_did(real):
    covariates = ["age", "stage", "t_stage", "n_stage", "m_stage"]
    cohort = og.read_cohort(
        real / "tcga/panel/TCGA-BRCA.tsv.gz", real / "tcga/clinical.tsv", covariates=covariates
    )
    models = {"clinical": og.ClinicalCox(l2=5, ties="breslow")}
    result = og.compare(cohort, models, splits=real / "tcga/splits/panel.csv", jobs=1)
    peers = pd.read_csv(real / "tcga/peers.csv")
    theirs = peers.query("data == 'panel' and cohort == 'TCGA-BRCA' and model == 'clinical_cox'")
    assert list(result.scores.c_index) == pytest.approx(list(theirs.c_index), abs=0.01)


def test_train_and_predict_on_luad(real, run, tmp_path):
    luad, clinical = (
        real / "tcga/genome/TCGA-LUAD.tsv.gz",
        ("--clinical", real / "tcga/clinical.tsv"),
    )
    network = ("--network", real / "networks/STRING.v11.5.high_confidence.tsv.gz")
    run(
        "train",
        luad,
        *clinical,
        *network,
        "--model",
        "surv-gcnn",
        "--splits",
        0,
        "--out",
        tmp_path / "luad",
    )
    pd.read_csv(luad, sep="\t", usecols=range(6)).to_csv(tmp_path / "new.csv", index=False)
    run("predict", tmp_path / "luad", tmp_path / "new.csv", *clinical, "--out", tmp_path / "risks")
    risks = pd.read_csv(tmp_path / "risks/predictions.csv")
    assert risks.risk.nunique() == 5
    assert (risks.survival_1y > risks.survival_5y).all()


@pytest.mark.parametrize(
    "table",
    [
        "clinical.tsv",
        "TCGA-CDR-SupplementalTableS1.xlsx",
        "Survival_SupplementalTable_S1_20171025_xena_sp.gz",
    ],
)
def test_the_six_panel_cohorts_have_the_same_labels_from_each_source(real, table):
    files = [
        real / f"tcga/panel/TCGA-{code}.tsv.gz"
        for code in ("BRCA", "LUAD", "LUSC", "STAD", "SKCM", "PAAD")
    ]
    cohort = og.read_cohort(files, real / "tcga" / table, endpoint="new-tumor-event")
    assert (len(cohort.X), cohort.events) == (1699, 551)


def test_a_breast_model_carries_over_to_a_microarray(real, run, tmp_path):
    training = (
        real / "tcga/other/TCGA-BRCA.5000_genes.tsv.gz",
        "--clinical",
        real / "tcga/clinical.tsv",
    )
    run("train", *training, "--covariates", "none", "--splits", 0, "--out", tmp_path / "brca")
    array, outcomes = (
        real / f"external/breast_GSE1992.{end}" for end in ("tsv.gz", "clinical.tsv")
    )
    printed = run(
        "predict", tmp_path / "brca", array, "--clinical", outcomes, "--out", tmp_path / "out"
    )
    assert "harmonised" in printed
    assert pd.read_csv(tmp_path / "out/scores.csv").c_index.item() > 0.65
