"""The study as users get it."""

import os
from pathlib import Path

import numpy as np

from eigenshape.study.base import BaseStudy


class Study(BaseStudy):
    """Creates the study in `folder`, or resumes it.

    A `seed` or `method` that is not given stays as stored; a new study takes 0 and "auto".
    """

    def report(self, path: str | os.PathLike[str], *, title: str | None = None) -> Path:
        """Write one HTML file that works offline, and return its path."""
        from eigenshape.report import charts, page, views
        from eigenshape.report.standing import Standing

        standing, basis, figures = Standing(self.situation()), self.basis, []
        if standing.shown and standing.reference:
            figures.append(charts.convergence(standing, 0))
            best, other = map(self.shape_of, (standing.shown.id, standing.reference.id))
            if best:
                figures.append(views.overlay(best, "best", other, standing.reference_name))
        if basis:
            figures += [views.eigenshape(basis, i) for i in range(min(4, len(basis.variances)))]
        return page.write_page(
            path, "report.html", title=title or self.folder.name, figures=figures
        )

    def export_shape(self, path: Path) -> None:
        shape = self.shape_of(self.best.id) if self.best else None
        assert shape is not None
        np.savetxt(path, shape.nodes, "%.8f", header="best", comments="")
