import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from eigenshape.cli import main

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    if program is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        # Without a graphics card, 3-D views need the software renderer.
        yield playwright.chromium.launch(
            executable_path=program,
            args=[*QUIET, "--enable-unsafe-swiftshader", "--disable-gpu-compositing"],
        )


@pytest.fixture
def opened(browser):
    """Opens a page offline, and fails on an error, a request, a blank plot or a page too wide."""

    @contextmanager
    def opened(path, width=1280):
        page, trouble = browser.new_page(viewport={"width": width, "height": 800}, offline=True), []
        page.set_default_timeout(120_000)
        page.on("console", lambda note: note.type == "error" and trouble.append(note.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda r: r.url == path.as_uri() or trouble.append(r.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-drawn]")
        yield page
        assert trouble == []
        assert page.locator(".canvas:visible:not(:has(.main-svg))").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.close()

    return opened


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs the command line in an empty folder, and gives its exit code and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        return stop.value.code, "".join(capsys.readouterr())

    return command
