import pytest

import oncograph as og
from oncograph.cohort.genes import shipped_table


@pytest.mark.parametrize(
    ("identifier", "gene"),
    [
        *((i, "TP53") for i in ("ENSG00000141510", "ENSG00000141510.16", "7157", "TP53", " tp53 ")),
        *((i, "TP53") for i in ("TP53|7157", "?|7157", "TP53|0", "ENSG00000141510.16|TP53")),
        ("SEPT2", "SEPTIN2"),
        ("MARCH1", "MARCHF1"),
        ("MARS", "MARS1"),
        ("HLA_A", "HLA-A"),
        ("HLA.A", "HLA-A"),
        ("ENSG00000198804", "MT-CO1"),
        ("ENSG00000999999.3", "ENSG00000999999"),
        ("MyGene.2", "MyGene.2"),
        ("?|999999999", "?|999999999"),
    ],
)
def test_ids_meet_in_one_space(identifier, gene):
    assert shipped_table().names([identifier]) == [gene]


def test_two_ids_for_one_gene_both_stay_whatever_their_order():
    ids = ["SEPT2", "SEPTIN2", "ENSG00000182378.14_PAR_Y", "ENSG00000182378.14"]
    names = ["SEPT2", "SEPTIN2", "ENSG00000182378_PAR_Y", "PLCXD1"]
    assert shipped_table().distinct_names(ids)[0] == names
    assert shipped_table().distinct_names(ids[::-1])[0] == names[::-1]


def test_genes_are_located_under_other_ids():
    found = shipped_table().locate(
        ["TP53", "EGFR", "own", "KRAS"], ["own", "1956", "ENSG00000141510.1"]
    )
    assert found.tolist() == [2, 1, 0, -1]


def test_chromosomal_order():
    genes = ["unplaced", "XIST", "BRCA1", "TP53", "PTEN", "MYCN", "SRY"]
    ordered = [genes[n] for n in shipped_table().chromosomal_order(genes)]
    assert ordered == ["MYCN", "PTEN", "TP53", "BRCA1", "XIST", "SRY", "unplaced"]


def test_a_newer_hgnc_file_renames_and_adds(tmp_path):
    path = tmp_path / "hgnc.txt"
    path.write_text(
        "hgnc_id\tsymbol\tprev_symbol\tentrez_id\tensembl_gene_id\n"
        'HGNC:1\tGUARDIAN\t"TP53|OLDER"\t7157\tENSG00000141510\n'
        "HGNC:2\tBRANDNEW\t\t999999999\tENSG00000999999\n"
    )
    table = og.read_gene_table(path)
    ids = ["TP53", "7157", "OLDER", "LFS1", "ENSG00000999999.1", "1956"]
    assert table.names(ids) == [*["GUARDIAN"] * 4, "BRANDNEW", "EGFR"]
    assert table.chromosomal_order(["BRCA1", "GUARDIAN"]).tolist() == [1, 0]


def test_gene_lists(tmp_path):
    (tmp_path / "sets.gmt").write_text("A\thttp://x\t7157\tSEPT2\tTP53\nB\tna\town\n")
    (tmp_path / "list.txt").write_text("# mine\nENSG00000141510.2\r\n\r\negfr, own\n")
    assert og.read_gene_sets(tmp_path / "sets.gmt") == {"A": ["TP53", "SEPTIN2"], "B": ["own"]}
    assert og.read_gene_sets(tmp_path / "list.txt") == {"list": ["TP53", "EGFR", "own"]}
