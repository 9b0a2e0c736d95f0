"""Files as people save them give the cohort of a clean file, or a message with the cause."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import oncograph as og
from oncograph.cohort.covariates import encode
from oncograph.cohort.ledger import Ledger
from oncograph.cohort.samples import choose_samples
from oncograph.cohort.scale import detect_units

EXPRESSION = """gene,TCGA-AA-0001-01A,TCGA-AA-0001-11A,TCGA-AB-0002-01A,TCGA-AB-0003-01A
TP53,1.5,9.5,2.25,3.5
EGFR,4.5,9.5,NA,6.5
own,7.5,9.5,8.5,0.5
"""
CLINICAL = """patient,age,stage,weight,OS,OS.time,PFI,vital_status
TCGA-AB-0003,70.5,Stage IV,,1,20.5,1,Dead
TCGA-AA-0001,61,Stage IIIA,,0,2400,0,Alive
TCGA-AB-0002,55,Stage IB,,1,310,1,Dead
TCGA-ZZ-0009,40,Stage I,80,0,-5,0,Alive
"""


@pytest.fixture
def read(tmp_path):
    def read(expression=EXPRESSION, clinical=CLINICAL, **options):
        (tmp_path / "genes.csv").write_bytes(expression.encode())
        paths = []
        for number, text in enumerate([clinical] if isinstance(clinical, str) else clinical):
            paths.append(tmp_path / f"clinical{number}.csv")
            paths[-1].write_bytes(text.encode())
        return og.read_cohort(tmp_path / "genes.csv", paths, **options)

    return read


def assert_clean(cohort):
    assert list(cohort.X.index) == ["TCGA-AA-0001", "TCGA-AB-0002", "TCGA-AB-0003"]
    assert (cohort.genes, cohort.covariates) == (["TP53", "EGFR", "own"], ["age", "stage"])
    expected = [[1.5, 4.5, 7.5, 61, 3], [2.25, np.nan, 8.5, 55, 1], [3.5, 6.5, 0.5, 70.5, 4]]
    assert_allclose(cohort.X, expected)
    assert cohort.y.tolist() == [(False, 2400), (True, 310), (True, 20.5)]
    assert cohort.time_unit == "days"


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAVED_FORMS = {
    "clean": str,
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": lambda text: re.sub(r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";")),
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "Export of May, second try\n\n" + text,
    "padded title": lambda text: "Export" + "," * text.split("\n")[0].count(",") + "\n" + text,
    "comments": lambda text: "# made by a pipeline\n# version 2\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n  \n"),
    "spaces": lambda text: text.replace(",", " , "),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "quotes": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "trailing separator": each_line(lambda line: line + ","),
    "r row names": lambda text: text.split(",", 1)[1],
    "r dots": lambda text: re.sub(r"-(?=\w\w)", ".", text),
    "lower case": str.lower,
    "no final newline": str.rstrip,
    "row numbers": lambda text: "".join(
        f"{n or ''},{line}\n" for n, line in enumerate(text.splitlines())
    ),
}


@pytest.mark.parametrize("form", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_saved_forms(read, form):
    assert_clean(read(form(EXPRESSION), form(CLINICAL)))


def test_samples_in_rows(read):
    rows = [line.split(",") for line in EXPRESSION.splitlines()]
    assert_clean(read("\n".join(map(",".join, zip(*rows, strict=True)))))


def test_ids_in_the_last_column_and_a_total_row(read):
    rows = [line.split(",") for line in [*EXPRESSION.splitlines(), "Total,13.5,28.5,10.75,10.5"]]
    assert_clean(read("\n".join(",".join(row[1:] + row[:1]) for row in rows)))


def test_another_cohorts_table_is_passed_over(read):
    cohort = read(clinical=[CLINICAL.replace("TCGA-A", "TCGA-X"), CLINICAL])
    assert_clean(cohort)
    assert "Dropped 1 table: no patient in common" in str(cohort.describe())


def test_annotation_columns_are_not_samples(read):
    text = re.sub(r"(?m)^(\w+),", r"\1,7,", EXPRESSION).replace(
        "gene,7", "Hugo_Symbol,Entrez_Gene_Id"
    )
    cohort = read(text)
    assert_clean(cohort)
    assert "x 4 samples" in cohort.ledger.notes[0]


def test_columns_from_several_tables_and_repeated_rows(read):
    table = pd.DataFrame([line.split(",") for line in CLINICAL.splitlines()])
    parts = [table[[0, 1, 2]], pd.concat([table, table[1:]])[[4, 5, 1, 0]]]
    assert_clean(read(clinical=[part.to_csv(header=False, index=False) for part in parts]))


def test_what_is_dropped_is_named(read):
    dropped = {(d.what, d.reason): d.items for d in read().ledger.dropped}
    assert dropped == {
        ("sample", "normal tissue or a control"): ["TCGA-AA-0001-11A"],
        ("covariate", "empty for this cohort"): ["weight"],
    }


@pytest.mark.parametrize(
    ("time", "reason"), [("0", "time is zero"), ("[Not Available]", "missing")]
)
def test_patients_without_follow_up_are_dropped(read, time, reason):
    cohort = read(clinical=CLINICAL.replace("310", time))
    assert len(cohort.X) == 2
    assert any(reason in d.reason and d.items == ["TCGA-AB-0002"] for d in cohort.ledger.dropped)


@pytest.mark.parametrize(
    ("dead", "alive"),
    [
        ("Dead", "ALIVE"),
        ("TRUE", "false"),
        ("1.0", "0.0"),
        ("1:DECEASED", "0:ALIVE OR DEAD TUMOR FREE"),
    ],
)
def test_event_spellings(read, dead, alive):
    assert_clean(
        read(clinical=CLINICAL.replace(",,1,", f",,{dead},").replace(",,0,", f",,{alive},"))
    )


def test_time_units_are_never_guessed(read):
    assert (
        read(clinical=CLINICAL.replace("OS.time", "OS_MONTHS").replace("2400", "80")).time_unit
        == "months"
    )
    assert read(clinical=CLINICAL.replace("2400", "80")).time_unit is None
    assert read(clinical=CLINICAL.replace("2400", "80"), time_unit="months").time_unit == "months"


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (
            "genes",
            "2.25",
            "high",
            "text among the values: 'high' in row 'TP53', column 'TCGA-AB-0002-01A'",
        ),
        ("genes", "2.25", "-Inf", "infinite values in 'TP53'"),
        ("genes", "2.25", '"1,234"', "thousands or decimals"),
        ("genes", "0003", "0002", "duplicate sample ids: 'TCGA-AB-0002-01A'"),
        ("genes", ",8.5,0.5\n", "", "'own,7.5,9.5' has 3 fields"),
        ("genes", "own", "", "has no id"),
        ("genes", "-01A", "-10A", "no tumour sample"),
        ("genes", EXPRESSION.split("\n")[0], "", "first row holds values"),
        ("genes", EXPRESSION, "", "empty"),
        ("clinical", "TCGA-A", "TCGA-X", "no patient in common"),
        ("clinical", ",,1,", ",,0,", "no events"),
        ("clinical", ",,0,", ",,2,", "coded '1', '2'"),
        ("clinical", "310", "-310", "negative times, for 'TCGA-AB-0002'"),
        ("clinical", "310", "10 months", "text among the times"),
        ("clinical", "20.5", "1.020", "thousands or decimals"),
        ("clinical", "TCGA-ZZ-0009", "TCGA-AB-0002", "duplicate entries that disagree"),
        ("clinical", "PFI", "OS_months", "Several columns could hold the outcome"),
        ("clinical", "OS,OS.time", "gone,when", "no columns for OS"),
        ("clinical", "Stage IV", "Dukes C", "cannot be read as stage"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(read, file, old, new, cause):
    texts = {"genes": EXPRESSION, "clinical": CLINICAL}
    texts[file] = texts[file].replace(old, new)
    with pytest.raises(og.InputError, match=rf"{file}0?\.csv: .*{re.escape(cause)}"):
        read(*texts.values())


def test_unreadable_files(tmp_path, files):
    whole = gzip.compress(files["expression"].read_bytes())
    contents = {
        "cut.tsv.gz": (whole[: len(whole) * 3 // 4], "damaged or cut off"),
        "packed.tsv": (whole, "not text"),
    }
    for name, (content, cause) in contents.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(og.InputError, match=f"{name}.*{cause}"):
            og.read_cohort(tmp_path / name, files["clinical"])


@pytest.mark.parametrize("name", ["PFI", "vital_status", "os.time"])
def test_an_outcome_cannot_be_asked_for_as_a_covariate(read, name):
    with pytest.raises(og.InputError, match="restates the outcome"):
        read(covariates=["age", name])


def test_numbers_for_ids_do_not_join_on_a_row_counter(read):
    cohort = read(
        "gene,1,2,3\nTP53,1.5,2.5,3.5\n", ",id,time,event\n1,3,30,1\n2,1,10,1\n3,2,20,0\n"
    )
    assert cohort.y["time"].tolist() == [10, 20, 30]


def test_the_clinical_table_tells_normals_and_repeats_where_ids_cannot(read):
    clinical = "sample,patient,sample_type,time,event\ns1,A,Normal,5,1\n"
    clinical += "s2,A,Tumor,5,1\ns3,A,Tumor,5,1\ns4,B,Tumor,9,0\n"
    assert list(read("gene,s1,s2,s3,s4\nTP53,1,2,3,4\n", clinical).X.index) == ["s2", "s4"]


def test_groups_by_source_site(read):
    assert read(group="site").groups.tolist() == ["AA", "AB", "AB"]


@pytest.mark.parametrize(
    ("samples", "kept"),
    [
        ("1-11A 1-01B 1-01A 2-06A 2-01A 3-06A", "1-01A 2-01A"),
        ("1-06A 2-07A 2-06A 3-06A 3-01A 4-11A", "1-06A 2-06A 3-01A"),
        ("1-03A 2-03A 3-20A", "1-03A 2-03A"),
    ],
)
def test_one_tumour_for_each_patient(samples, kept):
    chosen = choose_samples([f"TCGA-AA-000{s}" for s in samples.split()], Ledger(), "usual")
    assert [samples.split()[n] for n in chosen] == kept.split()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        (
            "stage",
            {
                "Stage IIIA": 3,
                "stage ib": 1,
                "IV": 4,
                "Stage IIIC2": 3,
                "2b": 2,
                "3.0": 3,
                "Stage 0": 0,
                "I/II NOS": 1.5,
                "Stage X": None,
                "[Discrepancy]": None,
            },
        ),
        ("t_stage", {"T1b": 1, "pT4a": 4, "ypT2": 2, "Tis": 0, "3": 3, "TX": None}),
        ("n_stage", {"N0 (i-)": 0, "N1mi": 1, "n3c": 3, "NX": None}),
        ("m_stage", {"M0": 0, "cM0 (i+)": 0, "M1b": 1, "MX": None, "": None}),
        ("grade", {"G2": 2, "High Grade": 3, "Low Grade": 1, "Grade III": 3, "GX": None}),
        ("smoking", {"Lifelong Non-smoker": 0, "Current reformed smoker": 1, "no": 0, "Yes": 1}),
        ("age", {"61": 61, "90+": 90, "55,5": 55.5, "NA": None}),
        ("age", {"21915": 60}),
    ],
)
def test_clinicians_words(name, values):
    numbers, unread = encode(name, pd.Series(list(values)))
    assert_array_equal(numbers, np.array(list(values.values()), float))
    assert unread.empty


@pytest.mark.parametrize("patients", [2, 50])
def test_scales(patients):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(500, patients))
    logs = np.abs(rng.normal(4, 3, (500, 1)) + noise)
    scales = {
        "log": logs,
        "linear": 2**logs - 1,
        "counts": np.round(2**logs),
        "log-ratios": noise / 3,
    }
    scales["z-scores"] = noise / noise.std(axis=1, keepdims=True)
    assert [detect_units(values) for values in scales.values()] == list(scales)
    assert detect_units(logs - 2) == "log"  # log2 without +1
