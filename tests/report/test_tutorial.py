"""The tutorial, as a learner uses it."""

import numpy as np
import pytest
from browsing import centre, chart, saved_table, scroll_through

import eigenlens as el


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return el.tutorial(None, tmp_path_factory.mktemp("lesson") / "lesson.html")


def readings(figure):
    names, numbers = (figure.locator(f".readout {part}").all_inner_texts() for part in ("dt", "dd"))
    return {name: float(number.replace("−", "-")) for name, number in zip(names, numbers, strict=True)}


def figure_of(page, panel, number=0):
    return chart(page, page.locator(f"figure[data-panel={panel}]").nth(number).get_attribute("data-name"))


def test_dragging_the_line_trades_variance_for_error(open_page, written):
    page = open_page(written)
    figure = figure_of(page, "line")
    rng = np.random.RandomState(1)
    covariance = np.cov(rng.rand(2, 2) @ rng.normal(scale=5, size=(2, 20)))
    x, y = centre(figure.locator(".nsewdrag").first)
    page.mouse.move(x + 100, y)
    page.mouse.down()
    assert readings(figure)["variance along the line"] == pytest.approx(covariance[0, 0], abs=0.05)
    page.mouse.move(x, y - 100, steps=4)
    page.mouse.up()
    assert readings(figure)["variance along the line"] == pytest.approx(covariance[1, 1], abs=0.05)
    assert readings(figure)["their sum"] == pytest.approx(covariance.trace(), abs=0.01)

    figure.get_by_role("button", name="PC1", exact=True).click()
    best = readings(figure)
    figure.get_by_role("button", name="Least sum of distances").click()
    assert (best["sum of distances"], readings(figure)["sum of distances"]) == (12.08, 11.89)
    assert best["sum of squared errors"] < readings(figure)["sum of squared errors"]


def test_a_scene_goes_a_step_at_a_time(open_page, written):
    figure = figure_of(open_page(written), "scene")
    caption = figure.locator(".status")
    assert caption.inner_text().startswith("1/4")
    figure.get_by_role("button", name="Next step").click()
    caption.get_by_text("2/4").wait_for()
    figure.get_by_role("button", name="Previous step").click()
    caption.get_by_text("1/4").wait_for()
    assert len(saved_table(figure)) >= 20


def test_code_can_be_copied(open_page, written):
    page = open_page(written, permissions=["clipboard-read", "clipboard-write"])
    block = page.locator(".code").first
    block.get_by_role("button", name="Copy").click()
    block.get_by_role("button", name="Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == block.locator("code").text_content()


def test_every_step_has_its_parts_and_fits_a_phone(open_page, written):
    page = open_page(written, width=390)
    scroll_through(page)
    parts = page.locator("section > :is(h3, .formula, .numbers, .code, :has(button, input, select))").evaluate_all(
        "all => all.map(part => part.matches('h3') ? '|' : part.matches('.formula') ? 'formula'"
        " : part.matches('.numbers') ? 'numbers' : part.matches('.code') ? 'code' : 'control').join(' ')"
    )
    steps = [set(step.split()) for step in parts.split("|") if step.strip()]
    assert steps == [{"formula", "numbers", "control", "code"}] * 17
    assert page.evaluate("document.documentElement.scrollWidth") == 390
