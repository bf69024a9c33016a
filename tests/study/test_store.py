"""The study's files."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from study import oval

import eigenshape as es

OPENERS = [es.Study.open, lambda folder: es.Study(folder, oval.problem(shape=None))]


def query(folder, statement):
    with closing(sqlite3.connect(folder / "study.sqlite", isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def study(tmp_path):
    study = es.Study(tmp_path, oval.problem(shape=None))
    study.run(oval.solve, budget=2)
    return study


def test_the_database_is_plain_sqlite_with_a_rollback_journal(study):
    assert query(study.folder, "PRAGMA user_version") == [(1,)]
    assert query(study.folder, "PRAGMA journal_mode") == [("delete",)]
    drags = query(study.folder, "SELECT json_extract(outputs, '$.drag') FROM trials")
    assert [drag for (drag,) in drags] == pytest.approx([t.outputs["drag"] for t in study.trials])
    with study.store.database.writing() as connection:
        assert connection.execute("PRAGMA synchronous").fetchone()[0] >= 2


@pytest.mark.parametrize("opener", OPENERS)
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: query(path.parent, "PRAGMA user_version = 2"), "format 2.*Upgrade"),
        (lambda path: query(path.parent, "PRAGMA application_id = 0"), "another program's"),
        (lambda path: path.write_text("id,drag\n" * 100), "damaged or is no study"),
        (lambda path: path.write_bytes(path.read_bytes()[:6000]), "damaged or is no study"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_and_left_as_it_is(study, opener, spoil, message):
    spoil(path := study.folder / "study.sqlite")
    before = path.read_bytes()
    with pytest.raises(es.StoreError, match=message):
        opener(study.folder)
    assert path.read_bytes() == before


def test_opening_a_study_that_is_not_there_makes_nothing(tmp_path):
    with pytest.raises(es.StoreError, match="no study in"):
        es.Study.open(tmp_path / "typo")
    assert not list(tmp_path.iterdir())


def test_a_new_study_does_not_move_into_the_trial_folders_of_an_old_one(study):
    study.trial_folder(0).mkdir(parents=True)
    (study.folder / "study.sqlite").unlink()
    with pytest.raises(es.StoreError, match="trials of an earlier study"):
        es.Study(study.folder, oval.problem())


def test_the_folder_is_fixed_when_the_study_is_made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    studies = [es.Study(name, oval.problem(shape=None)) for name in ("wing", "~/wing")]
    monkeypatch.chdir(tmp_path / "home")
    assert [study.folder for study in studies] == [tmp_path / "wing", tmp_path / "home/wing"]
    assert studies[0].ask() == es.Study.open(tmp_path / "wing").trials[0]


def test_a_process_that_dies_in_a_transaction_leaves_the_study_as_it_was(study):
    code = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1], isolation_level=None)
connection.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE trials SET outputs = zeroblob(1e6)")
os._exit(1)
"""
    before = study.trials
    subprocess.run([sys.executable, "-c", code, study.folder / "study.sqlite"])
    assert (study.folder / "study.sqlite-journal").exists()
    assert es.Study.open(study.folder).trials == before


def test_a_transaction_that_is_given_up_leaves_no_trace(study):
    before = study.trials
    with pytest.raises(KeyboardInterrupt), study.store.writing() as writer:
        writer.put(writer.records[0]._replace(trial=es.Trial(2, before[0].params)))
        raise KeyboardInterrupt
    assert study.trials == before


def test_a_reason_may_hold_any_text(study):
    reason = "Ölfluss '; --\n\udcff"
    study.fail(study.ask().id, reason)
    assert study.trials[2].reason == reason.replace("\udcff", r"\udcff")


def test_a_temporary_study_keeps_no_lock_and_gives_up_a_transaction_as_any_other(study):
    before = study.trials
    with study.store.database.temporary():
        with pytest.raises(KeyboardInterrupt), study.store.writing() as writer:
            writer.put(writer.records[0]._replace(trial=es.Trial(2, before[0].params)))
            raise KeyboardInterrupt
        assert study.trials == before
        es.Study.open(study.folder).exclude(1)
        assert study.trial(1).excluded
    assert study.store.database.durable
