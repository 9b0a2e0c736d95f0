"""A cBioPortal study. Its meta files say which data file holds expression."""

from dataclasses import replace
from pathlib import Path

from oncograph.errors import InputError, about
from oncograph.io.archives import files_under
from oncograph.io.delimited import find_layout
from oncograph.io.matrices.matrix import Matrix
from oncograph.io.matrices.text import read_text_matrix
from oncograph.io.streams import lines_of, opened_text

# Words in a file's name, the most useful first.
_PREFERRED = ("tpm", "rsem", "fpkm", "rpkm", "seq", "")


def is_study(folder: Path) -> bool:
    return bool(files_under(folder, r"meta_study\.txt|data_(clinical|mrna|expression|rna_seq).*"))


def _described(folder: Path) -> list[Path]:
    found = []
    for meta in files_under(folder, r"meta_.*\.txt"):
        with opened_text(meta, "replace") as text:
            pairs = (line.partition(":") for line in lines_of(text, 1000))
            facts = {key.strip(): value.strip() for key, _, value in pairs}
        if facts.get("genetic_alteration_type") == "MRNA_EXPRESSION":
            found.append(meta.parent / Path(facts.get("data_filename", "")).name)
    return found


def _rank(path: Path) -> tuple[bool, bool, bool, int]:
    name = path.name.lower()
    # Z-scores were computed over all patients, test patients too.
    word = next(n for n, word in enumerate(_PREFERRED) if word in name)
    return not path.is_file(), "mirna" in name or "normal_" in name, "zscore" in name, word


def read_study(folder: Path) -> Matrix:
    found = _described(folder) or files_under(folder, r"data_(mrna|expression|rna_seq).*")
    # A study may keep normal tissue's expression, with meta files of its own, in a subfolder.
    studies = {meta.parent for meta in files_under(folder, r"meta_study\.txt")}
    found = [path for path in found if path.parent in studies] or [
        path for path in found if path.parent == folder or path.parent.name.lower() != "normals"
    ]
    if not found:
        raise InputError("This cBioPortal study has no expression file. Choose another study.")
    if len({path.parent for path in found}) > 1:
        raise InputError("It holds several cBioPortal studies. Name the folder of one.")
    with about(path := min(found, key=_rank)):
        matrix = read_text_matrix(path, find_layout(path))
    return replace(matrix, repeats=True, notes=(f"Took the study's {path.name}.",))
