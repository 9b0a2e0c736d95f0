"""From options to models, and to the runner of their fits."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sklearn.base import clone

from oncograph.cohort.cohort import Cohort
from oncograph.errors import InputError, examples
from oncograph.evaluation.comparison import Comparison, Progress, Runner, Study
from oncograph.evaluation.tuning import Tuning
from oncograph.evaluation.workers import threads
from oncograph.io.results import UNFINISHED
from oncograph.models.catalogue import make_model
from oncograph.models.estimator import Model
from oncograph.models.sharing import SharedWork
from oncograph.models.signature.reading import read_signature
from oncograph.workflows.console import progress_bar
from oncograph.workflows.inputs import Inputs, names_a_file
from oncograph.workflows.options import Run, ignored

# Parameters that have an option of their own.
_OPTIONS = (
    "atlas",
    "borrowed",
    "cancer",
    "candidates",
    "cohort_name",
    "covariates",
    "endpoint",
    "leave_out",
    "strata",
    "network",
    "gene_disease",
    "gene_list",
    "gene_table",
    "time_unit",
    "units",
    "weights",
)


def _value(text: str) -> Any:
    try:
        return json.loads(text.lower())
    except ValueError:
        return text.lower()


@dataclass
class Settings:
    inputs: Inputs
    run: Run

    def __post_init__(self) -> None:
        self.run.check()
        self._asked: dict[tuple[str, str], Any] = {}
        for setting in self.run.set:
            target, equals, text = setting.partition("=")
            model, _, parameter = target.strip().lower().rpartition(".")
            parameter = parameter.replace("-", "_")
            if not equals:
                raise InputError(f"--set {setting} has no value. Write it as PARAMETER=VALUE.")
            if parameter in _OPTIONS:
                raise InputError(f"{parameter} has an option of its own. See --help.")
            self._asked[model, parameter] = _value(text.strip())

    @property
    def tuning(self) -> Tuning | None:
        keep = tuple(sorted(parameter for _, parameter in self._asked))
        return Tuning(self.run.tune, self.run.search, keep) if self.run.tune else None

    def offered(self, cohort: Cohort) -> dict[str, Any]:
        """The parameters that the options give to a model that takes them."""
        return {
            "covariates": cohort.covariates,
            "gene_list": self.inputs.genes,
            "endpoint": cohort.endpoint,
            "cohort_name": cohort.name,
            "strata": cohort.strata,
            "time_unit": cohort.time_unit,
            # Left to itself, each fit tells the scale from its own training patients.
            "units": self.inputs.data.units or "auto",
            "network": self.inputs.network,
            "gene_disease": self.inputs.gene_disease,
            "atlas": self.inputs.data.atlas,
            "cancer": self.inputs.data.cancer,
            "leave_out": self.inputs.data.leave_out or None,
            "borrowed": self.inputs.borrowed.get(cohort.name),
            "gene_table": self.inputs.gene_table,
            "random_state": self.run.seed,
            "device": self.run.device,
        }

    def _set(self, name: str) -> dict[str, Any]:
        asked = sorted(self._asked.items(), key=lambda item: item[0])  # one model's come last
        return {key: value for (model, key), value in asked if model in ("", name)}

    def _published(self, path: Path, cohort: Cohort) -> Model:
        self.inputs.signatures.append(path)
        model = read_signature(path, binary=cohort.binary, gene_table=self.inputs.gene_table)
        model.blind_to(cohort.X, cohort.y)
        offered = self.offered(cohort) | self._set(path.name)
        unfitted: Model = clone(model)
        unfitted.set_params(**{name: offered[name] for name in offered if model.takes(name)})
        return unfitted

    def models(
        self,
        names: list[str],
        cohort: Cohort,
        recipe: Callable[[str], dict[str, Any]] = lambda name: {},
    ) -> dict[str, Model]:
        """Models by name. `--set` overrides the `recipe`, and must fit at least one of them."""
        models = {}
        for name in names:
            if not names_a_file(name):
                parameters = self.offered(cohort) | recipe(name) | self._set(name)
                models[name] = make_model(name, cohort.binary, **parameters)
            else:
                is_unique = [Path(other).name for other in names].count(Path(name).name) == 1
                models[Path(name).name if is_unique else name] = self._published(Path(name), cohort)
        for (target, parameter), value in self._asked.items():
            own = [model.get_params() for name, model in models.items() if target in ("", name)]
            if not any(parameter in taken and taken[parameter] == value for taken in own):
                choices = sorted({key for taken in own for key in taken} - {parameter, *_OPTIONS})
                raise InputError(
                    f"--set: no model {f'named {target!r} ' * bool(target)}takes {parameter!r}. "
                    f"Choose among {examples(choices or models, 30)}."
                )
        if self.inputs.borrowed and not any(m.uses_atlas for m in models.values()):
            raise InputError("No model here can borrow. Choose `ensemble`, or leave out --borrow.")
        if self.run.device == "cuda" and not self.run.scheduler:
            from oncograph.models.training import choose_device

            choose_device("cuda")
        return models

    def unused_options(self, models: list[Model]) -> list[str]:
        """Notes on the options that none of these models has a use for."""

        def unused(options: Any, parameter: str, *names: str) -> list[str]:
            if any(model.takes(parameter) for model in models):
                return []
            return ignored(options, [parameter, *names], "no model here has a use for it")

        data, run = self.inputs.data, self.run
        notes = unused(data, "network", "network_threshold", "network_degree")
        notes += unused(data, "gene_disease") + unused(run, "device")
        if not any(model.uses_atlas for model in models):
            notes += ignored(data, ["cancer", "leave_out"], "no model here uses the atlas")
        if not any(model.search_space for model in models):
            notes += ignored(run, ["tune"], "no model here has settings to search")
        return notes if run.tune else notes + ignored(run, ["search"], "there is no --tune")

    def runner(self, progress: Progress, checkpoint: Path | None = None) -> Runner:
        return Runner(self.run.jobs, self.run.scheduler, checkpoint, self.tuning, progress)

    def run_resumably(self, studies: list[Study], description: str) -> Comparison:
        with progress_bar(description) as progress:
            return self.runner(progress, self.run.out / UNFINISHED).run(studies)

    def fit_on_everyone(self, model: Model, cohort: Cohort) -> Model:
        with progress_bar("Training on all patients"), threads(self.run.jobs):
            if tuning := self.tuning:
                model.set_params(**tuning.search(model, cohort.X, cohort.y))
            model.fit(cohort.X, cohort.y, work=SharedWork(screened=True))
        return model
