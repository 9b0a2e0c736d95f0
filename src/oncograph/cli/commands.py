"""The commands, and their exit statuses."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter

from oncograph.workflows.options import Data, Explaining, Figures, Job, NewSamples, Run, Training

app = App(
    name="oncograph",
    help="Predict cancer survival and metastasis from gene expression, gene networks and "
    "clinical data. For research, not patient care.",
    default_parameter=Parameter(negative=()),
)

DataOptions = Annotated[Data | None, Parameter(name="*", group="Data")]
SampleOptions = Annotated[NewSamples | None, Parameter(name="*", group="Data")]
FigureOptions = Annotated[Figures | None, Parameter(name="*", group="Figures")]
RunOptions = Annotated[Run, Parameter(name="*", group="Run")]


def _count_or_file(splits: str | None) -> int | Path | None:
    if splits is None:
        return None
    return int(splits) if splits.removeprefix("-").isdecimal() else Path(splits)


@app.command(sort_key=0)
def demo(*, run: RunOptions) -> None:
    """Train on a simulated cohort and write the full report. Needs no download."""
    from oncograph.workflows.train import demo

    demo(run)


@app.command(sort_key=0.5)
def fetch(*names: str) -> None:
    """Download public data into the cache. With no name, list what there is.

    Parameters
    ----------
    names
        Such as TCGA-BRCA, brca_metabric, GSE14520-GPL571, string or hallmark.
    """
    from oncograph.workflows.fetch import fetch

    fetch(list(names))


@app.command(sort_key=1)
def check(*expression: Path, data: DataOptions = None, json: bool = False) -> None:
    """Say what was read, matched and dropped, and why.

    Parameters
    ----------
    expression
        Matrices, GDC downloads, cBioPortal studies or public names, one for each cohort.
    json
        Print a list with one object for each cohort.
    """
    from oncograph.workflows.check import check

    check(list(expression), data or Data(), json)


@app.command(sort_key=2)
def train(
    *expression: Path,
    data: DataOptions = None,
    run: RunOptions,
    options: Annotated[Training | None, Parameter(name="*")] = None,
    figures: FigureOptions = None,
) -> None:
    """Cross-validate a model, train it on all patients, and save it with its report.

    Parameters
    ----------
    expression
        An expression matrix. Several are pooled for a yes/no outcome, or with --pool. Otherwise
        each gets a model, in a subfolder.
    """
    from oncograph.workflows.train import train

    train(list(expression), data or Data(), run, options or Training(), figures or Figures())


@app.command(sort_key=3)
def predict(
    model: Path,
    expression: Path,
    /,
    *,
    out: Path,
    data: DataOptions = None,
    at: list[float] | None = None,
    samples: SampleOptions = None,
    figures: FigureOptions = None,
    overwrite: bool = False,
) -> None:
    """Give new patients a risk and, for survival, a risk group and probabilities.

    The model holds its covariates and network. Given outcomes, a validation report is written too.

    Parameters
    ----------
    model
        The folder that `train` wrote, or a published signature: a table of genes and weights.
    expression
        The new patients' expression matrix.
    out
        The folder for the results.
    at
        A time to state survival at, in the model's time unit. Repeatable.
    overwrite
        Replace earlier predictions in that folder.
    """
    from oncograph.workflows.predict import predict

    options = data or Data(), samples or NewSamples(), figures or Figures()
    predict(model, expression, *options, at or [], out, overwrite)


@app.command(sort_key=3.5)
def validate(
    model: Path,
    /,
    *expression: Path,
    data: DataOptions = None,
    samples: SampleOptions = None,
    figures: FigureOptions = None,
    job: Annotated[Job, Parameter(name="*", group="Run")],
) -> None:
    """Score a model on other cohorts, and ask whether its genes add to the covariates there.

    Parameters
    ----------
    model
        The folder that `train` wrote, or a published signature: a table of genes and weights.
    expression
        Expression matrices, one for each cohort. One that cannot be used is left out.
    """
    from oncograph.workflows.validate import validate

    options = data or Data(), samples or NewSamples(), figures or Figures()
    validate(model, list(expression), *options, job)


@app.command(sort_key=4)
def compare(
    *expression: Path,
    data: DataOptions = None,
    run: RunOptions,
    models: str | None = None,
    splits: str | None = None,
    folds: int | None = None,
    leave_cancer_out: bool = False,
    horizon: float | None = None,
) -> None:
    """Score several models on the same splits, and test their differences.

    A run that was stopped carries on when the same command is given again.

    Parameters
    ----------
    expression
        Expression matrices, one for each cohort.
    models
        Names parted by commas; `paper` and `controls` stand for several. By default, `ensemble`,
        the paper's models and the shuffled graph. The baselines without genes always join. A file
        of genes and weights stands for that published signature.
    splits
        A number of balanced 80/20 splits, 10 unless told, or a file of splits. For a yes/no
        outcome, a number of folds.
    folds
        Use this many folds in place of repeated splits.
    leave_cancer_out
        Test each of the pooled cohorts with a model of the others.
    horizon
        The time for Uno's C, the AUC, the Brier score and calibration, in the cohort's unit.
    """
    from oncograph.evaluation.splits import Protocol
    from oncograph.workflows.compare import compare

    protocol = Protocol(_count_or_file(splits), folds, leave_cancer_out, run.seed)
    compare(list(expression), data or Data(), run, models, protocol, horizon)


@app.command(sort_key=5)
def explain(
    model: Path,
    /,
    *expression: Path,
    data: DataOptions = None,
    options: Annotated[Explaining, Parameter(name="*", group="Run")],
) -> None:
    """Find the programmes, modules and genes behind a model, and hold each against chance.

    Parameters
    ----------
    model
        The folder that `train` wrote.
    expression
        The training patients' matrix, or that of new ones. A model of pooled cohorts takes several.
    """
    from oncograph.workflows.explain import explain

    explain(model, list(expression), data or Data(), options)


@app.command(sort_key=6)
def reproduce(
    study: Literal["survival", "metastasis"],
    /,
    *expression: Path,
    data: DataOptions = None,
    run: RunOptions,
    splits: str | None = None,
) -> None:
    """Rerun a paper's experiments with its own settings, and set the results beside its findings.

    Parameters
    ----------
    study
        `survival` is the Surv_GCNN paper, and `metastasis` the DR-GCN paper.
    expression
        Expression matrices, each named for its TCGA cancer. With none, the paper's cohorts and a
        network are downloaded.
    splits
        A number or a file, in place of the paper's own splits.
    """
    from oncograph.evaluation.splits import Protocol
    from oncograph.workflows.binary import reproduce_metastasis
    from oncograph.workflows.reproduce import reproduce_survival

    rerun = reproduce_survival if study == "survival" else reproduce_metastasis
    rerun(list(expression), data or Data(), run, Protocol(_count_or_file(splits), seed=run.seed))
