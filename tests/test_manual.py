"""The manual is complete, and its examples run."""

import re
import shlex
from pathlib import Path

from oncograph.cohort.simulation import simulate

ROOT = Path(__file__).parents[1]


def examples(page, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert blocks
    return blocks


def test_the_python_examples_run(simulation, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulation.write(tmp_path / "demo" / "data")
    names = {}
    for code in examples("python.md", "python"):
        exec(code, names)


def test_the_tutorial_runs_and_writes_the_files_that_it_names(tcga, run, tmp_path):
    for seed, name in enumerate(["Beer2002", "Bhattacharjee2001", "GSE50081"], start=2):
        other = simulate(patients=50, genes=240, seed=seed)
        other.expression.to_csv(tmp_path / f"{name}.tsv.gz", sep="\t")
        other.clinical.to_csv(tmp_path / f"{name}.clinical.tsv", sep="\t", index=False)
    for block in examples("tutorial.md", "sh"):
        for line in block.replace("\\\n", " ").splitlines():
            command, *arguments = shlex.split(line)[1:]
            if command == "train":
                arguments += ["--repeats", "1"]  # in place of five, to save time
            run(command, *arguments)
    named = re.findall(r"`(\w+/[\w./]+)`", (ROOT / "docs" / "tutorial.md").read_text())
    assert named
    assert [path for path in named if not (tmp_path / path).exists()] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text())
    pages = {page.name for page in (ROOT / "docs").glob("*.md")}
    assert pages - set(listed) == {"index.md"}
