"""The options that several commands share. Importing this loads no numerical library."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from oncograph.errors import InputError

_MOST_JOBS, _MOST_REPEATS = 1024, 100


def ignored(options: Any, names: Sequence[str], reason: str) -> list[str]:
    """A note on those of some options that were given, and that the command has no use for."""
    given = []
    for option in fields(options):
        default = option.default if option.default_factory is MISSING else option.default_factory()
        if option.name in names and getattr(options, option.name) != default:
            given.append(f"--{option.name.replace('_', '-')}")
    return [f"Ignored, since {reason}: {', '.join(given)}."] if given else []


@dataclass(kw_only=True)
class Data:
    """How the files are read.

    Parameters
    ----------
    clinical
        A table of outcomes and covariates. Repeat the option for several. A public cohort, a
        cBioPortal study and a GEO series bring their own, and `NAME.clinical.*` beside a matrix
        serves where this is not given.
    covariates
        Column names parted by commas, or `none`; `*` stands for any text, as in `*_mut`. By
        default, the recognised baseline ones. With a saved model, those of its own to score with.
    genes
        Limit the model to these genes: a list, or another matrix. Repeat the option for the genes
        that several files share.
    network
        A gene network: an edge list, or `genemania`, `string`, `humannet` or `collectri`.
    network_threshold
        Keep the edges of at least this weight, such as 700 for STRING.
    network_degree
        Keep the strongest edges, about this many for each gene.
    platform
        A GEO platform's file or name, or any table of probes and their genes.
    gene_disease
        Gene-cancer links for `dr-gcn`, in place of the atlas's: a DisGeNET or CancerMine table, or
        a GMT file.
    atlas
        `auto` starts from the package's atlas of other studies, and `none` does not. A study that
        holds your patients is always left out of it.
    cancer
        The patients' cancer, for the atlas: a TCGA code, a plain name, or `other`. By default it is
        told from TCGA barcodes or the file's name, where that is sure.
    leave_out
        One more study to keep out of the atlas, such as one that you will validate on. Repeatable.
    borrow
        Other cohorts to add to the atlas: a file, a folder of them, or `TCGA`. Repeatable. The
        patients under study are left out of them.
    endpoint
        OS, DSS, PFI, DFI, PFS, DFS, RFS, EFS, DMFS or time-to-metastasis; or the yes/no outcomes
        metastasis and new-tumor-event. OS unless told.
    label
        A yes/no column of your own, in place of an endpoint.
    positive
        The class of that column that counts as yes. Several may be parted by commas.
    time
        The column of follow-up times, in place of an endpoint.
    event
        The column that says who had the event.
    time_unit
        The unit of the times, where the column's name does not say.
    start
        Where the times are dates, the column of dates on which follow-up began.
    entry
        The column of times at which patients came under observation, for delayed entry.
    strata
        A column whose groups each get a baseline hazard of their own.
    group
        Keep the patients that share a value of this column in one fold. `site` takes TCGA's
        source sites.
    pool
        Fit one survival model to all cohorts. Each keeps its own scale and baseline hazard.
    units
        The scale of the expression values. By default it is worked out.
    gene_table
        An HGNC file that is newer than the gene ids in the package.
    """

    clinical: list[Path] = field(default_factory=list)
    covariates: str | None = None
    genes: list[Path] = field(default_factory=list)
    network: Path | None = None
    network_threshold: float | None = None
    network_degree: float | None = None
    platform: Path | None = None
    gene_disease: Path | None = None
    atlas: str = "auto"
    cancer: str | None = None
    leave_out: list[str] = field(default_factory=list)
    borrow: list[Path] = field(default_factory=list)
    endpoint: str | None = None
    label: str | None = None
    positive: str | None = None
    time: str | None = None
    event: str | None = None
    time_unit: Literal["days", "months", "years"] | None = None
    start: str | None = None
    entry: str | None = None
    strata: str | None = None
    group: str | None = None
    pool: bool = False
    units: Literal["counts", "linear", "log", "z-scores", "log-ratios"] | None = None
    gene_table: Path | None = None

    @property
    def files(self) -> list[Path]:
        others = self.network, self.gene_disease, self.gene_table, self.platform
        return [*self.clinical, *self.genes, *filter(None, others)]


@dataclass(kw_only=True)
class NewSamples:
    """How a saved model takes samples that it was not trained on.

    Parameters
    ----------
    reference
        At least 20 ordinary samples from the same platform. They fix the harmonising, so that
        each patient is scored alone.
    harmonise
        Whether to map each gene's ranks in this cohort onto its training values. `auto` does so
        only for another unit or platform.
    cohort
        For a model of several cohorts, the one that these patients belong to. By default it is
        read off the file's name or the clinical table.
    """

    reference: Path | None = None
    harmonise: Literal["auto", "yes", "no"] = "auto"
    cohort: str | None = None

    @property
    def files(self) -> list[Path]:
        return [self.reference] if self.reference else []


@dataclass(kw_only=True)
class Training:
    """What `train` fits, and how it is tested.

    Parameters
    ----------
    model
        `ensemble` unless told, or `signature` for a formula of 20 genes. For survival also
        `surv-gcnn`, `cox-ph`, `cox-nnet`, `lasso` and `clinical`; for a yes/no outcome
        `dr-gcn`, `netml`, `netsml`, `logistic`, `clinical` and `cancer-type`.
    splits
        Folds of cross-validation, 5 for survival and 10 for yes/no. 0 skips it.
    repeats
        Rounds of cross-validation. By default 5 for a small cohort, down to 1 from 1,200 patients.
    validate
        A cohort to validate the model on, which is kept out of the atlas. Repeatable.
    """

    model: str | None = None
    splits: int | None = None
    repeats: int | None = None
    validate: list[Path] = field(default_factory=list)

    def check(self) -> None:
        if self.repeats is not None and not 1 <= self.repeats <= _MOST_REPEATS:
            raise InputError(f"--repeats takes a number from 1 to {_MOST_REPEATS}.")


@dataclass(kw_only=True)
class Figures:
    """What the report's figures show.

    Parameters
    ----------
    horizon
        The time for calibration and the decision curve, in the model's time unit.
    risk_groups
        Cut the Kaplan-Meier groups at the median or at the thirds of the training patients' risks.
    subgroups
        Clinical columns parted by commas, or `none`. By default stage, age and sex.
    reference_level
        COLUMN=LEVEL, such as stage=I: the category that a covariate's others are set against.
        Repeatable.
    patients
        Ids parted by commas, or `none`. Each gets a page on what drives their risk.
    """

    horizon: float | None = None
    risk_groups: Literal[2, 3] = 3
    subgroups: str | None = None
    reference_level: list[str] = field(default_factory=list)
    patients: str | None = None


@dataclass(kw_only=True)
class Job:
    """What every long command takes.

    Parameters
    ----------
    out
        The folder for the results.
    overwrite
        Replace the results of an earlier run of this command in that folder.
    seed
        The same seed gives the same numbers.
    jobs
        Cores to use. By default all, with at most 8 worker processes.
    """

    out: Path
    overwrite: bool = False
    seed: int = 0
    jobs: int | None = None

    def check(self) -> None:
        if not 0 <= self.seed < 2**32:
            raise InputError(f"--seed takes a whole number from 0 to {2**32 - 1}.")
        if self.jobs is not None and not 1 <= self.jobs <= _MOST_JOBS:
            raise InputError(f"--jobs takes a number from 1 to {_MOST_JOBS}.")


@dataclass(kw_only=True)
class Explaining(NewSamples, Job):
    """What an explanation is held against.

    Parameters
    ----------
    markers
        Known markers: a GMT file or a gene list. Repeatable.
    gene_sets
        The programmes to test: a GMT file. Repeatable. By default, the patients' own
        co-expression modules.
    permutations
        Permutations of the outcome, 999 unless told. 0 skips the p-values and all refits.
    """

    markers: list[Path] = field(default_factory=list)
    gene_sets: list[Path] = field(default_factory=list)
    permutations: int | None = None


@dataclass(kw_only=True)
class Run(Job):
    """How models are fitted.

    Parameters
    ----------
    device
        Where networks are trained.
    scheduler
        The address of a Dask scheduler that takes the fits.
    set
        PARAMETER=VALUE for every model that has it, or MODEL.PARAMETER=VALUE for one. Repeatable.
    tune
        Search this many settings, within the training patients.
    search
        How the search picks its settings.
    """

    device: Literal["auto", "cpu", "cuda"] = "auto"
    scheduler: str | None = None
    set: list[str] = field(default_factory=list)
    tune: int = 0
    search: Literal["tpe", "random"] = "tpe"
