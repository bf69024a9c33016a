"""The study as users get it. What draws or models is imported late, so that `status` is quick."""

import os
from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.report.records import count, flat_table
from eigenshape.study.base import BaseStudy
from eigenshape.threads import one_thread
from eigenshape.trial import Trial

if TYPE_CHECKING:
    from eigenshape.report.check import Check
    from eigenshape.report.findings import Findings


_NO_SHAPE = "This needs a shape that can be drawn, and the study has none for that design."


class Study(BaseStudy):
    """Creates the study in `folder`, or resumes it.

    A `seed` or `method` that is not given stays as stored; a new study takes 0 and "auto".

    Each `plot_` method returns a Plotly figure. Where one takes a `name`, that is an objective, a
    constrained quantity or an output that those read, and by default the first objective. A
    `trial` is an id, and by default the best.
    """

    # Quoted, since `inspect.signature` would look for a name that is imported late.
    def check(self, solve: Any = None, **run_options: Any) -> "Check":  # noqa: UP037
        """What can be known before solver time is spent. Print it, or write its `report`.

        With `solve`, the solver runs once on the baseline, under the options of `run`. That run
        stays out of the study, since what it is there to find is a wrong result.
        """
        from eigenshape.report.check import Check

        found = Check(self)
        if solve is not None:
            found.try_solver(solve, **run_options)
        return found

    def report(
        self, path: str | os.PathLike[str] | None = None, *, title: str | None = None
    ) -> Path:
        """Write one HTML file that works offline, by default into the study's folder."""
        from eigenshape.report.page import title_of, write_page

        with one_thread():
            return write_page(
                path or self.folder / "report.html",
                "report.html",
                title=title or title_of(self.folder),
                found=self._findings(),
            )

    def export_shape(self, path: str | os.PathLike[str], trial: int | None = None) -> Path:
        """Write a design's geometry. With no suffix, it gets the format that it came in."""
        from eigenshape.report.export import export_shape

        return export_shape(self, self.workshop.problem, Path(path), trial)

    def to_dataframe(self) -> Any:
        """The trials as a pandas DataFrame, by id, with the columns of an exported table."""
        try:
            pandas = import_module("pandas")
        except ImportError:
            raise EigenshapeError("A DataFrame needs pandas. Run: pip install pandas") from None
        columns, records = flat_table(self, self.trials)
        return pandas.DataFrame(records, columns=columns).set_index(columns[0])

    def sensitivities(self, trial: int | None = None) -> dict[str, dict[str, float]]:
        """The model's derivatives at a design, as [name][parameter], in your own units."""
        found = self._findings()
        return found.sensitivity.slopes(self._at(found, trial))

    def surface_map(self, name: str | None = None, trial: int | None = None) -> Any:
        """A value for each node of the design's shape: positive where moving outward helps."""
        found = self._findings()
        name = _chosen(name, found.sensitivity.quantities)
        return _needed(found.gain(name, self._at(found, trial)))

    def plot_convergence(self, name: str | None = None) -> Any:
        """An objective by trial, with failed and infeasible runs marked."""
        texts = [objective.text for objective in self.goals.objectives]
        return self._findings().convergence(texts.index(_chosen(name, texts))).plotly()

    def plot_front(self, x: str | None = None, y: str | None = None) -> Any:
        """Two objectives against each other, by default the first two."""
        from eigenshape.report.charts import front

        texts = [objective.text for objective in self.goals.objectives]
        if len(texts) < 2:
            raise EigenshapeError("A front needs several objectives. Use plot_convergence().")
        x = _chosen(x, [text for text in texts if text != y])
        y = _chosen(y, [text for text in texts if text != x])
        return front(self._findings().standing, [], texts.index(x), texts.index(y)).plotly()

    def plot_shape(self, trial: int | None = None) -> Any:
        """A design over the baseline."""
        found = self._findings()
        chosen = found.standing.shown if trial is None else self.trial(trial)
        return _needed(found.overlay([chosen] if chosen else [])).plotly()

    def plot_spectrum(self) -> Any:
        """Each eigenshape's share of the variance."""
        from eigenshape.report.model_charts import spectrum

        return spectrum(_needed(self._findings().basis)).plotly()

    def plot_eigenshape(self, number: int = 1) -> Any:
        """One eigenshape, counted from 1, with a slider."""
        from eigenshape.report.views import eigenshape

        basis = _needed(self._findings().basis)
        if number not in range(1, len(basis.variances) + 1):
            raise EigenshapeError(f"The eigenshapes run from 1 to {len(basis.variances)}.")
        return _needed(eigenshape(basis, int(number) - 1)).plotly()

    def plot_sensitivities(self, name: str | None = None, trial: int | None = None) -> Any:
        """What a tenth of its range, down and up, does for each of the 20 weightiest parameters."""
        found = self._findings()
        name = _chosen(name, found.sensitivity.quantities)
        return found.tornado(name, self._at(found, trial), most=20).plotly()

    def plot_surface_map(self, name: str | None = None, trial: int | None = None) -> Any:
        """The shape, blue where moving it outward helps and orange where inward does."""
        found = self._findings()
        name = _chosen(name, found.sensitivity.quantities)
        return _needed(
            next(iter(found.surface_maps(name, [self._at(found, trial)])), None)
        ).plotly()

    def plot_validation(self, name: str | None = None) -> Any:
        """Each result against what the model predicts from the others."""
        from eigenshape.report.model_charts import validation
        from eigenshape.report.trust import validations

        checked = validations(self._findings().models.main)
        return validation(checked[_chosen(name, checked)]).plotly()

    def _findings(self) -> Findings:
        from eigenshape.report.findings import Findings

        return Findings(self)

    def _at(self, found: Findings, trial: int | None) -> Trial:
        return found.centre if trial is None else self.trial(trial)

    def __repr__(self) -> str:
        return f"<Study {str(self.folder)!r}: {count(len(self._trials()), 'trial')}>"

    def _repr_html_(self) -> str:
        from eigenshape.report.page import render, title_of

        return render("notebook.html", title=title_of(self.folder), found=self._findings())


def _chosen(name: str | None, names: Collection[str]) -> str:
    if names and name is None:
        return next(iter(names))
    if name not in names:
        raise EigenshapeError(
            f"There is nothing to show for {name!r}. {suggestion(str(name), names)}"
        )
    return str(name)


def _needed[Found](found: Found | None) -> Found:
    if found is None:
        raise EigenshapeError(_NO_SHAPE)
    return found
