"""Every example in the manual runs, page by page, in an empty folder.

Python blocks run unless marked `<!-- not run: why -->`. A block marked `<!-- file: NAME -->` is
written to that file, and a shell block marked `<!-- run -->` is run.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (.*) -->\n+)?```(\w*)\n((?s:.*?))^```", re.MULTILINE)


def examples(page):
    for mark, language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if mark.startswith("file: ") or mark == "run" or (language == "python" and not mark):
            yield mark, code


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    namespace = {"__name__": "__main__"}
    for mark, code in examples(page):
        if mark == "run":
            subprocess.run(["sh", "-e", "-c", code], check=True)
        elif mark:
            path = Path(mark.removeprefix("file: "))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(code, encoding="utf-8")
            path.chmod(0o755)
        else:
            exec(compile(code, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
