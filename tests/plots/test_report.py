"""The report, in headless Chromium."""

import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from support import factor_data

import eigenlens as el
from eigenlens._cli.demos import demo_model, simulated_curve

SCRIPT = "</script><script>window.ran = 1</script>"


@pytest.fixture(scope="module")
def browser(needs):
    needs(shutil.which("chromium"), "Chromium is not installed")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a model's report. Afterwards, checks that it logged nothing and asked for nothing."""
    page, problems = browser.new_page(viewport={"width": 1100, "height": 800}), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on(
        "request",
        lambda request: (
            request.url.startswith("data:") or request.is_navigation_request() or problems.append(request.url)
        ),
    )

    def opened(model):
        path = el.report(model, tmp_path / "report.html")
        assert path.stat().st_size < 8e6
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert not problems


def changes_picture(panel, action):
    def picture():
        return panel.locator("canvas").evaluate("canvas => canvas.toDataURL()")

    before = picture()
    action()
    return picture() != before


def test_controls_work_and_text_stays_text(open_report):
    frame = pd.DataFrame(factor_data(40, 4), [f"{SCRIPT}{row}" for row in range(40)], ["<script>", SCRIPT, "c", "d"])
    page = open_report(el.fit(frame.assign(site=["<img src=x>", "b"] * 20), 2))
    assert "<script>" in page.locator("header").inner_text()
    assert page.evaluate("[window.ran, document.scripts.length]") == [None, 2]

    scores = page.locator("#panel-scores")
    assert changes_picture(scores, lambda: scores.get_by_label("Up").select_option("2"))
    assert changes_picture(scores, scores.get_by_role("button", name="<img src=x>").click)
    scores.locator("canvas").scroll_into_view_if_needed()
    box = scores.locator("canvas").bounding_box()
    tips = set()
    for x, y in np.ndindex(8, 6):
        page.mouse.move(box["x"] + box["width"] * (0.38 + 0.04 * x), box["y"] + box["height"] * (0.3 + 0.06 * y))
        tips.add(scores.locator(".tip").text_content())
    assert any(tip.startswith("</script>") for tip in tips)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 100)
    page.mouse.up()
    assert changes_picture(scores, scores.get_by_role("button", name="Reset zoom").click)

    recovery = page.locator("#panel-recovery")
    assert changes_picture(recovery, lambda: recovery.locator("input").fill("4"))
    assert "4 components recover 100.0 %" in recovery.inner_text()

    scenes = page.locator("#panel-scenes")
    assert scenes.locator(".tab").count() == 7
    for tab in scenes.locator(".tab").all():
        tab.click()
        assert changes_picture(scenes, lambda: scenes.locator("input").fill("60"))
    scenes.get_by_role("button", name="Play").click()
    page.wait_for_function("() => document.querySelector('#panel-scenes input').value > 62")

    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 17, 17)"


def test_dated_data(open_report):
    page = open_report(el.fit(simulated_curve(200).iloc[:, ::2], 3, changes="diff"))
    assert page.locator("#through-time img").count() == 3
    assert page.locator("header").bounding_box()["height"] < 800
    assert page.locator("figure").count() == page.locator("figcaption").count()


def test_images(open_report):
    page = open_report(demo_model("digits")[0])
    page.locator("#panel-gallery input").fill("0")
    text = page.locator("#reconstruction").inner_text()
    assert "1 component recovers" in text
    assert "held-out" in text
    assert f"are {1797 * 21 + 21 * 64 + 64:,}" in text


@pytest.mark.parametrize(
    "values", [factor_data(9, 1), factor_data(2, 3), factor_data(12, 3)], ids=["one column", "two rows", "all kept"]
)
def test_undefined_parts_are_left_out(open_report, values):
    assert "Left out, as undefined" in open_report(el.fit(values, "all")).locator("#methods").inner_text()
