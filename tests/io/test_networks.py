"""Two edges, in each publisher's layout."""

import numpy as np
import pytest

import oncograph as og
from oncograph.cohort.genes import shipped_table

BESIDE = {
    "9606.protein.info.v12.0.txt": "#string_protein_id\tpreferred_name\tannotation\n"
    "9606.ENSP1\tTP53\tIt's p53\n9606.ENSP2\tEGFR\tx\n9606.ENSP3\tKRAS\tx\n",
    "identifier_mappings.txt": "Preferred_Name\tName\tSource\nP01116\tKRAS\tGene Name\n"
    "P01116\tRASK\tSynonym\n",
}
WEIGHTED = [
    "7157\t1956\t0.9\n3845\t7157\t0.5\n",
    "protein1 protein2 coexpression combined_score\n9606.ENSP1 9606.ENSP2 1 0.9\n"
    "9606.ENSP3 9606.ENSP1 2 0.5\n",
    '"source","target","weight"\n"TP53","EGFR",0.9\n"KRAS","tp53",-0.5\n',
    "Mine;;\n\nGene A;Gene B;Score\r\nTP53;EGFR;0,9\r\n;;\r\nKRAS;ENSG00000141510;0,5\r\n",
    "#node1\tnode2\tscore\nTP53\tEGFR\t0.9\nKRAS\tTP53\t0.5\n",
    "Gene_A\tGene_B\tWeight\nENSG00000141510\tENSG00000146648\t9E-1\nP01116\tENSG00000141510\t5E-1\n",
    "one,other,strength\nTP53 , EGFR ,0.9\nKRAS,TP53,0.5\nKRAS,NA,1\n",
]
PLAIN = [
    "TP53\tin-same-complex\tEGFR\nKRAS\tin-same-complex\tTP53\n",
    "TP53 pp EGFR\nMYC\nKRAS pd TP53\n",
    "PARTICIPANT_A\tINTERACTION_TYPE\tPARTICIPANT_B\tSOURCE\nTP53\tneighbor-of\tEGFR\tx\n"
    "KRAS\tneighbor-of\tTP53\tx\n\nPARTICIPANT\tPARTICIPANT_TYPE\tNAME\nTP53\tProtein\tP53\n",
    "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\tScore\n"
    "1\t7157\t1956\t-\n2\t3845\t7157\t40\n3\t-\t7157\t-\n",
    "source\ttarget\tsource_genesymbol\ttarget_genesymbol\nP1\tP2\tTP53\tEGFR\nP3\tP1\tKRAS\tTP53\n",
]


@pytest.fixture
def read(tmp_path):
    def read(text, name="net.txt", beside=BESIDE, **options):
        for file, content in (beside | {name: text}).items():
            (tmp_path / file).write_text(content)
        return og.read_network(tmp_path / name, **options)

    return read


def edges(network):
    return np.array(network.genes)[np.column_stack([network.source, network.target])].tolist()


@pytest.mark.parametrize("text", WEIGHTED + PLAIN)
def test_layouts(read, text):
    assert edges(network := read(text)) == [["TP53", "EGFR"], ["KRAS", "TP53"]]
    assert network.weight == pytest.approx([0.9, 0.5] if text in WEIGHTED else [1, 1])
    assert network.directed == ("target" in text)


def test_rows_that_stand_for_several_edges(read):
    assert edges(read("TP53 binds EGFR KRAS\n", "a.sif")) == [["TP53", "EGFR"], ["TP53", "KRAS"]]
    complexes = PLAIN[-1].replace("\tKRAS", "\tFOS_JUN")
    assert edges(read(complexes))[1:] == [["FOS", "TP53"], ["JUN", "TP53"]]


def test_a_row_may_lack_its_weight(read):
    network = read(WEIGHTED[0] + "4609\t7157\n")
    assert (edges(network)[-1], network.weight[-1]) == (["MYC", "TP53"], 0)


def test_a_threshold_or_a_degree_overrides_the_models_cut(read):
    def kept(**options):
        network = read(WEIGHTED[0], **options)
        return shipped_table().graph_among(network, ["TP53", "EGFR", "KRAS"], 0.1).nnz // 2

    assert [kept(), kept(degree=2), kept(threshold=0.5), kept(threshold=0.9)] == [1, 2, 2, 1]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (WEIGHTED[1], {"beside": {}}, "9606.protein.info"),
        ("Gene_A\tGene_B\nENSDARG00000004246\tENSDARG00000078366\n", {}, "another species"),
        (WEIGHTED[0], {"threshold": 700}, "the largest is 0.9"),
        (PLAIN[0], {"degree": 5}, "no weights"),
        ("source,target\n", {}, "no edge"),
        ("source,weight\nTP53,1\n", {}, "two genes"),
    ],
)
def test_refusals(read, text, options, cause):
    with pytest.raises(og.InputError, match=cause):
        read(text, **options)
