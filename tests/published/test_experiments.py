import json
import shutil

import pytest

from benchmarks.published import __main__ as command
from benchmarks.published import convergence


def test_the_page_shows_the_kept_results(tmp_path):
    page = shutil.copy(command.PAGE, tmp_path / "page.md")
    command.main(skip=".", results=shutil.copytree(command.KEPT, tmp_path / "kept"), page=page)
    assert page.read_text() == command.PAGE.read_text()
    assert len(list(tmp_path.glob("images/published-*.png"))) == 4


@pytest.mark.parametrize(
    ("experiment", "job", "field"),
    [("circles", "contour 39", "modes"), ("selection", "centre", "variance")],
)
def test_a_job_repeats_its_kept_result(experiment, job, field):
    kept = json.loads((command.KEPT / f"{experiment}.json").read_text())[job]
    assert command.EXPERIMENTS[experiment].JOBS[job]()[field] == pytest.approx(kept[field], 1e-3)


def test_bumps_make_an_airfoil_wavy():
    smooth = convergence.CASES["naca22"].baseline
    bumpy = smooth + ([0, 0, 0] + [0.005, -0.005] * 9 + [0.005])
    assert convergence.waviness(bumpy) > 2 * convergence.waviness(smooth)
