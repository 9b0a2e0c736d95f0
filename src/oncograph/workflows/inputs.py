"""From options to cohorts and networks, and the record of what was read."""

import platform
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oncograph.cohort.assembly import is_binary, read_cohort
from oncograph.cohort.cancers import read_gene_disease
from oncograph.cohort.cohort import Cohort
from oncograph.cohort.gene_lists import read_genes
from oncograph.cohort.genes import GeneTable, read_gene_table, read_network, shipped_table
from oncograph.cohort.sources import Paths, Source, cohort_name, without_sidecars
from oncograph.errors import InputError, examples
from oncograph.graph.network import GeneNetwork
from oncograph.io.public.names import public
from oncograph.io.results import sha256
from oncograph.workflows.options import Data, ignored

if TYPE_CHECKING:  # `check` needs no model, and is quick without them
    from oncograph.models.atlas_use import Borrowed
    from oncograph.models.ensemble.borrowing import Lenders

_LIBRARIES = ("oncograph", "numpy", "scipy", "pandas", "scikit-learn", "torch")


def comma_list(text: str) -> list[str]:
    return list(dict.fromkeys(word.strip() for word in text.split(",") if word.strip()))


def names_a_file(model: str) -> bool:
    """Whether it is a published signature. No model's own name has a dot or a folder."""
    return bool(Path(model).suffix or Path(model).parent.name)


def model_name(word: str) -> str:
    return word if names_a_file(word) else word.lower()


def model_list(text: str, groups: dict[str, list[str]]) -> list[str]:
    """The names in `--models`, with each group's name replaced by its models."""
    words = dict.fromkeys(map(model_name, comma_list(text)))
    return [name for word in words for name in groups.get(word, [word])]


def outcome_options(data: Data) -> dict[str, Any]:
    """The arguments of `read_cohort` that say where the outcome is."""
    names = ("endpoint", "label", "positive", "time", "event", "time_unit", "start", "entry")
    return {name: getattr(data, name) for name in names}


def network_of(data: Data, gene_table: GeneTable | None) -> GeneNetwork | None:
    cut = {"threshold": data.network_threshold, "degree": data.network_degree}
    if not data.network and any(value is not None for value in cut.values()):
        raise InputError("There is no network to cut. Give one with --network.")
    return read_network(data.network, gene_table, **cut) if data.network else None


def sidecars(expression: list[Path], data: Data) -> list[Path]:
    """The clinical tables that were read because they lie beside a matrix."""
    return [] if data.clinical else [table for path in expression for table in Source(path).sidecar]


def run_record(command: str, files: Iterable[Path], **arguments: Any) -> dict[str, Any]:
    """The content of `run.json`."""
    versions = {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
    named = {path: public(path) for path in files}
    datasets = [
        one for found in named.values() if found for one in (found, found.platform()) if one
    ]
    remotes = [remote for one in datasets for remote in one.remotes if remote.path.exists()]
    paths = [*(path for path, found in named.items() if not found), *(one.path for one in remotes)]
    return {
        "command": command,
        "versions": versions,
        "arguments": arguments,
        "seed": arguments.get("seed"),
        "inputs": {str(path): sha256(path) for path in paths},
        "downloads": {str(remote.path): remote.credit() for remote in remotes},
    }


@dataclass
class Inputs:
    expression: list[Path]
    data: Data
    borrowed: dict[str, "Borrowed"] = field(default_factory=dict)
    signatures: list[Path] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.expression:
            raise InputError("No expression file was given. Name one or more.")
        self.expression = without_sidecars(self.expression)
        names = [cohort_name(path) for path in self.expression]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"Two files give a cohort the name {examples(repeated)}. Rename one.")

    @cached_property
    def gene_table(self) -> GeneTable | None:
        return read_gene_table(self.data.gene_table) if self.data.gene_table else None

    @cached_property
    def genes(self) -> list[str] | None:
        """Those that every file of --genes has."""
        if not self.data.genes:
            return None
        lists = [read_genes(path, self.gene_table, self.data.platform) for path in self.data.genes]
        if not (shared := set(lists[0]).intersection(*lists)):
            raise InputError("--genes keeps the genes that all its files have, and there is none.")
        return sorted(shared)

    def _note_on_genes(self, cohort: Cohort, genes: list[str]) -> str:
        places = (self.gene_table or shipped_table()).locate(genes, cohort.genes)
        absent = [gene for gene, place in zip(genes, places, strict=True) if place < 0]
        if len(absent) == len(genes):
            raise InputError(
                f"{cohort.name}: It has none of the genes of --genes, such as {examples(genes[:2])}"
                f"; it has {examples(cohort.genes[:2])}. Give human symbols, Ensembl or Entrez ids."
            )
        note = f"Limited to {len(genes) - len(absent):,} of the {len(genes):,} genes of --genes."
        return f"{note} Not in the matrix: {examples(absent)}." if absent else note

    @cached_property
    def network(self) -> GeneNetwork | None:
        return network_of(self.data, self.gene_table)

    @cached_property
    def gene_disease(self) -> dict[str, list[str]] | None:
        path = self.data.gene_disease
        return read_gene_disease(path, self.gene_table) if path else None

    @cached_property
    def lenders(self) -> "Lenders":
        from oncograph.models.ensemble.borrowing import Lenders

        return Lenders(self.data.borrow, self.data.clinical, self.gene_table)

    @property
    def binary(self) -> bool:
        return is_binary(self.data.endpoint, self.data.label)

    @property
    def groups(self) -> list[list[Path]]:
        """The files of each cohort: all together if they are pooled, and else one by one."""
        if self.binary or self.data.pool:
            return [self.expression]
        return [[path] for path in self.expression]

    def cohort(
        self, path: Paths, covariates: list[str] | None = None, *, paper_rules: bool = False
    ) -> Cohort:
        """`covariates` serve unless the options name some."""
        data = self.data
        if data.covariates is not None:
            covariates = [] if data.covariates.lower() == "none" else comma_list(data.covariates)
        cohort = read_cohort(
            path,
            data.clinical,
            **outcome_options(data),
            covariates=covariates,
            strata=data.strata,
            group=data.group,
            pool=data.pool,
            gene_table=self.gene_table,
            platform=data.platform,
            paper_rules=paper_rules,
        )
        if self.genes:
            cohort.ledger.notes.append(self._note_on_genes(cohort, self.genes))
        if network := self.network:
            graph = (self.gene_table or shipped_table()).graph_among(network, cohort.genes)
            cohort.ledger.notes.append(
                f"Network: {network.name} has {graph.nnz // 2:,} edges among "
                f"{int(graph.sum(axis=1).astype(bool).sum()):,} of these genes."
            )
            if network.directed and cohort.binary:
                cohort.ledger.notes.append("DR-GCN takes the network as directed.")
        if cohort.binary:
            cohort.ledger.notes += ignored(data, ["time_unit", "start"], "the outcome is yes or no")
        if data.borrow:
            self.borrowed[cohort.name] = self.lenders.lend_to(cohort)
            cohort.ledger.notes += self.borrowed[cohort.name].notes
        return replace(cohort, units={name: data.units or u for name, u in cohort.units.items()})

    def record(
        self, command: str, more_files: Iterable[Path] = (), **arguments: Any
    ) -> dict[str, Any]:
        data = self.data
        files = [*self.expression, *sidecars(self.expression, data), *data.files]
        files += [*self.lenders.files, *self.signatures, *more_files]
        return run_record(command, files, expression=self.expression, **asdict(data), **arguments)
