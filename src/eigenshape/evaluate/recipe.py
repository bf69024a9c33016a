"""The inputs and the programs of a command, made ready in a folder for one design."""

import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.evaluate.attempt import Stage
from eigenshape.evaluate.inputs import Inputs, PathLike, Sources, inside
from eigenshape.evaluate.solver import PARAMS, write_params
from eigenshape.formats import deck
from eigenshape.trial import Params

type Arguments = str | Sequence[PathLike | float]
type Stages = Arguments | Mapping[str, Arguments]

_PLACEHOLDER = re.compile(r"(?<![$%])\{(\{)?(?P<name>[^{}:]+)(?::(?P<format>[^{}]*))?(?(1)\})\}")
"""In an argument: {name} or {name:format}, and also with braces doubled as in a template."""
_OPTION = re.compile(r"(--?[\w-]+=)?(.*)", re.DOTALL)
_SHELL_WORDS = {"|", "||", "&&", ">", ">>", "<", "2>&1"}


class Recipe:
    """`name` is that of a lone stage, and `products` are the files that the stages must write."""

    def __init__(
        self,
        name: str,
        command: Stages,
        products: Sequence[str],
        *,
        templates: Sources,
        files: Sources,
        stdin: str | Mapping[str, str] | None,
        env: Mapping[str, Any] | None,
        base: PathLike | None,
    ) -> None:
        self.base = Path(base or "").absolute()
        stages = command if isinstance(command, Mapping) and command else {name: command}
        self.stages = {stage: _arguments(stage, given) for stage, given in stages.items()}
        self.products = [inside(product) for product in products]
        self._env = {str(name): str(value) for name, value in (env or {}).items()}
        self._inputs = Inputs(self.base, files, templates)
        self._written = {*self._inputs.names, PARAMS}
        if inputs := self._written & {*self.products}:
            raise EigenshapeError(f"{min(inputs)!r} is both an input and a result: rename one.")
        self._stdin = self._stdin_files(stdin)
        self._beside = self._files_beside()

    def check(self, parameters: Collection[str], paths: Collection[str]) -> None:
        """Raise for a placeholder that names no parameter and none of `paths`, or names both."""
        built_in = {"params", "folder", "python", *paths}
        known = [*parameters, *built_in]
        used = []
        for source, text in self._inputs.templates.values():
            names = deck.placeholders(text)
            used += [(name, str(source)) for name in names]
            single = {match["name"] for match in _PLACEHOLDER.finditer(text)} & {*parameters}
            if single and not names:
                raise EigenshapeError(
                    f"Nothing would be filled in {source}. In a template, double the braces: "
                    f"{{{{{min(single)}}}}}."
                )
        for stage, arguments in self.stages.items():
            for argument in arguments:
                # Braces in a script given as an argument are its own, unless they hold our names.
                names = [match["name"] for match in _PLACEHOLDER.finditer(argument)]
                ours = [
                    n for n in names if n in known or (n.isidentifier() and " " not in argument)
                ]
                used += [(name, f"the {stage} command") for name in ours]
        for name, place in used:
            if name == "shape" and name not in known:
                raise EigenshapeError(
                    f"There is a {{shape}} in {place}, but no file for it. Name one, as in "
                    "shape='wing.dat'."
                )
            if name not in known:
                hint = suggestion(name, known)
                raise EigenshapeError(f"The placeholder {name!r} in {place} is unknown. {hint}")
            if name in built_in and name in parameters:
                raise EigenshapeError(
                    f"The placeholder {name!r} in {place} is built in, and is also a parameter. "
                    "Rename the parameter."
                )

    def lay_out(self, folder: Path, params: Params, paths: Mapping[str, Any]) -> list[Stage]:
        """Write the inputs into `folder`. `paths` holds the values of further placeholders."""
        ours = {"params": folder / PARAMS, "folder": folder, "python": sys.executable, **paths}
        values = params | {name: str(value) for name, value in ours.items()}
        self._inputs.write(folder, values)
        for product in self.products:
            # A copied case folder may hold the result of a run by hand.
            (folder / product).unlink(missing_ok=True)
        write_params(folder, params)
        return [
            Stage(
                name,
                [self._argument(argument, values) for argument in arguments],
                str(folder),
                str(folder / self._stdin[name]) if name in self._stdin else None,
                self._env,
            )
            for name, arguments in self.stages.items()
        ]

    def handed_over_outside(self, since: float) -> Path | None:
        """A file beside the study that several stages name and that has changed: runs share it."""
        counts = Counter(
            path
            for arguments in self.stages.values()
            for path in {self._beside[a][1] for a in arguments[1:] if a in self._beside}
        )
        for path, count in counts.items():
            with suppress(OSError):
                if (
                    count > 1
                    and path.suffix not in (".py", ".sh")
                    and path.stat().st_mtime >= since
                ):
                    return path
        return None

    def _argument(self, argument: str, values: Mapping[str, Any]) -> str:
        if argument in self._beside:
            return "".join(map(str, self._beside[argument]))

        def value(match: re.Match[str]) -> str:
            if match["name"] not in values:
                return match[0]
            try:
                return format(values[match["name"]], match["format"] or "")
            except (TypeError, ValueError) as error:
                raise EigenshapeError(f"The format in {match[0]} is wrong: {error}.") from error

        return _PLACEHOLDER.sub(value, argument)

    def _files_beside(self) -> dict[str, tuple[str, Path]]:
        """The arguments that name something in `base`, as their option (if any) and the path."""
        own = {*self._written, *self.products}
        own |= {str(folder) for name in own for folder in Path(name).parents} | {".."}
        beside = {}
        for argument in {argument for stage in self.stages.values() for argument in stage}:
            option, name = _OPTION.findall(argument)[0]
            path = self.base / name
            if os.path.normpath(name) in own or Path(name).is_absolute():
                continue
            with suppress(OSError, ValueError):  # Not every argument can be a file's name.
                if self._inputs.is_copied(Path(name)):
                    continue
                # A bare word that matches a folder is more often a subcommand or a module.
                if path.is_file() or (path.is_dir() and "/" in name):
                    beside[argument] = (option, path)
        return beside

    def _stdin_files(self, stdin: str | Mapping[str, str] | None) -> dict[str, str | Path]:
        if stdin is not None and not isinstance(stdin, Mapping):
            stdin = {list(self.stages)[-1]: str(stdin)}
        files: dict[str, str | Path] = {}
        for stage, name in (stdin or {}).items():
            if stage not in self.stages:
                hint = suggestion(stage, self.stages)
                raise EigenshapeError(f"`stdin` names the unknown stage {stage!r}. {hint}")
            is_own = os.path.normpath(name) in self._written
            files[stage] = self.base / name if not is_own and (self.base / name).exists() else name
        return files


def _arguments(stage: object, given: object) -> list[str]:
    if not isinstance(stage, str) or not re.fullmatch(r"\w[\w.-]*", stage):
        raise EigenshapeError(f"A stage's name must be one word, such as 'mesh', not {stage!r}.")
    if isinstance(given, str):
        try:
            given = shlex.split(given.replace("\\", "\\\\") if os.name == "nt" else given)
        except ValueError as error:
            raise EigenshapeError(f"The {stage} command cannot be split: {error}.") from error
    kinds = (str, os.PathLike, int, float)
    if (
        not isinstance(given, list | tuple)
        or not given
        or not all(isinstance(a, kinds) for a in given)
    ):
        raise EigenshapeError(
            f"The {stage} command must be a list of arguments, such as ['./solve.sh', "
            f"'{{params}}', '{{outputs}}'], but is {given!r:.80}."
        )
    arguments = [str(argument) for argument in given]
    if words := _SHELL_WORDS.intersection(arguments):
        raise EigenshapeError(
            f"The {stage} command holds {min(words)!r}, but it runs without a shell. Put the line "
            f"in a script. What the command prints is kept in {stage}.log, and `stdin` feeds it."
        )
    return arguments
