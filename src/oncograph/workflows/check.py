"""`oncograph check`."""

import json
from pathlib import Path

from oncograph.workflows.console import say
from oncograph.workflows.inputs import Inputs
from oncograph.workflows.options import Data


def check(expression: list[Path], data: Data, as_json: bool) -> None:
    inputs = Inputs(expression, data)
    cohorts = map(inputs.cohort, [expression] if inputs.binary else [[p] for p in expression])
    if as_json:
        say(json.dumps([cohort.summary() for cohort in cohorts], indent=1))
        return
    for cohort in cohorts:
        say(repr(cohort), cohort.describe())
