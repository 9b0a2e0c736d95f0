"""Fit the atlas that ships with the package.

    python scripts/build_atlas.py DATA [--out FILE] [--without STUDY...]

DATA is the folder of real cohorts that docs/results.md describes. docs/atlas.md has the method and
credits the sources. Each study is fitted alone, so `--without` gives the atlas that a model uses
when it leaves those studies out.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from oncograph.atlas.fitting import fit_study
from oncograph.atlas.studies import SHIPPED, Atlas, joined
from oncograph.cohort.assembly import read_cohort
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.genes import CURRENT, shipped_table
from oncograph.cohort.samples import source_site
from oncograph.models.ensemble.borrowing import as_study, gene_statistics
from oncograph.vocabulary.cancers import cancers_named

OUTCOMES = "tcga/Survival_SupplementalTable_S1_20171025_xena_sp.gz"
CANCER = "cancer type abbreviation"
# OncoLnc has only the patients with RNA-seq. Elsewhere they are nearly all; here, about this share.
SEQUENCED = {"GBM": 0.25, "OV": 0.5, "LAML": 0.75}
# On the log2(TPM + 1) scale. Genes below it are mostly noise, and would only fill the file.
LEAST_MEAN = 0.5


def with_named_genes(cohort: Cohort, least_mean: float | None = None) -> Cohort:
    """Only genes with a current symbol can be found again in another cohort."""
    matches = zip(cohort.genes, shipped_table().matches(cohort.genes), strict=True)
    genes = [gene for gene, match in matches if match == (CURRENT, gene)]
    if least_mean is not None:
        means = cohort.X[genes].mean()
        genes = means.index[means > least_mean].tolist()
    return replace(cohort, genes=genes)


def tcga_studies(data: Path, outcomes: pd.DataFrame, without: list[str]) -> Iterator[Atlas]:
    """OncoLnc's z-scores, averaged with our own where the whole cohort is at hand."""
    published = pd.read_csv(data / "knowledge/oncolnc_tcga_z.tsv.gz", sep="\t", index_col=0)
    published.index = pd.Index(shipped_table().distinct_names(published.index.tolist())[0])
    deaths = outcomes.drop_duplicates("_PATIENT").groupby(CANCER).OS.sum()
    for code in published:
        if (name := f"TCGA-{code}") in without:
            continue
        z, marks = published[code].dropna(), None
        if (path := data / f"tcga/genome/{name}.tsv.gz").exists():
            cohort = with_named_genes(read_cohort(path, data / "tcga/clinical.tsv"), LEAST_MEAN)
            own, marks = gene_statistics(cohort)
            z = pd.concat([z / z.std(), own / own.std()], axis=1).mean(axis=1)
        yield fit_study(name, code, round(deaths[code] * SEQUENCED.get(code, 1)), z, marks)


def independent_studies(data: Path, without: list[str]) -> Iterator[Atlas]:
    folder = data / "independent"
    for row in pd.read_csv(folder / "index.csv").itertuples():
        if row.for_atlas == "yes" and row.cohort not in without:
            cohort = read_cohort(
                folder / f"{row.cohort}.tsv.gz",
                folder / f"{row.cohort}.clinical.tsv",
                time="time",
                event="event",
                covariates=[] if row.covariates == "none" else row.covariates.split(","),
            )
            cancer = "+".join(cancers_named(row.cancer))
            yield as_study(with_named_genes(cohort), row.cohort, cancer)


def build(data: Path, without: list[str]) -> Atlas:
    outcomes = pd.read_csv(data / OUTCOMES, sep="\t", usecols=["_PATIENT", CANCER, "OS"])
    studies = [*tcga_studies(data, outcomes, without), *independent_studies(data, without)]
    sites = dict(zip(outcomes["_PATIENT"].map(source_site), outcomes[CANCER], strict=True))
    return replace(joined(studies), sites=sites)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--without", nargs="+", default=[], metavar="STUDY")
    options = parser.parse_args()
    atlas = build(options.data, options.without)
    atlas.save(options.out)
    print(f"{options.out}: {atlas}, {options.out.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
