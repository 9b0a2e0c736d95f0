"""Downloads with one file for each sample, from GDC or the older TCGA portal."""

import hashlib
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd

from oncograph.errors import InputError, about, examples
from oncograph.io.archives import files_under
from oncograph.io.cells import name_key
from oncograph.io.delimited import Layout, find_layout
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.matrices.per_sample import side_by_side
from oncograph.io.matrices.text import read_values
from oncograph.io.tables import choose_columns, read_columns, read_table

# Each kind of file by the end of its name, the most useful first. Kinds are never mixed.
_KINDS = {
    "STAR's TPM": r"star_gene_counts\.tsv",
    "FPKM": r"\.FPKM\.txt",
    "upper-quartile FPKM": r"\.FPKM-UQ\.txt",
    "HTSeq's counts": r"\.htseq[._]counts(\.txt)?",
    "normalised RSEM": r"\.rsem\.genes\.normalized_results",
}
_ANY_KIND = rf".*({'|'.join(_KINDS.values())})(\.gz)?"
_SHEET = r".*sample_sheet.*\.(tsv|txt|csv)|FILE_SAMPLE_MAP\.txt"
_SHEET_HEADINGS = {"file": ("filename",), "sample": ("sampleid", "barcodes")}
_VALUES = ("tpmunstranded", "normalizedcount")


def is_download(folder: Path) -> bool:
    return bool(files_under(folder, _ANY_KIND))


def is_sample_file(path: Path, layout: Layout) -> bool:
    named = bool(re.fullmatch(_ANY_KIND, path.name)) and layout.width == 2
    return named or _VALUES[0] in map(name_key, layout.header)


def read_sample_file(path: Path, layout: Layout) -> Matrix:
    """One sample, under the name of its file."""
    keys = [name_key(name) for name in layout.header]
    if (field := next((keys.index(key) for key in _VALUES if key in keys), None)) is None:
        field, layout = 1, replace(layout, skip=layout.skip - 1)  # it has no header
    ids, values = read_values(path, layout, [0], [field])
    return Matrix("", ids[:, 0].tolist(), [path.name.split(".")[0]], values)


def _read_sheets(folder: Path, source: Path) -> pd.DataFrame:
    """`file`, `sample`, `patient_id` and `sample_type`, from the sheets in or beside the folder."""
    beside = (p for p in sorted(source.resolve().parent.iterdir()) if re.fullmatch(_SHEET, p.name))
    if not (paths := files_under(folder, _SHEET) or list(beside)):
        raise InputError(
            "Only a sample sheet says whose file is whose, and there is none. Download it from "
            "the GDC cart, and put it in this folder."
        )
    sheets = []
    for path in paths:
        table = read_table(path).rename(columns=name_key)
        with about(path):
            sheet = choose_columns(table, _SHEET_HEADINGS, "Give GDC's own sample sheet.")
        kinds = table.filter(["sampletype", "tissuetype", "tumordescriptor"])
        sheets.append(
            sheet.assign(
                patient_id=table.get("caseid", ""),
                sample_type=[" ".join(words) for words in kinds.to_numpy()],
            )
        )
    sheet = pd.concat(sheets, ignore_index=True)
    # A library that was pooled from several samples of one case lists them all.
    first = {
        name: sheet[name].str.split(",").str[0].str.strip() for name in ("sample", "patient_id")
    }
    sheet = sheet.assign(file=sheet.file.str.removesuffix(".gz"), **first)
    return sheet[sheet["sample"] != ""].drop_duplicates("file")


def _verify(folder: Path, files: list[Path]) -> None:
    for manifest in files_under(folder, r"MANIFEST\.txt|gdc_manifest.*\.txt"):
        if "md5" not in map(name_key, find_layout(manifest).header):
            continue  # the older portal's has no header
        listed = read_columns(manifest, {"file": ("filename",), "md5": ("md5",)}, "Remove it.")
        sums = dict(zip(listed.file.str.split("/").str[-1], listed.md5, strict=True))
        for path in files:
            digest = hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()
            if sums.get(path.name, digest) != digest:
                raise InputError(
                    f"{path}: Its checksum is not the one in {manifest.name}, so it is damaged or "
                    "was changed. Download it again."
                )


def _choose_files(folder: Path) -> tuple[str, dict[str, Path], list[str]]:
    found = {path.name.removesuffix(".gz"): path for path in files_under(folder, _ANY_KIND)}
    kinds = {kind: [n for n in found if re.search(f"{end}$", n)] for kind, end in _KINDS.items()}
    kind = max(kinds, key=lambda kind: len(kinds[kind]))
    notes = [f"Took {kind} from {len(kinds[kind]):,} files."]
    if others := len(found) - len(kinds[kind]):
        notes.append(f"Passed over {others:,} files in other units.")
    return kind, {name: found[name] for name in kinds[kind]}, notes


def read_download(folder: Path, source: Path) -> Matrix:
    kind, files, notes = _choose_files(folder)
    _verify(folder, list(files.values()))
    sheet = _read_sheets(folder, source)
    sheet = sheet[sheet.file.str.contains(f"(?:{_KINDS[kind].replace('(', '(?:')})$")]
    if unlisted := sorted(set(files) - set(sheet.file)):
        raise InputError(
            f"The sample sheet does not list {examples(unlisted, 2)}, so nothing says whose they "
            "are. Put the sheet of this download in the folder."
        )
    if absent := len(sheet) - len(files):
        notes.append(f"The sample sheet lists {absent:,} more such files, which are absent.")
    sheet = sheet[sheet.file.isin(files)].sort_values(["sample", "file"])
    if repeated := [name for name, count in Counter(sheet["sample"]).items() if count > 1]:
        notes.append(f"{examples(repeated)} had several files; the first by name is used.")
    sheet = sheet.drop_duplicates("sample")

    matrix = side_by_side(
        {sample: files[name] for sample, name in zip(sheet["sample"], sheet.file, strict=True)},
        lambda path: read_sample_file(path, find_layout(path)),
    )
    tables = {source / "sample sheet": sheet.drop(columns="file")}
    return replace(matrix, tables=tables, notes=tuple(notes))
