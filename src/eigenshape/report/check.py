"""The check before solver time is spent."""

import os
import time
from collections.abc import Iterable
from copy import copy
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np

from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.formats.text import listing, printable
from eigenshape.problem import Builds
from eigenshape.report import model_charts, probing, views
from eigenshape.report.figure import number
from eigenshape.report.page import percent, render, title_of, write_page
from eigenshape.report.records import count, failure_kinds
from eigenshape.study.base import BaseStudy
from eigenshape.trial import Trial


class Check:
    """`invalid` is the share of random designs that cannot be built, and `admissible` the share of
    the others that meet the cheap constraints. `dimension` counts the eigenshapes that hold 99% of
    the variance. `dead` parameters leave the shape as it is, and each list in `duplicates` changes
    it in one and the same way. `trial` is the solver's run, if there was one.
    """

    def __init__(self, study: BaseStudy) -> None:
        if (problem := study.workshop.problem) is None:
            raise EigenshapeError("A check builds shapes, so it needs es.Study(folder, problem).")
        self._study, self._problem, self._sample = study, problem, probing.sample(study)
        sample, basis = self._sample, study.basis
        self._basis = basis if basis is not None and len(basis.variances) else None
        self._roles = probing.roles(study)
        self.invalid = len(sample.failures) / sample.tried
        self.admissible = sample.admissible / max(len(sample.valid), 1)
        self.build_seconds = probing.build_seconds(problem, sample.valid)
        self.dimension = self._modes_for(0.99)
        self.dead, self.duplicates = self._roles.dead, self._roles.duplicates
        self.warnings = self._warnings()
        self.trial: Trial | None = None
        self.solver_facts: dict[str, str] = {}

    def _modes_for(self, share: float) -> int:
        if self._basis is None:
            return 0
        held = np.cumsum(self._basis.spectrum) / self._basis.total_variance
        return min(int(np.searchsorted(held, share)) + 1, len(held))

    def try_solver(self, solve: Any, **run_options: Any) -> Trial:
        """Run the baseline in a study of its own, under checks/ in this study's folder."""
        checks = self._study.folder / "checks"
        checks.mkdir(exist_ok=True)
        folder = mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=checks)
        # Taken as quick, slow CAD is not surveyed a second time.
        problem = copy(self._problem)
        problem.builds = Builds(slow=False)
        rehearsal, start = BaseStudy(folder, problem, method="parameters"), time.monotonic()
        rehearsal.run(solve, 1, **run_options)
        if not rehearsal.trials:
            raise EigenshapeError("No design meets the cheap constraints, so none was solved.")
        self.trial = trial = rehearsal.trial(0)
        design = "The baseline" if trial.params == rehearsal.space.baseline else "A valid design"
        outputs = listing(
            [f"{name} = {number(value)}" for name, value in trial.outputs.items()], 20
        )
        outcome = f"gave {outputs}" if trial.state == "done" else f"failed: {trial.reason}"
        self.solver_facts = {
            "Solver": f"{design}, in {_duration(time.monotonic() - start)}, {outcome}"
        }
        if (files := rehearsal.trial_folder(0)).exists():
            self.solver_facts["Its files"] = str(files.relative_to(self._study.folder.parent))
        return trial

    def _warnings(self) -> list[str]:
        sample, roles, space = self._sample, self._roles, self._study.space
        found = []
        try:
            built = self._study.workshop.build(space.baseline)
        except ShapeError as error:
            found.append(f"The baseline cannot be built. {error}")
        else:
            if broken := sorted(probing.broken_by(self._study, space.baseline, built)):
                found.append(f"The baseline breaks {listing(broken)}.")
        if self.invalid > 0.5:
            found.append(
                "Most designs cannot be built. Narrower bounds would make the search easier."
            )
        if sample.broken and self.admissible < 0.02:
            found.append(
                "Hardly any random design meets the cheap constraints. Make sure that some can."
            )
        if probing.has_too_few_shapes(self._study):
            found.append(
                "There are too few shapes to tell what each parameter does. Provide "
                f"{space.columns + 10} at least, and preferably {5 * space.columns + 50}."
            )
        if roles.dead:
            found.append(
                f"No effect seen on the shape: {listing(roles.dead, 20)}. Unless the solver "
                "reads such a parameter, connect it or remove it."
            )
        if roles.weak:
            found.append(
                f"Under {probing.WEAK:.1%} of the largest effect on the shape: "
                f"{listing(roles.weak, 20)}. Check the units and the bounds."
            )
        found += [
            f"The same effect on the shape: {listing(group, 20)}. One of them would do."
            for group in roles.duplicates
        ]
        return found

    def facts(self) -> dict[str, str]:
        """What was found, under short headings."""
        sample, space = self._sample, self._study.space
        fixed = len(space.names) - len(space.free)
        facts = {"Parameters": f"{len(space.free)}" + f", and {fixed} fixed" * bool(fixed)}
        if self._basis is not None:
            facts["Dimension"] = (
                f"99% of the shapes' variance lies in {count(self.dimension, 'eigenshape')}, "
                f"99.9% in {self._modes_for(0.999)}; the model uses {len(self._basis.variances)}"
            )
        if self._problem.shape is None:
            facts["Shape"] = "none, so the search will see the parameters alone"
        elif self.build_seconds:
            facts["One build"] = _duration(self.build_seconds)
        if self._problem.shape is not None or sample.failures:
            facts["Invalid"] = f"{percent(self.invalid)} of {count(sample.tried, 'design')}"
            for places, reason in failure_kinds(enumerate(sample.failures))[:3]:
                facts["Invalid"] += f"\n{percent(len(places) / sample.tried)}: {reason:.300}"
        if sample.valid and any(constraint.cheap for constraint in self._study.goals.constraints):
            facts["Admissible"] = (
                f"{percent(self.admissible)} of {count(len(sample.valid), 'valid design')} meet "
                "the cheap constraints"
            )
            for text, times in sample.broken.most_common(5):
                facts["Admissible"] += f"\n{percent(times / len(sample.valid))} break {text}"
        return facts | self.solver_facts

    def report(self, path: str | os.PathLike[str] | None = None) -> Path:
        """Write one HTML file, with the spectrum, the eigenshapes and sample shapes."""
        basis, shapes, sizes = (
            self._basis,
            probing.shapes(self._study, self._sample.valid),
            self._roles.sizes,
        )
        return write_page(
            path or self._study.folder / "check.html",
            "check.html",
            title=f"Check of {title_of(self._study.folder)}",
            check=self,
            goals=self._study.goals,
            basis=basis,
            spectrum=basis and model_charts.spectrum(basis),
            effects=model_charts.effects(sizes) if any(sizes.values()) else None,
            samples=views.samples(shapes) if shapes else None,
            figures=views.eigenshapes(basis, basis.variances) if basis else {},
            shares={},
        )

    def __repr__(self) -> str:
        return as_lines([*self.facts().items(), *(("Warning", text) for text in self.warnings)])

    def _repr_html_(self) -> str:
        return render("facts.html", check=self)


def as_lines(rows: Iterable[tuple[str, str]]) -> str:
    lines = (f"{name:<12}{text}".replace("\n", "\n" + " " * 14) for name, text in rows)
    return printable("\n".join(lines))


def _duration(seconds: float) -> str:
    units = [("h", 3600.0), ("min", 60.0), ("s", 1.0)]
    name, size = next(((name, size) for name, size in units if seconds >= size), ("ms", 1e-3))
    return f"{number(seconds / size, 2)} {name}"
