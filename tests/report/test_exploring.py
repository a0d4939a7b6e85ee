"""What a reader can do with the report, in headless Chromium."""

import io
import re
import shlex
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
from browsing import centre, chart, drawn, find, saved, saved_table, scroll_through, until
from PIL import Image
from playwright.sync_api import expect
from scipy.spatial import ConvexHull
from support import LAB, by_svd, factor_data

import eigenlens as el
from eigenlens._cli.demos import demo_model
from eigenlens._views.score_plot.scores import scores

PICKED = "data.find(({meta}) => meta === 'picked')"


def test_the_first_screen_has_the_results(open_page, lab):
    page = open_page(lab)
    for part in (".headline", ".components", ".summary .notes", "#figure-scores .plot"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=0.99)
    order = page.locator("section").evaluate_all("sections => sections.map(({id}) => id)")
    assert order.index("outliers") < order.index("the-data")
    chart(page, "scores")
    assert page.locator("#figure-correlation .main-svg").count() == 0  # it is far below


def test_a_row_that_is_found_shows_everywhere(open_page, lab):
    page, table = open_page(lab), el.impute(lab)
    card = find(page, "s042")
    expect(card.locator("h2")).to_have_text("S042")
    values = saved_table(card, index_col=0)
    np.testing.assert_allclose(values["Value"], table.loc["S042"], rtol=1e-5)
    np.testing.assert_allclose(
        values["From mean, in SD"], ((table - table.mean()) / table.std()).loc["S042"], atol=1e-4
    )
    np.testing.assert_allclose(values["Rebuilt"], lab.reconstruct().loc["S042"], rtol=1e-3)
    nearest = ((lab.scores - lab.scores.loc["S042"]) ** 2).sum(axis=1).nsmallest(6).index[1:]
    assert card.locator(".neighbours button").all_inner_texts() == list(nearest)
    expected = {"scores": lab.scores.loc["S042"][:2], "outlier-map": el.outliers(lab).loc["S042", ["t2", "q"]]}
    for name, place in expected.items():
        until(figure := chart(page, name), PICKED)
        np.testing.assert_allclose(drawn(figure, f"[{PICKED}.x[0], {PICKED}.y[0]]"), place.astype(float), atol=2e-3)

    page.locator("#table-outliers").get_by_role("button", name="S008").click()
    expect(card).to_contain_text(el.outliers(lab).loc["S008", "reason"])
    gaps = pd.read_csv(LAB, index_col=0).isna().stack()
    row, column = gaps[gaps].index[0]
    expect(find(page, row)).to_contain_text(f"{column} (estimated)")


@pytest.mark.parametrize("name", ["scores", "outlier-map", "rebuilt", "pairs"])
def test_a_row_can_be_picked_on_any_chart(open_page, name):
    values = factor_data(30, 4)
    values[11] = [9, -9, 9, 9]
    page = open_page(el.fit(values, 2))
    until(figure := chart(page, name), "data.length")
    points = figure.locator(".scatterlayer .point")
    order = drawn(figure, "data.flatMap(({customdata}) => customdata ?? [])")
    page.mouse.click(*centre(points.nth(order.index(11))), delay=50)
    expect(page.locator("#row-card h2")).to_have_text("11")


def test_the_map_takes_any_components_and_colours(open_page):
    table = pd.DataFrame(factor_data(60, 5), columns=list("abcde")).assign(site=list("xyz") * 20, batch=list("pq") * 30)
    model = el.fit(table, 3)
    figure = chart(open_page(model), "scores")
    figure.get_by_label("Colour").select_option("batch")
    figure.get_by_label("Up").select_option(index=2)
    assert drawn(figure, "data.map(({name}) => name)") == ["p", "q"]
    np.testing.assert_allclose(drawn(figure, "data[1].y"), model.scores["PC3"][1::2], atol=1e-3)
    figure.locator(".legend").get_by_role("button", name="q").click()
    assert drawn(figure, "data[1].y") == []
    figure.get_by_label("Colour").select_option("d")
    np.testing.assert_allclose(drawn(figure, "data[0].marker.color"), table["d"], atol=1e-4)

    figure.get_by_role("button", name="Arrows").click()
    factor = float(re.search(r"loadings × ([\d.]+)\.", figure.inner_text())[1])
    arrows = saved_table(figure, index_col=0).query("kind == 'arrow'").sort_index().iloc[:, :2]
    np.testing.assert_allclose(arrows, factor * model.loadings[["PC1", "PC3"]], atol=1e-4)
    figure.get_by_label("Depth").select_option(index=2)
    until(figure, "data[0].type === 'scatter3d'")
    np.testing.assert_allclose(drawn(figure, "data[0].z"), model.scores["PC2"], atol=1e-3)


def test_a_selection_is_described_and_its_command_runs(open_page, cli, tmp_path, monkeypatch):
    labels = ["it's", "a,b", "-1", "$HOME", *(f"r{row}" for row in range(46))]
    table = pd.DataFrame(factor_data(50, 4, factors=1), pd.Index(labels, name="id"), list("abcd"))
    table.iloc[:4, 2] += 40
    monkeypatch.chdir(tmp_path)
    table.to_csv("my data.csv")
    assert not cli("fit", "my data.csv", "--no-scale", "--save=m.pca", "--report", "r.html").code
    page = open_page(tmp_path / "r.html", permissions=["clipboard-read", "clipboard-write"])
    figure = chart(page, "scores")
    figure.get_by_role("button", name="Lasso").click()
    box = figure.locator(".nsewdrag").bounding_box()
    corners = [
        (box["x"] + box["width"] * x, box["y"] + box["height"] * y)
        for x, y in ((0.6, 0.02), (0.99, 0.02), (0.99, 0.98), (0.6, 0.98))
    ]
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner, steps=4)
    page.mouse.up()
    selection = page.locator("#selection")
    expect(selection).to_contain_text("Selected rows: 4")
    first = saved_table(selection).iloc[0]
    assert first["Column"] == "c"
    assert first["Difference, in SD"] == pytest.approx(
        (table["c"][:4].mean() - table["c"][4:].mean()) / table["c"].std(), 1e-3
    )
    selection.get_by_role("button", name="Copy").click()
    expect(selection).to_contain_text("Copied")
    command = shlex.split(page.evaluate("navigator.clipboard.readText()"))
    assert "46 rows x 4 columns, centred but not scaled" in cli(*command[1:]).out
    assert "--save=m.pca" not in command
    assert (tmp_path / "r-refit.html").exists()


def test_from_python_the_command_is_python(open_page):
    page = open_page(el.fit(LAB, 2, drop_rows="S001", exclude=["pH"]))
    page.get_by_label("Select", exact=True).select_option("Site: Farm")
    again = eval(page.locator(".command").inner_text(), {"el": el})
    farms = pd.read_csv(LAB).query("Site == 'Farm' or SampleID == 'S001'")
    assert (again.n_rows, again.n_components, len(again.columns)) == (120 - len(farms), 2, 10)


def test_tables_sort_and_everything_saves(open_page, lab):
    page = open_page(lab)
    loadings = page.locator("#table-loadings")
    loadings.locator("summary").click()
    for _ in range(2):
        loadings.get_by_role("button", name="PC2").click()
    table = saved_table(loadings, index_col=0)
    assert table.index.tolist() == lab.loadings["PC2"].sort_values(ascending=False).index.tolist()
    np.testing.assert_allclose(table, lab.loadings.loc[table.index], rtol=1e-12)
    assert (
        page.locator("table").count()
        == page.locator(".grid").get_by_role("button", name="as CSV", include_hidden=True).count()
    )

    figure = chart(page, "scores")
    figure.get_by_role("button", name="Arrows").click()
    words = "".join(ET.fromstring(saved(figure, "SVG")).itertext())
    assert all(word in words for word in ("The rows", "Quarry", "Conductivity", "PC1 (38.9 %)"))
    assert Image.open(io.BytesIO(saved(chart(page, "scree"), "PNG"))).width == 2700
    for figure in page.locator("figure:has(.plot)").all():
        assert saved(figure, "CSV").count(b"\n") > 1


def test_a_series_zooms_to_march_and_gives_its_own_fit(open_page, treasury):
    page = open_page(treasury)
    figure = chart(page, "rebuilt")
    figure.get_by_label("Column", exact=True).select_option("DGS10")
    limits = drawn(figure, "layout.yaxis.range")
    box = figure.locator(".nsewdrag").first.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.15, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.25, box["y"] + 62, steps=4)
    page.mouse.up()
    until(figure, "layout.xaxis.range[0] > '2022-02' && layout.xaxis.range[1] < '2022-04-15'")
    march = drawn(figure, "layout.xaxis.range")
    figure.get_by_label("Components").fill("1")
    expect(figure.locator(".status")).to_contain_text("93.0 % of the variance of DGS10")
    assert drawn(figure, "[layout.xaxis.range, layout.yaxis.range]") == [march, limits]
    assert any("Mar" in tick for tick in figure.locator(".xtick").all_text_contents())
    np.testing.assert_allclose(drawn(figure, "data[1].y"), treasury.reconstruct(n_components=1)["DGS10"], atol=1e-5)
    assert page.locator("#table-outliers tbody tr").count() == el.outliers(treasury)["outlier"].sum() == 18


@pytest.mark.parametrize("scale", [True, False])
def test_a_curve_always_shows_its_moves(open_page, shared, scale):
    model = el.fit(shared / "treasury/fred_2022.csv", changes="diff", scale=scale)
    moves = drawn(chart(open_page(model), "moves"), "data[0].y")
    np.testing.assert_allclose(moves, 100 * model.loadings["PC1"] * model.scale)  # in bp


def test_thirty_groups_are_all_there(open_page):
    page = open_page(el.fit(factor_data(90, 4), 2, groups=[f"site {number}" for number in range(30)] * 3))
    assert page.locator("#table-groups-1 tbody tr").count() == page.locator(".legend button").count() == 30


def test_images_show_in_the_card_and_under_the_pointer(open_page):
    images = np.random.default_rng(0).random((40, 16, 16))
    page = open_page(el.fit(images, 3))
    card = find(page, "7")
    pixels = "canvas => [...canvas.getContext('2d').getImageData(0, 0, 16, 16).data].filter((_, at) => at % 4 === 0)"
    card.get_by_label("Components").fill("20")
    rows = images.reshape(40, -1)
    kept = by_svd(rows)[1][:, :20]
    rebuilt = rows.mean(axis=0) + (rows[7] - rows.mean(axis=0)) @ kept @ kept.T
    original, shown = (canvas.evaluate(pixels) for canvas in card.locator(".pair canvas").all())
    np.testing.assert_allclose(original, 255 * rows[7], atol=1)
    np.testing.assert_allclose(shown, 255 * rebuilt.clip(0, 1), atol=6)
    page.mouse.move(*centre(chart(page, "scores").locator(".scatterlayer .point").first))
    expect(page.locator("#picture-tip canvas")).to_be_visible()


def test_the_report_of_images_states_the_storage(open_page):
    text = open_page(demo_model("digits")[0]).locator("#reconstruction").inner_text()
    assert "held-out" in text
    assert f"are {1797 * 21 + 21 * 64 + 64:,}" in text


def test_a_large_table_says_that_it_is_sampled(open_page):
    model = el.fit(factor_data(60_000, 6), 3)
    page, found = open_page(model), el.outliers(model)
    for name in ("scores", "outlier-map", "rebuilt", "pairs"):
        expect(page.locator(f"#figure-{name} figcaption")).to_contain_text("of the 60,000 rows")
    expect(page.locator("#table-outliers")).to_contain_text(f"100 farthest of the {found['outlier'].sum():,} outliers")
    excess = np.maximum(found["t2"] / found["t2_limit"], found["q"] / found["q_limit"])
    assert saved_table(page.locator("#table-outliers"))["Row"].tolist() == excess.nlargest(100).index.tolist()
    page.get_by_label("Find a row").fill("no such row")
    expect(page.locator(".results")).to_contain_text("only those can be found")


HOSTILE = [
    "</script><script>window.ran=1</script>",
    "<b>bold</b>&amp;",
    "<a href='http://x'>link</a>",
    "=1+1",
    "%{x} @ink",
]


def test_text_stays_text(open_page):
    table = pd.DataFrame(factor_data(40, 5), [f"{text} {row}" for row, text in enumerate(HOSTILE * 8)], HOSTILE)
    page = open_page(el.fit(table.assign(**{"<i>g</i>": HOSTILE[1:] * 10}), 2))
    figure = chart(page, "scores")
    figure.get_by_role("button", name="Arrows").click()
    page.mouse.move(*centre(figure.locator(".scatterlayer .point").nth(1)))
    expect(figure.locator(".hovertext")).to_contain_text(re.compile("|".join(map(re.escape, HOSTILE))))
    picture = ET.fromstring(saved(figure, "SVG"))
    assert all(text in "".join(picture.itertext()) for text in HOSTILE[1:])
    assert not [node for node in picture.iter() if node.tag.endswith(("}a", "}script"))]
    assert saved_table(chart(page, "loadings")).iloc[:, 0].tolist()[1:] == [*HOSTILE[1:3], "'=1+1", HOSTILE[4]]
    figure.get_by_label("Colour").select_option(HOSTILE[1])
    expect(figure.locator(".cbtitle")).to_have_text(HOSTILE[1])
    expect(find(page, "<b>bold</b>&amp; 1").locator("h2")).to_have_text("<b>bold</b>&amp; 1")
    scroll_through(page)
    assert page.locator("svg a, main b, main i, #side b").count() == 0
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize(
    "values", [factor_data(9, 1), factor_data(2, 3), factor_data(12, 3)], ids=["one column", "two rows", "all kept"]
)
def test_undefined_parts_are_left_out(open_page, values):
    page = open_page(el.fit(values, "all"))
    scroll_through(page)
    assert "undefined" in page.locator("main").inner_text()


def test_hollow_points_can_be_seen_among_many(open_page):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(9000, 2)) @ rng.normal(size=(2, 5)) + 0.1 * rng.normal(size=(9000, 5))
    values[np.arange(9000), np.arange(9000) % 5] = np.nan
    plot = open_page(el.fit(values, 2)).locator("#overview .plot").first
    plot.locator(".main-svg").first.wait_for()
    assert plot.evaluate("({data}) => data[0].type") == "scattergl"
    pixels = np.asarray(Image.open(io.BytesIO(plot.screenshot())).convert("RGB"), int)
    assert (pixels[..., 2] - pixels[..., 0] > 80).mean() > 0.02  # blue


@pytest.mark.parametrize("dependent", [False, True])
def test_the_map_outlines_its_groups_as_the_figure_does(open_page, dependent):
    rng, subjects = np.random.default_rng(0), np.repeat(np.arange(20), 3)
    options = {"subject": subjects, "weights": rng.uniform(0.5, 2, 60)} if dependent else {"independent": True}
    model = el.fit(factor_data(60, 5), 2, groups=np.where(subjects < 8, "a", "b"), **options)
    page = open_page(model)
    figure = chart(page, "scores")
    for name, kind, level, words in (
        ("ellipse of the data", "data", 80, "holds 80 %"),
        ("ellipse of the mean", "mean", 99, "99 % confidence region"),
        ("hull", "hull", 75, "central 75 %"),
    ):
        figure.get_by_label("Outline").select_option(label=name)
        figure.get_by_label("Level").fill(str(level))
        expect(figure).to_contain_text(words)
        line = np.transpose(drawn(figure, "data.filter(({mode}) => mode === 'lines').map(({x, y}) => [x, y])")[1])
        expected = scores(model, ellipses=kind, level=level / 100).outlines.lines[1]
        assert ConvexHull(line).volume == pytest.approx(ConvexHull(expected).volume, rel=1e-3)
        np.testing.assert_allclose([line.min(0), line.max(0)], [expected.min(0), expected.max(0)], atol=0.01)
