import csv
import io
import json
import sys
from pathlib import Path

import pytest

from eigenshape.cli import main

BY_HAND = """\
budget = 40
minimize = "mass"
constraints = ["stress <= 200"]

[parameters]
web = [1, 9]
span = [10, 90]
"""


class Terminal:
    """Runs commands in this process, in an empty folder."""

    def __init__(self, capsys):
        self._capsys, self.remarks = capsys, ""

    def _run(self, words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        printed, self.remarks = self._capsys.readouterr()
        return stop.value.code, printed

    def __call__(self, *words):
        code, printed = self._run(words)
        assert not code, self.remarks
        return printed

    def refuses(self, *words):
        assert self._run(words)[0] == 1
        return self.remarks.splitlines()[-1]

    def rows(self, *words):
        return list(csv.DictReader(io.StringIO(self(*words))))

    def status(self):
        return json.loads(self("status", "--json"))

    def write(self, name, content):
        if isinstance(content, list):
            lines = [content[0], *(row.values() for row in content)]
            content = "".join(",".join(map(str, line)) + "\n" for line in lines)
        Path(name).write_text(content, encoding="utf-8")
        return name


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield Terminal(capsys)
    for path in tmp_path.glob("*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def by_hand(cli):
    """The text of study.toml, which has no solver."""
    cli.write("study.toml", BY_HAND)
    return BY_HAND
