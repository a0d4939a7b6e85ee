"""Whole journeys through the app, in headless Chromium."""

import io
import shutil

import docx
import numpy as np
import pandas as pd
import pytest
from browsing import chart, drawn, find
from PIL import Image
from playwright.sync_api import expect
from serving import served
from support import LAB, LAB_NEXT, ROOT, by_svd, factor_data

import eigenlens as el

SURVEY = ROOT / "examples/survey.csv"


def settled(page):
    page.wait_for_selector("body:not([data-busy])")
    return page


def choose(page, button, *paths, wait=True):
    with page.expect_file_chooser() as choosing:
        page.get_by_role("button", name=button).click()
    choosing.value.set_files(paths)
    page.wait_for_selector("#title:not(:empty)")
    return settled(page) if wait else page


def go(page, view):
    page.get_by_role("button", name=view, exact=True).click()
    return settled(page)


def steer(page, label, choice):
    page.locator("#steer").get_by_label(label, exact=True).select_option(label=choice)
    return settled(page)


def taken(page, name):
    with page.expect_download() as download:
        page.locator("#take").get_by_role("button", name=name).click()
    return download.value.suggested_filename, io.BytesIO(download.value.path().read_bytes())


def shows(page, words):
    expect(page.locator("#summary")).to_contain_text(words, timeout=30_000)


def test_a_survey_becomes_a_chapter_without_a_command(open_app):
    page = choose(open_app(), "Choose files", SURVEY)
    shows(page, "240 rows x 9 columns")
    steer(steer(page, "Components", "Kaiser's rule"), "Rotation", "Varimax (uncorrelated)")
    expect(page.locator("#table-standard-rotated")).to_be_visible()
    go(page, "Take away")
    name, content = taken(page, "Word document")
    values = by_svd(pd.read_csv(SURVEY).iloc[:, 1:], scale=True)[0]
    text = " ".join(each.text for each in docx.Document(content).paragraphs).replace("\xa0", " ")
    assert name == "survey-pca.docx"
    assert f"3 components were extracted, accounting for {100 * values[:3].sum() / 9:.1f} %" in text
    assert "varimax loadings" in pd.ExcelFile(taken(page, "Excel workbook")[1], engine="openpyxl").sheet_names
    assert b"figure-scores" in taken(page, "These results as one page")[1].read()
    page.get_by_label("Width").select_option(label="89 mm")
    page.locator("#take").get_by_label("Format").select_option(label="TIFF")
    expect(page.locator("#preview img")).to_be_visible(timeout=30_000)
    assert Image.open(taken(page, "Save the figure")[1]).width == pytest.approx(89 / 25.4 * 600, abs=1)
    expect(page.locator("#repeat")).to_contain_text("eigenlens fit survey.csv --n-components kaiser --rotate varimax")


def test_a_faulty_sheet_is_corrected_by_clicks(open_app, tmp_path):
    table = pd.read_csv(LAB).astype({"Ca": object})
    table.loc[110, "Ca"], table.loc[[5, 9, 20, 33], "Mg"] = "spilt", -999
    (tmp_path / "t.csv").write_text("Our samples\n\n" + table.to_csv(index=False))
    page = choose(open_app(), "Choose files", tmp_path / "t.csv")
    expect(page.locator("#failure")).to_contain_text('row 114, column "Ca": "spilt" is not a number')
    expect(page.locator("#grid tr.skipped")).to_contain_text("Our samples")
    expect(page.locator("#grid tr.header")).to_contain_text("SampleID")
    page.get_by_role("button", name="Go to the first faulty cell").click()
    expect(page.get_by_role("button", name="spilt", exact=True)).to_be_focused()
    page.locator("#failure").get_by_role("button", name="Set missing_values = spilt").click()
    expect(page.locator("#doubts")).to_contain_text("-999 fills 4 cells of Mg")
    expect(page.locator("#results")).to_be_visible()
    go(page, "Dismiss")
    expect(page.locator("#doubts .doubts")).to_have_count(0)
    go(go(page, "Show the dismissed doubts (1)"), "Accept")
    expect(page.locator("#doubts")).to_be_empty()
    go(page, "Table").get_by_label("Role of Temp").select_option("supplementary")
    for name in ("pH", "O2"):
        settled(page).get_by_label(f"Tick {name}", exact=True).check()
    page.get_by_label("Role of the 2 ticked").select_option("out")
    settled(page).get_by_role("button", name="Line 104: data").click()
    go(go(page, "Skip line 104"), "Take away")
    cleaned = table.drop(index=100).replace({"spilt": np.nan, -999: np.nan}).astype({"Ca": float})
    expected = el.fit(cleaned.drop(columns=["Temp", "pH", "O2"])).scores
    np.testing.assert_allclose(
        pd.read_csv(taken(page, "Each row on the components")[1], index_col=0), expected, atol=1e-6
    )


def test_an_unreadable_file_shows_its_first_lines(open_app, tmp_path):
    (tmp_path / "t.csv").write_text('a,b\n1,"2\n' + "3,4\n" * 30)
    page = choose(open_app(), "Choose files", tmp_path / "t.csv")
    expect(page.locator("#failure")).to_contain_text("a quote is never closed")
    expect(page.locator("#grid tbody tr").nth(1)).to_contain_text('1,"2')


def test_a_change_keeps_the_place_and_can_be_undone_and_a_reload_loses_nothing(open_app):
    page = choose(open_app(), "Choose files", LAB)
    figure = chart(page, "scores")
    figure.get_by_label("Up").select_option(index=2)
    figure.get_by_role("button", name="Arrows").click()
    find(page, "S008").get_by_role("button", name="Add to").click()
    find(page, "S042")
    go(page, "Leave these rows out")
    shows(page, "119 rows")
    page.locator("#figure-scree").scroll_into_view_if_needed()
    top = page.locator("#figure-scree").bounding_box()["y"]
    chart(page, "scree").locator(".bars .point").nth(1).click(force=True)
    shows(page, "2 components keep")

    def check():
        assert settled(page).locator("#figure-scree").bounding_box()["y"] == pytest.approx(top, abs=60)
        expect(page.locator("#row-card h2")).to_have_text("S042")
        expect(figure.get_by_role("button", name="Arrows")).to_have_attribute("aria-pressed", "true")
        assert figure.get_by_label("Up").input_value().startswith("PC3")

    check()
    page.reload()
    shows(page, "2 components keep")
    check()
    expected = el.fit(LAB, 3, drop_rows="S008").scores["PC1"]
    points = drawn(
        chart(page, "scores"), "data.filter(({name, meta}) => name && !meta).slice(0, 3).flatMap(({x}) => x)"
    )
    np.testing.assert_allclose(sorted(points), sorted(expected), atol=0.2)
    page.keyboard.press("Control+z")
    shows(page, "3 components keep")
    go(page, "Undo")
    shows(page, "120 rows")
    go(page, "Redo")
    shows(page, "119 rows")


def test_a_late_answer_never_replaces_a_newer_one(open_app):
    page, held = choose(open_app(), "Choose files", LAB), []
    page.route("**/ask", lambda route: held.append((route, route.fetch())), times=1)
    page.get_by_title("Keep 5 ").click()
    while not held:
        page.wait_for_timeout(20)
    page.get_by_title("Keep 2 ").click()
    shows(page, "2 components keep")
    held[0][0].fulfill(response=held[0][1])
    page.wait_for_timeout(300)
    shows(settled(page), "2 components keep")


def test_a_long_fit_shows_that_it_runs_and_can_be_cancelled(open_app, tmp_path):
    np.save(tmp_path / "slow.npy", factor_data(300, 600, 40))
    page = go(choose(open_app(), "Choose files", tmp_path / "slow.npy", wait=False), "Take away")
    page.get_by_label("Rank the rows").check()
    page.locator("#steer-rotation").select_option(label="Oblimin (correlated)")
    expect(page.locator("#busy progress")).to_be_visible()
    go(page, "Cancel")
    expect(page.locator("#failure")).to_contain_text("cancelled")
    for _ in range(2):
        page.locator("#undo").click()
    expect(settled(page).locator("#failure")).to_be_hidden()
    expect(page.locator("#preview img")).to_be_visible()


def test_every_kind_of_control_sets_its_option(open_app, tmp_path):
    pd.DataFrame({"SampleID": pd.read_csv(LAB)["SampleID"], "arm": ["u", "v"] * 60}).to_csv(
        tmp_path / "s.csv", index=False
    )
    page = choose(choose(open_app(), "Choose files", LAB), "Add a sample sheet", tmp_path / "s.csv")
    shows(page, "grouped by arm (2)")
    page.locator("#more").evaluate(
        "more => [more, ...more.querySelectorAll('details')].map((each) => each.open = true)"
    )
    page.locator("#option-whiten").check()
    page.locator("#option-missing").select_option(label="drop")
    for name, text in {"exclude": 'Ca, "Mg"', "where": "Site=Farm,Spring; Dilution=1", "variance": "0.5"}.items():
        page.locator(f"#option-{name}").fill(text)
        page.keyboard.press("Enter")
    expected = "annotations='s.csv', whiten=True, missing='drop', exclude=['Ca', 'Mg'],"
    expected += " where=['Site=Farm,Spring', 'Dilution=1'], variance=0.5"
    expect(go(page, "Take away").locator("#repeat")).to_contain_text(expected)
    expect(page.get_by_label("Missing values", exact=True)).to_have_value("Leave their rows out")
    expect(go(page, "Remove whiten").locator("#option-whiten")).not_to_be_checked()


def test_pasted_cells_dropped_files_and_a_folder_of_images(open_app, tmp_path):
    page = open_app(permissions=["clipboard-read", "clipboard-write"])
    cells = pd.DataFrame(factor_data(12, 3), columns=["µg", "b", "c"]).to_csv(sep="\t", index=False)
    page.evaluate("text => navigator.clipboard.writeText(text)", cells)
    page.get_by_label("Or paste cells").press("Control+v")
    shows(page, "12 rows x 3 columns, standardised. Analysed: µg")
    assert taken(go(page, "Take away"), "The data")[1].read().decode("utf-8-sig") == cells

    for name, seed in (("a.csv", 1), ("b.csv", 2)):
        pd.DataFrame(factor_data(15, 3, seed=seed), columns=list("xyz")).to_csv(tmp_path / name, index=False)
    for number, pixels in enumerate(np.random.default_rng(0).integers(0, 255, (10, 6, 5), np.uint8)):
        (tmp_path / "faces" / "uv"[number % 2]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / "faces" / "uv"[number % 2] / f"{number}.png")
    screen = page.context.new_cdp_session(page)
    for names, words in ((["a.csv", "b.csv"], "30 rows x 3"), (["faces"], "10 images")):
        dragged = {"items": [], "files": [str(tmp_path / name) for name in names], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            screen.send("Input.dispatchDragEvent", {"type": kind, "x": 700, "y": 90, "data": dragged})
        shows(page, words)
    shows(page, "grouped by folder (2)")
    shows(choose(go(go(go(page, "Undo"), "Undo"), "Open…"), "Choose a folder", tmp_path / "faces"), "10 images")


def test_the_examples_and_the_tutorial(open_app):
    page = open_app()
    for name, words in (("Wines", "178 rows x 13"), ("Yield curve", "level"), ("Digits", "1,797 images")):
        page.get_by_role("button", name=name).click()
        shows(page, words)
        expect(settled(page).locator("#methods")).to_be_visible()
        expect(go(page, "Table").locator("#grid tbody tr")).to_have_count(100)
        go(page, "Open…")
    with page.expect_popup() as lesson:
        page.get_by_role("link", name="Tutorial").click()
    lesson.value.wait_for_selector("body[data-ready] .lesson")


def test_a_saved_model_scores_and_screens_a_new_file(open_app, lab, tmp_path):
    _, model = taken(go(choose(open_app(), "Choose files", LAB), "Take away"), "To score and screen")
    (tmp_path / "m.pca").write_bytes(model.read())
    page = choose(open_app(), "Choose files", tmp_path / "m.pca")
    expect(page.locator("#model")).to_contain_text("120 rows x 11 columns")
    choose(page, "Choose files", LAB_NEXT)
    expect(page.locator("#table-outliers")).to_contain_text("S128")
    chart(page, "control")
    scores = pd.read_csv(taken(go(page, "Take away"), "Each row on the components")[1], index_col=0)
    np.testing.assert_allclose(scores, lab.transform(LAB_NEXT), atol=1e-9)


def test_twenty_thousand_columns(open_app, tmp_path):
    pd.DataFrame(factor_data(12, 20_000)).round(2).add_prefix("gene").to_csv(tmp_path / "t.csv", index=False)
    page = go(choose(open_app(), "Choose files", tmp_path / "t.csv"), "Table")
    assert page.locator("#grid *").count() < 2000
    page.get_by_label("Find columns").fill("gene1")
    page.get_by_role("button", name="Tick all 11,111").click()
    page.get_by_label("Role of the 11,111 ticked").select_option("out")
    expect(settled(page).get_by_label("Role of gene10", exact=True)).to_have_value("out")
    shows(go(page, "Results"), "12 rows x 8,889 columns")


def test_a_matrix_has_results_without_rows(open_app, tmp_path):
    pd.read_csv(SURVEY).iloc[:, 1:].corr().to_csv(tmp_path / "c.csv")
    page = choose(open_app(), "Choose files", tmp_path / "c.csv")
    shows(page, "A correlation matrix of 9 columns")
    chart(page, "correlation")
    expect(go(page, "Take away").locator("#preview img")).to_be_visible(timeout=30_000)


def test_names_and_cells_stay_text(open_app, tmp_path):
    tag = "<img src=x onerror=console.log(1)>"
    table = pd.DataFrame(factor_data(20, 3), [f"{tag}{at}" for at in range(20)], [tag, "b", "c"])
    table.assign(kind=[tag, "</script>"] * 10).to_csv(path := tmp_path / "<b onclick=x>.csv")
    page = choose(open_app(), "Choose files", path)
    shows(page, tag)
    expect(go(page, "Table").locator("#grid")).to_contain_text(tag)
    expect(page.locator("#title")).to_have_text(path.name)
    go(page, "Take away")
    assert page.locator("img[src=x], b[onclick]").count() == 0


def test_two_tabs_do_not_disturb_each_other(open_app):
    one, other = choose(open_app(), "Choose files", LAB), choose(open_app(), "Choose files", SURVEY)
    one.get_by_title("Keep 5 ").click()
    other.get_by_title("Keep 2 ").click()
    shows(one, "5 components keep")
    shows(one, "120 rows")
    shows(other, "2 components keep")
    shows(other, "240 rows")


def test_by_keyboard_alone(open_app):
    page = open_app()

    def press(words, key="Enter"):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate(
                "[document.activeElement].map((at) => at.labels?.[0]?.innerText ?? at.innerText)[0]"
            ).startswith(words):
                return page.keyboard.press(key)
        pytest.fail(f"{words} cannot be reached")

    press("Wines")
    shows(page, "178 rows")
    for _ in range(2):
        page.locator("nav").evaluate("nav => { nav.tabIndex = -1; nav.focus(); }")
        press("Scaling", "ArrowDown")
    shows(settled(page), "centred but not scaled")
    expect(page.get_by_label("Scaling", exact=True)).to_be_focused()


@pytest.mark.parametrize(("locale", "words"), [("zh-CN", "标准化方差"), ("zh-TW", "標準化變異數")])
@pytest.mark.parametrize("size", [(768, 1024), (1024, 600)])
def test_in_chinese_in_the_dark_on_a_tablet(open_app, locale, words, size):
    page = open_app(*size, locale=locale, color_scheme="dark", has_touch=True)
    page.locator("[data-example=wine]").tap()
    shows(page, words)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 17, 17)"
    if size[0] < 960:
        page.locator("#drawer").tap()
    expect(page.locator("#steer-scaling")).to_be_in_viewport()
    for view in ("table", "take", "results"):
        page.locator(f".tabs [data-goes={view}]").tap()
        assert settled(page).evaluate("document.documentElement.scrollWidth") <= size[0]
    expect(page.locator("#quit")).to_be_in_viewport(ratio=0.99)


def test_a_file_of_the_command_line_opens_at_once_and_the_page_can_quit(open_app, tmp_path):
    with served(tmp_path / "temporary", LAB) as own:
        page = open_app(at=own)
        shows(page, "120 rows")
        page.on("dialog", lambda dialog: dialog.accept())
        settled(page).get_by_role("button", name="Quit").click()
        expect(page.locator("#ended")).to_be_visible()
        assert own.process.wait(30) == 0
    assert LAB.exists()


def test_in_firefox(server, needs, tmp_path):
    from marionette_driver import By, Wait
    from marionette_driver.marionette import Marionette

    needs(shutil.which("firefox-esr"), "Firefox is not installed")
    offline = {"network.dns.disabled": True}
    firefox = Marionette(bin=shutil.which("firefox-esr"), headless=True, port=0, prefs=offline, gecko_log=str(tmp_path))

    def found(selector, count):
        Wait(firefox, 60).until(lambda _: len(firefox.find_elements(By.CSS_SELECTOR, selector)) == count)

    try:
        firefox.start_session()
        firefox.set_window_rect(width=1366, height=800)
        firefox.navigate(server.address)
        found("body[data-ready]", 1)
        firefox.find_element(By.ID, "choose-files").click()
        firefox.execute_script("document.getElementById('chooser').hidden = false")
        firefox.find_element(By.ID, "chooser").send_keys(str(LAB))
        found("#map .scatterlayer .point", 120)
        firefox.find_element(By.CSS_SELECTOR, ".bars button:nth-child(2)").click()
        found(".bars .kept", 2)
        firefox.find_element(By.CSS_SELECTOR, "[data-goes=table]").click()
        found("#grid tbody tr", 100)
    finally:
        firefox.cleanup()


def test_rows_stay_left_out_when_their_labels_change_and_can_be_put_back(open_app):
    page = choose(open_app(), "Choose files", LAB)
    find(page, "S008")
    page.locator("#row-card").get_by_role("button", name="Add to").click()
    go(go(page, "Leave these rows out"), "Table")
    expect(page.locator("#grid tr.left")).to_contain_text("S008")
    page.get_by_label("Role of SampleID").select_option("out")
    expect(page.locator("#in-effect")).to_contain_text("drop_rows = 9")
    expect(settled(page).locator("#grid tr.left")).to_contain_text("S008")
    page.get_by_role("button", name="Line 9: left out").click()
    go(go(page, "Put line 9 back"), "Results")
    shows(page, "120 rows")


def test_another_sheet_is_chosen_from_a_menu_and_keeps_only_the_roles_that_suit_it(open_app, tmp_path):
    table = pd.read_csv(LAB)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        table.to_excel(book, sheet_name="May", index=False)
        table.drop(columns="Ca").head(50).to_excel(book, sheet_name="June", index=False)
    page = go(choose(open_app(), "Choose files", tmp_path / "t.xlsx"), "Table")
    for name in ("Ca", "Mg"):
        settled(page).get_by_label(f"Role of {name}").select_option("out")
        expect(page.locator("#in-effect")).to_contain_text(name)
    settled(page).locator("#worksheet").select_option("June")
    expect(page.locator("#in-effect")).to_contain_text("exclude = Mg")
    shows(go(page, "Results"), "50 rows")


def test_a_new_group_joins_those_of_the_sample_sheet(open_app, tmp_path):
    table = pd.read_csv(LAB)
    pd.DataFrame({"id": table["SampleID"], "arm": ["a", "b"] * 60}).to_csv(tmp_path / "arms.csv", index=False)
    page = choose(choose(open_app(), "Choose files", LAB), "Add a sample sheet", tmp_path / "arms.csv")
    shows(page, "arm (2)")
    go(page, "Table").get_by_label("Role of Dilution").select_option("group")
    expect(page.locator("#in-effect")).to_contain_text("groups = Site, Dilution, arm")


def test_a_list_may_be_typed_with_a_chinese_comma(open_app, tmp_path):
    table = pd.read_csv(SURVEY).astype(object)
    table.iloc[3, 2], table.iloc[8, 4] = "(跳过)", -3
    table.to_csv(tmp_path / "t.csv", index=False)
    page = choose(open_app(), "Choose files", tmp_path / "t.csv")
    page.locator("#more > summary").click()
    page.locator("#more > details:has(#option-missing_values) > summary").click()
    page.locator("#option-missing_values").fill("(跳过)，-3")
    page.keyboard.press("Enter")
    expect(go(page, "Take away").locator("#repeat")).to_contain_text("missing_values=['(跳过)', '-3']")
