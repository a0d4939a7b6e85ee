"""The report by keyboard, by touch, in the dark, on paper, without scripts and in Firefox."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from browsing import centre, chart, drawn, find, scroll_through, until
from playwright.sync_api import expect
from support import LAB, factor_data

import eigenlens as el

# The lowest contrast of any visible text with what lies behind it, by WCAG's formula.
LEAST_CONTRAST = """() => {
  const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const linear = (value) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const behind = (node) => {
    const colour = parts(getComputedStyle(node).backgroundColor);
    return colour[3] === 0 ? behind(node.parentElement) : colour;
  };
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  const texts = [...document.querySelectorAll("body :not(script, .swatch, .bartext-inside, #js-plotly-tester *)")];
  return Math.min(...texts.filter((node) => hasText(node) && node.checkVisibility()).map((node) => {
    const style = getComputedStyle(node);
    const [text, paper] = [light(parts(node instanceof SVGElement ? style.fill : style.color)), light(behind(node))];
    return Math.max(text / paper, paper / text);
  }));
}"""


def days(figure):
    first, last = pd.to_datetime(drawn(figure, "layout.xaxis.range"), format="ISO8601")
    return first, (last - first).days


def test_the_keyboard_zooms_and_names_rows(open_page, treasury):
    page = open_page(treasury, timezone_id="Asia/Tokyo")
    page.keyboard.press("Tab")
    page.keyboard.type("2022-03")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#row-card h2")).to_have_text("2022-03-02")
    figure = chart(page, "scores-over-time")
    figure.get_by_role("button", name="as CSV").focus()
    page.keyboard.press("Tab")
    start, whole = days(figure)
    page.keyboard.press("+")
    middle, zoomed = days(figure)
    assert zoomed == pytest.approx(whole / 1.6, abs=1)
    page.keyboard.press("ArrowRight")
    assert days(figure)[0] > middle > start
    page.keyboard.press("n")
    expect(page.locator("#row-card h2")).to_have_text("2022-03-03")
    assert days(figure)[1] == zoomed
    page.keyboard.press("0")
    assert days(figure)[1] >= whole
    page.keyboard.press("Escape")
    expect(page.locator("#side")).to_be_hidden()


def test_the_keyboard_goes_to_a_card_and_comes_back(open_page, lab):
    page = open_page(lab)
    link, card = page.locator("#table-outliers").get_by_role("button", name="S008"), page.locator("#row-card")
    link.press("Enter")
    expect(card).to_be_focused()
    page.keyboard.press("Tab")
    expect(card.get_by_label("Close")).to_be_focused()
    page.keyboard.press("Enter")
    expect(link).to_be_focused()
    plot = chart(page, "scores").locator(".plot")
    for key in ("n", "Enter"):
        plot.press(key)
    expect(card).to_be_focused()
    page.keyboard.press("Escape")
    expect(plot).to_be_focused()
    expect(find(page, "S042")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_label("Find a row")).to_be_focused()


def test_select_follows_the_selection_and_escape_in_the_search_leaves_it(open_page, lab):
    page = open_page(lab)
    menu, search = page.get_by_label("Select", exact=True), page.get_by_label("Find a row")
    menu.select_option("Site: Farm")
    search.fill("S0")
    search.press("Escape")
    expect(search).to_have_value("")
    expect(page.locator(".results")).to_be_hidden()
    expect(page.locator("#selection")).to_be_visible()
    find(page, "S042").locator("#selecting").click()
    expect(menu).to_have_value("chosen by hand")
    page.get_by_label("Clear selection").click()
    expect(menu).to_have_value("none")


def test_the_lowest_values_can_be_seen_in_the_dark(open_page, lab):
    figure = chart(open_page(lab, color_scheme="dark"), "scores")
    figure.get_by_label("Colour").select_option("Ca")
    fills = figure.locator(".scatterlayer .point").evaluate_all(
        "points => points.map(({style}) => (style.fill === 'none' ? style.stroke :"
        " style.fill).match(/\\d+/g).map(Number))"
    )
    seen = (0.85 * np.array(fills)[:, :3] + 0.15 * 0x1A) / 255
    light = ((seen + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    assert (light.min() + 0.05) / (0.0103 + 0.05) >= 3


def test_a_printed_table_has_its_header_on_every_page(open_page, needs, tmp_path):
    needs(shutil.which("pdftotext"), "Poppler is not installed")
    names = [f"assay{number}" for number in range(150)]
    page = open_page(el.fit(pd.DataFrame(factor_data(200, 150), columns=names), 2))
    page.add_style_tag(content="header, section > :not(#table-loadings) { display: none !important }")
    page.pdf(path=tmp_path / "report.pdf")
    text = subprocess.run(
        ["pdftotext", tmp_path / "report.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    pages = [each for each in text.split("\f") if "assay" in each]
    assert len(pages) > 2
    assert all("Column" in each and "PC2" in each for each in pages)


def test_on_a_phone(open_page, treasury):
    page = open_page(treasury, 390, 760, has_touch=True, is_mobile=True)
    scroll_through(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    heights = page.locator(".plot text").evaluate_all(
        "texts => texts.map((text) => text.getScreenCTM().inverse()).map(({a, b}) => 12 / Math.hypot(a, b))"
    )
    assert min(heights) > 11.5

    figure, fingers = chart(page, "scores-over-time"), page.context.new_cdp_session(page)
    (x, y), whole = centre(figure.locator(".nsewdrag").first), days(figure)[1]
    for kind, apart in (("touchStart", 30), ("touchMove", 50), ("touchMove", 90), ("touchEnd", None)):
        points = [] if apart is None else [{"x": x - apart, "y": y, "id": 0}, {"x": x + apart, "y": y, "id": 1}]
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    until(figure, "layout.xaxis.range[0] > '2022-04'")
    assert days(figure)[1] == pytest.approx(whole / 3, rel=0.1)

    before = page.evaluate("scrollY")
    for kind, lower in (("touchStart", 0), ("touchMove", 40), ("touchMove", 120), ("touchEnd", None)):
        points = [] if lower is None else [{"x": x, "y": y - lower}]
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    page.wait_for_function(f"scrollY > {before}")  # one finger on a chart still scrolls the page


def test_a_tap_picks_a_row(open_page, treasury):
    page = open_page(treasury, 390, 760, has_touch=True, is_mobile=True)
    highest = int(np.argmax(treasury.scores["PC2"]))
    page.touchscreen.tap(*centre(chart(page, "scores").locator(".scatterlayer .point").nth(highest)))
    expect(page.locator("#row-card h2")).to_have_text("2022-02-10")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible(open_page, lab, scheme):
    page = open_page(lab, color_scheme=scheme)
    scroll_through(page)
    assert page.evaluate(LEAST_CONTRAST) >= 4.5
    assert (
        drawn(chart(page, "scree"), "layout.template.layout.paper_bgcolor")
        == {"light": "#ffffff", "dark": "#1a1a1a"}[scheme]
    )


def test_printing_draws_every_chart_on_white(open_page, lab, needs, tmp_path):
    needs(shutil.which("pdftotext"), "Poppler is not installed")
    page = open_page(lab, color_scheme="dark")
    page.evaluate(
        "addEventListener('beforeprint', () => (window.printed = [...document.querySelectorAll('.plot')].map((plot)"
        " => plot.layout?.template.layout.paper_bgcolor)))"
    )
    page.pdf(path=tmp_path / "report.pdf")
    assert set(page.evaluate("window.printed")) == {"#ffffff"}
    text = subprocess.run(
        ["pdftotext", tmp_path / "report.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    assert all(words in text for words in ("T²: along the components", "Λ: diagonal", "target of 90 %", "Adjusted p"))


def test_text_and_tables_read_without_scripts(open_page, lab):
    page = open_page(lab, java_script_enabled=False)
    text = page.locator("body").inner_text()
    assert all(
        words in text for words in ("3 components keep 94.6 %", "S008", "Ca 126, expected", "rotated by varimax")
    )


def test_the_report_is_small_and_needs_no_matplotlib(tmp_path):
    script = f"import sys, eigenlens as el; el.report(el.fit({str(LAB)!r}), 'r.html'); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    assert not {"matplotlib", "plotly"} & set(modules.split())
    assert (tmp_path / "r.html").stat().st_size < 3e6


def test_in_firefox(lab, needs, tmp_path):
    from marionette_driver import By, Keys, Wait
    from marionette_driver.marionette import Marionette

    needs(shutil.which("firefox-esr"), "Firefox is not installed")
    offline = {"network.dns.disabled": True}
    firefox = Marionette(bin=shutil.which("firefox-esr"), headless=True, port=0, prefs=offline, gecko_log=str(tmp_path))
    try:
        firefox.start_session()
        firefox.navigate(el.report(lab, tmp_path / "report.html").as_uri())
        points = "#figure-scores .scatterlayer .point"
        Wait(firefox, 30).until(lambda _: len(firefox.find_elements(By.CSS_SELECTOR, points)) == 120)
        firefox.find_element(By.CSS_SELECTOR, "nav input").send_keys("S042", Keys.ENTER)
        assert firefox.find_element(By.CSS_SELECTOR, "#row-card h2").text == "S042"
    finally:
        firefox.cleanup()
