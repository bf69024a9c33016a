"""Opening a study for a command that proposes or adds designs."""

from eigenshape.cli.delivery import Delivery, whole
from eigenshape.cli.output import note
from eigenshape.formats.runs import RunTable, open_table
from eigenshape.report.records import count
from eigenshape.report.study import Study
from eigenshape.studyfile import StudyFile


def resumed(file: StudyFile) -> Study:
    """The study, with any results that the table of exported shapes holds."""
    study = started(file)
    if exports := file.exports:
        goals = study.goals
        table = open_table(exports.table, [*study.space.names, *goals.outputs], exports.sheet)
        if goals.outputs and len(table.find(goals.outputs)) == len(goals.outputs):
            runs = [
                whole(run, study.space)
                for run in exports.completed(RunTable(table, study.space, goals))
            ]
            if stored := Delivery.of(study, runs, "refuse").store(study):
                note(f"Took {count(len(stored), 'result')} from {table.name}.")
    return study


def started(file: StudyFile) -> Study:
    if file.exports:
        for remark in file.exports.remarks():
            note(remark)
    elif file.settings.shape and not file.is_started:
        note("Building shapes, to learn how the parameters change them. No solver is run for this.")
    return file.study()
