"""A limit on the peak of a field, as one limit for each group of its entries."""

import ast
import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError
from eigenshape.goals import Constraint
from eigenshape.search.composed import Composed
from eigenshape.search.output import Output
from eigenshape.search.response import Response


def by_group(
    constraint: Constraint, response: Response, values: Mapping[str, Array]
) -> list[Response]:
    """Responses that must all meet the limit. `values` are the results, as in `Evidence`.

    The chance that a peak stays below a limit is the product of the groups' chances. A normal
    belief about the peak itself would hide the slack groups, and with them the room to gain.
    """
    formula = constraint.formula
    picks_entries = any(isinstance(node, ast.Subscript) for node in ast.walk(formula.tree))
    is_two_sided = math.isfinite(constraint.upper - constraint.lower)
    if not isinstance(response, Composed) or picks_entries or is_two_sided:
        return [response]
    worst = np.max if math.isfinite(constraint.upper) else np.min
    for name, output in response.outputs.items():
        if len(output.models) == 1:
            continue
        try:
            parts = [formula({**values, name: part}) for part in output.parted(values[name])]
        except EigenshapeError, KeyError:
            continue
        if np.array_equal(worst(parts, axis=0), formula(values)):
            return [
                replace(response, outputs={**response.outputs, name: Output.whole(model)})
                for model in output.models
            ]
    return [response]
