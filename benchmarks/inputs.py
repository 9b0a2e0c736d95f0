"""The files that the speed benchmarks run on. Simulated ones are written once, into a folder."""

import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from oncograph.cohort.simulation import simulate

CANCERS = ("BRCA", "LUAD", "LUSC", "STAD", "SKCM", "PAAD")
SIZES = ("small", "genome", "large")


def write_tsv(table, path):
    options = csv.WriteOptions(delimiter="\t")
    csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, options)


def simulated(folder, patients, genes):
    """With a network of 20 edges a gene, and links for six cancers."""
    files = {name: folder / f"{name}.tsv" for name in ("expression", "clinical", "network")}
    files["links"] = folder / "links.gmt"
    if not files["links"].exists():
        folder.mkdir(parents=True, exist_ok=True)
        simulation, rng = simulate(patients, genes), np.random.default_rng(0)
        names = simulation.expression.index.to_numpy()
        write_tsv(simulation.expression.reset_index(), files["expression"])
        write_tsv(
            simulation.clinical.assign(cancer=np.resize(CANCERS, patients)), files["clinical"]
        )
        edges = pd.DataFrame(rng.choice(names, (10 * genes, 2)), columns=["gene1", "gene2"])
        write_tsv(edges, files["network"])
        links = ["\t".join([code, "na", *rng.choice(names, genes // 4)]) for code in CANCERS]
        files["links"].write_text("\n".join(links))
    return files | {"label": "OS_status"}


def cohort_files(size, data, scratch):
    """`expression`, `clinical`, `network`, `links`, and the column of a yes/no `label`."""
    if size == "large":
        return simulated(scratch / size, 10_000, 20_000)
    return {
        "expression": data / f"tcga/{'panel' if size == 'small' else 'genome'}/TCGA-LUAD.tsv.gz",
        "clinical": data / "tcga/clinical.tsv",
        "network": data / "networks/STRING.v11.5.high_confidence.tsv.gz",
        "links": data / "disease/cancermine_collated.tsv.gz",
        "label": "PFI",
    }


def many_cohorts(folder, count=31, patients=120, genes=5000):
    """Each has its own four fifths of the genes, its own scale, and a clinical table beside it."""
    paths = [folder / f"cohort{number:02}.tsv" for number in range(count)]
    if not paths[-1].exists():
        folder.mkdir(parents=True, exist_ok=True)
        simulation, rng = simulate(count * patients, genes), np.random.default_rng(0)
        for number, path in enumerate(paths):
            own = slice(number * patients, (number + 1) * patients)
            values = simulation.expression.iloc[rng.random(genes) < 0.8, own]
            write_tsv(simulation.clinical[own], path.with_suffix(".clinical.tsv"))
            write_tsv((values + rng.normal(3, 1, (len(values), 1))).round(2).reset_index(), path)
    return paths


def string_file(scratch):
    """14 million rows in STRING's layout, among 19,700 proteins."""
    path = scratch / "9606.protein.links.v12.0.txt.gz"
    if not (info := scratch / "9606.protein.info.v12.0.txt").exists():
        rng, ids = np.random.default_rng(0), pa.array([f"9606.ENSP{n:011}" for n in range(19_700)])
        first, second = rng.integers(0, len(ids), (2, 14_000_000))
        columns = [ids.take(np.sort(first)), ids.take(second), rng.integers(150, 1000, len(first))]
        options = csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
        with gzip.open(path, "wb", compresslevel=3) as file:
            file.write(b"protein1 protein2 combined_score\n")
            csv.write_csv(pa.table(columns, names=list("abc")), file, options)
        genes = {"string_protein_id": ids, "preferred_name": [f"G{n}" for n in range(len(ids))]}
        write_tsv(pd.DataFrame(genes), info)
    return path
