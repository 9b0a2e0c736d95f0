"""`oncograph check`."""

import json
from pathlib import Path

from oncograph.workflows.console import say
from oncograph.workflows.inputs import Inputs
from oncograph.workflows.options import Data, ignored


def check(expression: list[Path], data: Data, as_json: bool) -> None:
    inputs = Inputs(expression, data)
    cohorts = map(inputs.cohort, inputs.groups)
    unused = ignored(data, ["gene_disease"], "only a model reads it")
    if as_json:
        summaries = [cohort.summary() for cohort in cohorts]
        say(json.dumps([one | {"notes": one["notes"] + unused} for one in summaries], indent=1))
        return
    for cohort in cohorts:
        say(repr(cohort), cohort.describe() + unused)
