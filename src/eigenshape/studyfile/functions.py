"""Python functions that a study file names as "module:function"."""

import importlib
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from eigenshape.errors import EigenshapeError, suggestion


def load_function(reference: str, base: Path) -> Callable[..., Any]:
    """The module is looked for in `base` first, and then among the installed ones."""
    module_name, _, name = reference.partition(":")
    module_name = module_name.removeprefix("./").removesuffix(".py").replace("/", ".")
    if not module_name or not name:
        raise EigenshapeError(
            f'Name a function as "module:function", such as "wing:outline", not {reference!r}.'
        )
    if str(base) not in sys.path:
        sys.path.insert(0, str(base))
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise EigenshapeError(_import_failure(module_name, base, error)) from error
    beside = base / f"{module_name}.py"
    if beside.is_file() and getattr(module, "__file__", None) != str(beside):
        raise EigenshapeError(f"Python already has a module {module_name!r}: rename {beside.name}.")
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        known = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise EigenshapeError(f"{module_name} has no function {name!r}. {suggestion(name, known)}")
    return function


def _import_failure(module_name: str, base: Path, error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name == module_name:
        hint = suggestion(module_name, (path.stem for path in base.glob("*.py")))
        return f"There is no {module_name}.py beside the study file. {hint}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(base)]
    place = f" at {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
    return f"Importing {module_name} raised {type(error).__name__}{place}: {error}"
