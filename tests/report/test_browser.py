"""The pages in Chromium, with no network."""

import base64

import numpy as np
import pytest
from report import studies

import eigenshape as es

MARKUP = "</script><img src=x onerror=alert(1)><b>'\"%{x}$a$<!--"


def drawn(canvas, key):
    """A field of the last trace, as Plotly holds it now."""
    packed = canvas.evaluate("(canvas, key) => canvas.data.at(-1)[key].bdata", key)
    return np.frombuffer(base64.b64decode(packed), "f4")


@pytest.mark.parametrize("width", [1280, 390])
def test_an_airfoil_with_limits_and_failures(tmp_path, opened, width):
    study = es.Study.open(studies.airfoil(tmp_path).folder)
    trials, best = study.trials, study.best
    with opened(study.report(), width) as page:
        assert f"{best.outputs['cd']:.2f}" in page.inner_text("h2")
        assert f"{best.outputs['cl'] - 0.75:.2g}" in page.inner_text(".margins")
        heights = drawn(page.locator("#answer .canvas"), "y")[:-1]
        assert heights == pytest.approx(study.shape_of(best.id).nodes[:, 1], abs=1e-7)

        marked = page.locator("#convergence .canvas").evaluate(
            "c => Object.fromEntries(c._fullData.map(t => [t.name, [...t.x]]))"
        )
        assert marked["failed"] == [t.id for t in trials if t.state == "failed"] != []
        infeasible = {t.id for t in trials if t.state == "done" and not study.is_feasible(t)}
        assert set() < set(marked["infeasible"]) <= infeasible

        card = page.locator("#eigenshapes figure").first
        before = drawn(card.locator(".canvas"), "y")
        card.locator("input").fill("4")
        mean = drawn(card.locator(".canvas"), "y")
        assert card.locator("output").inner_text() == "mean"
        assert mean[:-1] == pytest.approx(study.basis.mean[:, 1], abs=1e-7)
        assert np.abs(before - mean).max() > 0.01

        page.locator(".tabs button", has_text="area").click()
        assert "To raise area" in page.inner_text(".panel:visible")

        drags = sorted((t.outputs["cd"], str(t.id)) for t in trials if t.state == "done")
        for order in (drags, drags[::-1]):
            page.locator(".sortable thead").get_by_text("cd", exact=True).click()
            ids = page.locator(".sortable tbody th").all_inner_texts()
            assert ids[: len(order)] == [trial_id for _, trial_id in order]
        assert "The mesh folded" in page.inner_text(".sortable")


def test_a_point_of_the_front_shows_its_shape(tmp_path, opened):
    study = studies.airfoil(tmp_path, minimize="cd", maximize="cl")
    last = study.front[-1]
    with opened(study.report()) as page:
        page.locator(".front .scatterlayer .trace").nth(-2).locator(".point").last.click(force=True)
        page.wait_for_selector(f"[data-frame='trial {last.id}']:visible")
        heights = drawn(page.locator(".picked .canvas"), "y")[:-1]
        assert heights == pytest.approx(study.shape_of(last.id).nodes[:, 1], abs=1e-7)
        assert f"{last.outputs['cl']:.4g}" in page.inner_text("[data-frame]:visible")


def test_a_body_can_be_turned(tmp_path, opened):
    with opened(studies.pod(tmp_path).report()) as page:
        view = page.locator("#answer .canvas")
        eye = "c => c._fullLayout.scene._scene.getCamera().eye.x"
        before, box = view.evaluate(eye), view.bounding_box()
        page.mouse.move(box["x"] + 500, box["y"] + 200)
        page.mouse.down()
        page.mouse.move(box["x"] + 700, box["y"] + 200, steps=3)
        page.mouse.up()
        assert abs(view.evaluate(eye) - before) > 0.1

        card = page.locator("#eigenshapes figure").first
        before = drawn(card.locator(".canvas"), "z")
        card.locator("input").fill("0")
        assert np.abs(drawn(card.locator(".canvas"), "z") - before).max() > 0.1
        assert page.locator(".no-webgl").count() == 0


def test_markup_stays_text(tmp_path, opened):
    name = MARKUP[9:30]
    problem = es.Problem(
        {name: (0, 1), "x": (0, 1), "kind": es.Choice("a", MARKUP)},
        shape=lambda p: {MARKUP: studies.ring(dict.fromkeys(studies.WAVES, 0.1 * p[name]))},
        minimize="y",
        constraints=f"`{name}` <= 2",
    )

    def solve(p):
        return MARKUP if p["x"] > 0.8 else {"y": p[name] + p["x"], MARKUP: MARKUP}

    study = studies.filled(tmp_path, problem, solve, 15)
    for path in (study.report(title=MARKUP), study.check().report()):
        with opened(path) as page:
            assert page.locator("main img").count() == 0
            assert name in page.locator(".ytick").all_text_contents()
            if path.name == "report.html":
                assert page.title() == page.inner_text("h1") == MARKUP
                assert page.inner_text(".failures td") == MARKUP
    assert "<img" not in study._repr_html_() + study.check()._repr_html_()


def test_studies_with_little_to_show(tmp_path, opened):
    problem = es.Problem(studies.RING, shape=studies.ring, minimize="work")
    study = es.Study(tmp_path / "empty", problem)
    with opened(study.report(), 390) as page:
        assert "The study has no trials" in page.inner_text("#answer")
        assert page.locator("#eigenshapes input").count() == 6

    for trial in study.ask(3):
        study.fail(trial.id, f"No licence after {trial.id} tries")
    with opened(study.report(), 390) as page:
        assert "3 runs failed" in page.inner_text("#answer")
        assert page.locator(".failures tr").count() == 1

    problem = es.Problem(studies.RING, minimize="work")
    with opened(studies.filled(tmp_path / "plain", problem, studies.work, 15).report()) as page:
        assert page.locator("#drivers .canvas, #trust .canvas").count() == 2
        assert "igenshape" not in "".join(page.locator("section").all_inner_texts())
