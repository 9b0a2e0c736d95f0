import pandas as pd
import pytest

import oncograph as og
from oncograph.io.clinical import read_clinical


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


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("gdc_star_counts/test_set_1.final.tsv.gz", (1, 96)),
        ("gdc_legacy_htseq", (3, 3000)),
        ("gdc_legacy_fpkm", "checksum"),
        ("xena_matrix/KIRC_miRNA_HiSeq_gene.gz", (240, 150)),
        ("cbioportal/lfs_pointer", "Git LFS"),
        ("cbioportal/expression/chol-rsem-count-tcga-t.txt.gz", (31, 1000)),
        ("firehose", (3, 2028)),
        ("firehose/KIRC-FFPE.miR_gene_expression.txt", (4, 1046)),
        ("geo/GSE78220_series_matrix.txt.gz", "GSE78220_PatientFPKM.xlsx"),
        ("geo/GSE14520-GPL571_series_matrix.txt.gz", (22, 600)),
        ("gct/Leukemia_hgu95av2.gct", (48, 800)),
        ("gct/test_l1000.gct", (20, 300)),
        ("r_output/tcga.kegg.enrichscore.txt", (274, 40)),
        ("r_output/brca_male.csv", "duplicate sample ids"),
        ("r_output/processed_squamous_done.txt", "no sample ids"),
        ("featurecounts/featureCounts.txt", (6, 400)),
        ("excel_mangled/P53.txt", (50, 503)),
        ("excel_mangled/removed_data_RNA_Seq_expression_median.txt", (118, 3)),
    ],
)
def test_published_matrices(real, path, expected):
    if isinstance(expected, str):
        with pytest.raises(og.InputError, match=expected):
            og.read_patients(real / "formats" / path)
    else:
        assert og.read_patients(real / "formats" / path, covariates=[]).shape == expected


@pytest.mark.parametrize(
    ("path", "ids", "patients", "events"),
    [
        ("gdc_clinical/2018_layout/clinical.tsv", "submitter_id", 497, 215),
        ("gdc_clinical/2020_layout/clinical.tsv", "case_submitter_id", 166, 75),
        ("gdc_clinical/2025_layout/clinical.tsv", "cases.submitter_id", 26, 6),
        (
            "bcr_biotab/nationwidechildrens.org_clinical_patient_uvm.txt",
            "bcr_patient_barcode",
            80,
            13,
        ),
        ("xena_survival/TCGA-BRCA.survival.tsv.gz", "sample", 1082, 152),
        ("xena_clinical/KIRC_clinicalMatrix.gz", "sampleID", 535, 177),
        ("cbioportal/prad_su2c", "SAMPLE_ID", 128, 76),
        ("geo/GSE78220_series_matrix.txt.gz", "sample", 26, 12),
    ],
)
def test_published_clinical_tables(real, path, ids, patients, events, tmp_path):
    table = next(t for t in read_clinical(real / "formats" / path).values() if ids in t)
    pd.DataFrame(1.0, ["TP53", "EGFR"], table[ids].unique()).to_csv(tmp_path / "genes.csv")
    cohort = og.read_cohort(tmp_path / "genes.csv", real / "formats" / path)
    assert (len(cohort.X), cohort.events) == (patients, events)
    assert cohort.time_unit == ("months" if "cbioportal" in path else "days")
