"""Build the gene id table that ships with the package.

    apt-get install r-bioc-org.hs.eg.db
    python scripts/build_gene_table.py

The source is Bioconductor's org.Hs.eg.db (Marc Carlson, Artistic-2.0), which holds NCBI Gene data.
"""

import argparse
import re
import sqlite3
from pathlib import Path

import pandas as pd

DATABASE = Path("/usr/lib/R/site-library/org.Hs.eg.db/extdata/org.Hs.eg.sqlite")
TABLE = Path(__file__).parents[1] / "src/oncograph/cohort/genes.tsv.gz"


def same_family_and_number(alias: str, symbol: str) -> bool:
    """Whether `symbol` looks like a renaming of `alias`, as SEPTIN2 of SEPT2 or MARS1 of MARS."""
    old, new = (re.fullmatch(r"(\D{3})\D*(\d.*)", name.upper()) for name in (alias, symbol))
    return symbol == f"{alias}1" or bool(old and new and old.groups() == new.groups())


def unambiguous_aliases(aliases: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """The database mixes former symbols with nicknames, and many of those fit several genes."""
    aliases = aliases.join(genes.symbol, on="_id", how="inner")
    aliases["key"] = aliases.name.str.upper()
    aliases = aliases[~aliases.key.isin(genes.symbol.str.upper())]
    aliases = aliases[aliases.key.str.fullmatch(r"[A-Z][A-Z0-9._@-]+")]
    aliases = aliases.drop_duplicates(["key", "_id"])
    renamed = list(map(same_family_and_number, aliases.name, aliases.symbol))
    aliases = aliases[~aliases.key.duplicated(keep=False) | pd.Series(renamed, aliases.index)]
    return aliases.drop_duplicates("key", keep=False)


def build(database: Path) -> pd.DataFrame:
    connection = sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)

    def query(sql: str) -> pd.DataFrame:
        return pd.read_sql(sql, connection)

    def joined(names: pd.DataFrame) -> pd.Series:
        return names.sort_values("name").groupby("_id").name.agg("|".join)

    genes = query(
        "SELECT _id, symbol, gene_id AS entrez FROM genes JOIN gene_info USING (_id) "
        "JOIN genetype USING (_id) WHERE gene_type != 'biological-region' "
        "ORDER BY CAST(gene_id AS INTEGER)"
    )
    genes = genes.drop_duplicates("symbol").set_index("_id")
    # Where NCBI and Ensembl give one Ensembl id to several genes, NCBI's own match wins.
    ensembl = query(
        "SELECT _id, ensembl_id AS name FROM (SELECT *, 0 AS choice FROM ncbi2ensembl "
        "UNION ALL SELECT *, 1 FROM ensembl) JOIN gene_info USING (_id) "
        "ORDER BY choice, symbol LIKE 'LOC%', _id"
    )
    genes["ensembl"] = joined(ensembl[ensembl["_id"].isin(genes.index)].drop_duplicates("name"))
    aliases = query("SELECT _id, alias_symbol AS name FROM alias")
    # NCBI's COX1, with the alias MTCO1, is MT-CO1 to HGNC and in nearly every file.
    mitochondrial = query(
        "SELECT _id, 'MT-' || SUBSTR(alias_symbol, 3) AS symbol FROM alias JOIN chromosomes "
        "USING (_id) WHERE chromosome = 'MT' AND alias_symbol GLOB 'MT[A-Z]*' ORDER BY symbol"
    )
    genes.update(mitochondrial.drop_duplicates("_id").set_index("_id"))
    genes["previous"] = joined(unambiguous_aliases(aliases, genes))
    # The sign of a location is its strand; names with "_" are alternative haplotypes.
    places = query(
        "SELECT _id, seqname AS chromosome, ABS(start_location) AS start FROM chromosome_locations "
        "WHERE INSTR(seqname, '_') = 0 ORDER BY chromosome, start"
    )
    genes = genes.join(places.drop_duplicates("_id").set_index("_id"))
    return genes.astype({"start": "Int64"}).sort_values("symbol")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", nargs="?", type=Path, default=DATABASE)
    table = build(parser.parse_args().database.resolve())
    table.to_csv(TABLE, sep="\t", index=False, compression={"method": "gzip", "mtime": 0})
    print(f"{len(table):,} genes, {TABLE.stat().st_size:,} bytes")
