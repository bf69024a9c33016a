"""The objects that each section of a study file stands for.

Commands, readers and back ends are imported where they are needed, since `status` needs none.
"""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import eigenshape as es
from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.evaluate.solver import Solver
from eigenshape.parameters import Choice, Integer, Parameter, Real
from eigenshape.search.methods import Method, as_method, from_json
from eigenshape.space import Space
from eigenshape.studyfile import schema
from eigenshape.studyfile.functions import load_function

if TYPE_CHECKING:
    from eigenshape.formats.results import Result
    from eigenshape.shapes.families.base import Family


def parameter(given: schema.Parameter) -> Parameter:
    if given.choices is not None:
        return Choice(given.choices, baseline=given.baseline)
    if given.upper is None:
        raise EigenshapeError("Give the `upper` bound too.")
    kind = Integer if given.integer else Real
    return kind(**given.given("lower", "upper", "step", "log", "baseline"))


def method(given: dict[str, Any]) -> Method:
    defaults = as_method(given.get("name", "auto")).to_json()
    for key, value in given.items():
        if key not in defaults:
            raise EigenshapeError(f"There is no option {key!r}. {suggestion(key, defaults)}")
        if isinstance(value, str) and isinstance(defaults[key], int | float):
            raise EigenshapeError(f"`{key}` takes no text, such as {value!r}. Remove the quotes.")
    return from_json(defaults | given)


def family(section: schema.Shape, base: Path) -> Family | None:
    """The shapes around a baseline or a library, which bring their own parameters."""
    options = section.given(*schema.DEFORMATION)
    if section.library is not None:
        return es.Library(base / section.library, **options)
    if section.baseline is None:
        return None
    kinds = {"ffd": es.FFD, "cst": es.CST, "hicks_henne": es.HicksHenne}
    name = (section.deform or "ffd").lower().replace("-", "_")
    if name not in kinds:
        raise EigenshapeError(f"`deform` cannot be {name!r}. {suggestion(name, kinds)}")
    if foreign := options.keys() - inspect.signature(kinds[name]).parameters:
        raise EigenshapeError(f'`{min(foreign)}` does not go with deform = "{name}".')
    deformed: Family = kinds[name](base / section.baseline, **options)
    return deformed


def shape_options(section: schema.Shape, space: Space, base: Path) -> dict[str, Any]:
    """The keyword arguments of `Problem` that [shape] sets."""
    options = section.given("features", "interchangeable")
    if ":" in options.get("features", ""):
        options["features"] = load_function(options["features"], base)
    options["builds"] = es.Builds(**section.given("slow", "samples", "workers"))
    if section.function is not None:
        options["shape"] = load_function(section.function, base)
    elif section.command is not None and section.file is not None:
        recipe = section.given(*schema.RECIPE)
        options["shape"] = es.ShapeCommand(section.command, section.file, base=base, **recipe)
        options["shape"].recipe.check(space.names, ["shape"])
    return options


def shape_for_solver(section: schema.Shape | None, shape: Any) -> Any:
    """The CAD command, to run again in each trial's folder, or the file to write the shape to."""
    return section and (section.file if section.command is None else shape)


def solver(
    section: schema.Solver, shape: Any, space: Space, base: Path
) -> Callable[..., Any] | Solver:
    if section.function is not None:
        return load_function(section.function, base)
    assert section.command is not None
    if shape is None and "{shape}" in str(section.command):
        raise EigenshapeError("The command has a {shape}: name its `file` under [shape].")
    results = [_reader(result) for result in section.results]
    recipe = section.given(*schema.RECIPE)
    command = es.Command(section.command, results=results, shape=shape, base=base, **recipe)
    command.check(space.names)
    return command


def _reader(section: schema.Result) -> Result:
    options = section.given(*schema.Result.model_fields)
    if section.columns is not None:
        return es.TableResult(**options)
    if section.patterns is not None:
        return es.PatternResult(**options)
    if section.responses is not None:
        return es.DakotaResult(**options)
    return es.JsonResult(**options)


def run_options(section: schema.Run, solver: schema.Solver | None) -> dict[str, Any]:
    options = section.given("workers", "retries", "target", "time_limit")
    if solver and solver.function is not None:
        options |= solver.given("timeout")
    if section.dask is not None:
        options["backend"] = es.Dask(section.dask)
    if section.slurm is not None:
        options["backend"] = es.Slurm(*section.slurm, setup=section.setup)
    return options
