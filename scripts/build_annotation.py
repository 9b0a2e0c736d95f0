"""Build the gene annotation that ships with the package, and names co-expression modules.

    apt-get install r-bioc-org.hs.eg.db r-bioc-go.db
    python scripts/build_annotation.py

The sources are Bioconductor's org.Hs.eg.db and GO.db (Marc Carlson, Artistic-2.0), which hold the
Gene Ontology and its human annotations (the Gene Ontology Consortium, CC BY 4.0).
"""

import argparse
import lzma
import sqlite3
from pathlib import Path

import pandas as pd

from oncograph.cohort.genes import shipped_table

LIBRARY = Path("/usr/lib/R/site-library")
ANNOTATION = Path(__file__).parents[1] / "src/oncograph/explain/annotation.gmt.xz"
# Smaller terms seldom fit a module, and larger ones say nothing.
LEAST_GENES, MOST_GENES = 10, 1200


def query(library: Path, package: str, file: str, sql: str) -> pd.DataFrame:
    database = library / package / "extdata" / file
    return pd.read_sql(sql, sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True))


def build(library: Path) -> list[str]:
    """GMT lines of the biological processes and cellular components, each with all its genes."""
    links = query(
        library,
        "org.Hs.eg.db",
        "org.Hs.eg.sqlite",
        "SELECT DISTINCT go_id, gene_id FROM (SELECT * FROM go_bp_all UNION ALL "
        "SELECT * FROM go_cc_all) JOIN genes USING (_id)",
    )
    links["gene"] = shipped_table().names(links.gene_id)
    terms = query(library, "GO.db", "GO.sqlite", "SELECT go_id, term FROM go_term")
    terms = terms.join(links.groupby("go_id").gene.agg(frozenset), on="go_id", how="inner")
    terms = terms[terms.gene.map(len).between(LEAST_GENES, MOST_GENES)]
    # "Regulation of" a process holds much the same genes as the process, under a longer name.
    terms = terms[~terms.term.str.contains("regulation of")]
    terms = terms.sort_values("go_id").sort_values("term", key=lambda t: t.str.len(), kind="stable")
    terms = terms.drop_duplicates("gene").sort_values("go_id")
    return ["\t".join([row.term, row.go_id, *sorted(row.gene)]) for row in terms.itertuples()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", nargs="?", type=Path, default=LIBRARY)
    lines = build(parser.parse_args().library.resolve())
    ANNOTATION.write_bytes(lzma.compress("\n".join(lines).encode()))
    print(f"{len(lines):,} terms, {ANNOTATION.stat().st_size:,} bytes")
