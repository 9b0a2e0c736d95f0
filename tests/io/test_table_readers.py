"""One clinical table, saved in each way, reads the same."""

from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import oncograph as og
from oncograph.io.cells import known_text, name_key
from oncograph.io.clinical import read_clinical, table_from_frame

TABLE = {"id": ["p1", "p2"], "age": ["61", ""], "time": ["5.5", "9"], "status": ["Dead", "Alive"]}


def only_table(path):
    (table,) = read_clinical(path).values()
    return table.to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        "id,p1,p2/age,61,/time,5.5,9/status,Dead,Alive",
        "id,age:ch1,time.ch1,status:ch1/p1,61,5.5,Dead/p2,,9,Alive",
        "id,characteristics_ch1,characteristics_ch1.1,characteristics_ch1.2/"
        "p1,age: 61,time: 5.5,status: Dead/p2,time: 9,status: Alive,",
        "!Sample_id,p1,p2/!Sample_characteristics_ch1,age: 61,status: Alive/"
        "!Sample_characteristics_ch1,time: 5.5; status: Dead,time: 9",
        "id,age,time,status/p1,age: 61,time: 5.5,status: Dead/p2,,time: 9,status: Alive",
    ],
)
def test_layouts_of_text(text, tmp_path):
    (tmp_path / "a.xls").write_text(text.replace(",", "\t").replace("/", "\n"))
    assert only_table(tmp_path / "a.xls") == TABLE


@pytest.mark.parametrize(
    "text",
    [
        "who,a,b/OS-1,1,2/T.4,3,4",  # ids that look like traits
        "id,age,x/Time,61,1/Sex,50,2",  # the header names a trait
        "id,code,link/p1,1:DECEASED,http://a/p2,1:DECEASED,http://b",
    ],
)
def test_ordinary_tables_are_left_alone(text, tmp_path):
    header, *rows = (line.split(",") for line in text.replace("://", ":~").split("/"))
    table = pd.DataFrame(rows, columns=header).replace(":~", "://", regex=True)
    table.to_csv(tmp_path / "a.csv", index=False)
    assert only_table(tmp_path / "a.csv") == table.to_dict("list")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
@pytest.mark.parametrize("word", ["Hôpital", "µg ±", "décès € ½"])
def test_an_accent_in_the_last_row(encoding, word, tmp_path):
    text = "id,site\n" + "patient 1,a long name of a hospital\n" * 3000 + f"p2,{word}\n"
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert only_table(tmp_path / "a.csv")["site"][-1] == word


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_labelled_codes_are_read_as_their_labels(suffix, tmp_path):
    frame = pd.DataFrame(TABLE).assign(age=[61, None], time=[5.5, 9], status=[1, 2])
    labels = {"status": {1: "Dead", 2: "Alive"}}
    path = tmp_path / f"a.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(frame, path, variable_value_labels=labels)
    assert only_table(path) == TABLE


def test_a_frame_with_ids_in_a_column_or_its_index():
    frame = pd.DataFrame(TABLE).assign(age=[61, None], time=[5.5, 9])
    for given in (frame, frame.set_index("id"), frame.set_index(["id", "age"])):
        assert table_from_frame(given).to_dict("list") == TABLE


@pytest.mark.parametrize(
    "name", ["clinical.rds", "labelled.rds", "workspace.RData", "experiment.rds"]
)
def test_r_files(name):
    assert only_table(Path(__file__).parent / "r_files" / name)["status"] == TABLE["status"]


def test_the_sheet_that_holds_the_patients(tmp_path):
    (tmp_path / "genes.csv").write_text("gene,p1,p2\nTP53,1,2\n")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        others = pd.DataFrame({"id": list("abcde"), "time": 1, "status": "Dead"})
        others.to_excel(book, sheet_name="Another cohort", index=False)
        pd.DataFrame(TABLE).to_excel(book, sheet_name="S2", index=False)
    cohort = og.read_cohort(tmp_path / "genes.csv", tmp_path / "a.xlsx")
    assert cohort.y.tolist() == [(True, 5.5), (False, 9)]


def test_one_workbook_of_genes_and_patients(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame(TABLE).to_excel(book, sheet_name="S1", index=False)
        genes = pd.DataFrame({"p1": [1, 2], "p2": [3, 4]}, ["TP53", "EGFR"])
        genes.to_excel(book, sheet_name="S2")
    cohort = og.read_cohort(tmp_path / "a.xlsx")
    assert (cohort.genes, cohort.y.tolist()) == (["TP53", "EGFR"], [(True, 5.5), (False, 9)])


def test_headings_in_any_script_stay_apart():
    headings = ["CD4", "CD4%", "CD4+", "年龄", "状态", "OS时间", "OS状态", "Возраст", "उम्र", "나이"]
    keys = list(map(name_key, headings))
    assert all(keys)
    assert len(set(keys)) == len(keys)
    assert set(map(name_key, ["Âge", "AGE:ch1", "Age (岁)", " age\n"])) == {"age"}


def test_a_header_without_rows(tmp_path):
    (tmp_path / "a.csv").write_text("id,age,time\n")
    assert only_table(tmp_path / "a.csv") == {"id": [], "age": [], "time": []}


def test_words_for_missing():
    cells = pd.Series(["unknow", "Unkown", "not_reported", "N.A.", "未知", "none", "UNK"])
    assert known_text(cells).dropna().tolist() == ["none", "UNK"]


def test_a_surv_column_gives_its_times_and_events():
    genes = pd.DataFrame({"p1": [1.0, 3], "p2": [2.0, 5]}, ["TP53", "EGFR"])
    cohort = og.read_cohort(genes, Path(__file__).parent / "r_files" / "surv.rds")
    assert cohort.y.tolist() == [(True, 30), (False, 400)]
