"""`eigenshape run`."""

from eigenshape.cli.arguments import DEFAULT_FILE, FileArgument
from eigenshape.studyfile import StudyFile


def run(path: FileArgument = DEFAULT_FILE) -> None:
    """Start the study, or resume it, until its budget is spent."""
    file = StudyFile(path)
    solver = file.solver()
    file.study().run(solver, file.budget, progress=True, **file.run_options())
