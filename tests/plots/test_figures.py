import inspect
import io
import itertools
import warnings

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox
from matplotlib.text import Text
from PIL import Image
from support import LAB, by_svd, factor_data

import eigenlens as el
from eigenlens._cli.demos import demo_model
from eigenlens._views.score_plot.outlines import normal_ellipse
from eigenlens.plots._helpers import fonts as _fonts
from eigenlens.plots._helpers.figure import set_width
from eigenlens.plots._helpers.label_placement import SpacedLabels

IMAGE_KINDS = {"eigenimages", "gallery"}
TABLE_KINDS = sorted(set(el.plots.__all__) - IMAGE_KINDS - {"moves", "choice", "history", "rolling"})
AWKWARD = ["$a_$b^{", "_under", "<x>"]


def drawn(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=figure.dpi)
    return [text.get_text() for text in figure.findobj(Text) if text.get_visible()]


def assert_inside(figure):
    drawn(figure)
    box = figure.get_tightbbox()
    assert (box.min > -0.03).all()
    assert (box.max < figure.get_size_inches() + 0.03).all()


@pytest.mark.parametrize("kind", TABLE_KINDS)
def test_labels_appear_as_typed_and_settings_are_left_alone(kind):
    model = el.fit(pd.DataFrame(factor_data(12, 3), columns=AWKWARD).assign(g=AWKWARD * 4), 2)
    before = dict(matplotlib.rcParams)
    figure = getattr(el.plots, kind)(model)
    assert_inside(figure)
    assert kind in ("associations", "scree", "outliers", "monitor", "scores_over_time") or any(
        "$a_$b^{" in text for text in drawn(figure)
    )
    assert dict(matplotlib.rcParams) == before
    assert figure._repr_png_().startswith(b"\x89PNG")
    if "ax" in inspect.signature(getattr(el.plots, kind)).parameters:
        own = Figure()
        assert getattr(el.plots, kind)(model, ax=own.add_subplot()) is own
        assert own.axes[0].has_data()
        drawn(own)


def test_figures_of_results_through_time():
    table = pd.DataFrame(factor_data(90, 3), pd.bdate_range("2024-01-01", periods=90), AWKWARD)
    past, rolled = el.history(el.fit(table), {"<x>": 1}), el.rolling(table, 30, 2)
    history, rolling = el.plots.history(past), el.plots.rolling(rolled)
    assert_inside(history)
    assert_inside(rolling)
    np.testing.assert_allclose(history.axes[0].lines[-1].get_ydata(), table["<x>"])
    np.testing.assert_allclose(rolling.axes[2].collections[0].get_array(), rolled.z_scores.T)
    assert "$a_$b^{" in drawn(rolling)


@pytest.mark.parametrize("kind", ["spread", "correlation", "loadings", "biplot", "parity", "series"])
def test_many_columns_are_selected_and_the_figure_says_so(kind):
    assert "of 2,000 columns" in " ".join(drawn(getattr(el.plots, kind)(el.fit(factor_data(10, 2000), 3)))).replace(
        "\n", " "
    )


def test_many_rows_are_sampled_with_the_extremes_kept():
    values = factor_data(100_000, 2)
    values[77_777] = 500
    figure = el.plots.scores(el.fit(values, scale=False))
    points = figure.axes[0].collections[0]
    assert (len(points.get_offsets()), points.get_rasterized()) == (20_000, True)
    assert np.abs(points.get_offsets()).max() > 600
    assert "100,000 rows" in " ".join(drawn(figure)).replace("\n", " ")


def test_the_numbers_drawn(lab):
    scores = el.plots.scores(lab, (1, 3)).axes[0]
    assert sorted(np.vstack([group.get_offsets() for group in scores.collections[:3]])[:, 1]) == pytest.approx(
        sorted(lab.scores["PC3"])
    )
    assert scores.get_aspect() == 1
    np.testing.assert_allclose([bar.get_height() for bar in el.plots.scree(lab).axes[0].patches], lab.variance["share"])
    np.testing.assert_allclose(
        el.plots.correlation(lab).axes[0].images[0].get_array()[:10, :10],
        lab.prepared().corr().iloc[:10, :10],
        atol=1e-12,
    )
    rates = demo_model("rates")[0]
    curve = el.plots.loadings(rates).axes[0].lines[2]
    np.testing.assert_allclose(curve.get_data(), [[0.25, 0.5, 1, 2, 3, 5, 7, 10, 20, 30], rates.loadings["PC2"]])


def test_an_ellipse_encloses_what_it_says():
    points = factor_data(20_000, 2)
    assert matplotlib.path.Path(normal_ellipse(points)).contains_points(points).mean() == pytest.approx(0.95, abs=0.005)


@pytest.mark.parametrize("kind", ["biplot", "correlation_circle"])
@pytest.mark.parametrize("inches", [6.6, 3.5])
def test_arrow_labels_do_not_collide(lab, kind, inches):
    figure = getattr(el.plots, kind)(lab)
    set_width(figure, inches)
    assert_inside(figure)
    boxes = [text.get_window_extent() for labels in figure.findobj(SpacedLabels) for text in labels.texts]
    assert len(boxes) >= 10
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))


def test_images_and_thumbnails(lab, tmp_path):
    digits = demo_model("digits")[0]
    assert len(el.plots.eigenimages(digits).axes) == 31
    assert_inside(el.plots.gallery(digits, [2, 9]))
    assert len(el.plots.scores(digits).findobj(AnnotationBbox)) > 30
    Image.new("RGB", (9, 9), "red").save(tmp_path / "s008.png")
    assert len(el.plots.scores(lab, thumbnails=tmp_path).findobj(AnnotationBbox)) == 1
    with pytest.raises(el.DataError, match="for images"):
        el.plots.gallery(lab)


def test_chinese_and_japanese_labels(needs, monkeypatch):
    needs(any("cjk" in path.lower() for path in _fonts.installed_fonts()), "no CJK font is installed")
    model = el.fit(pd.DataFrame(factor_data(20, 3), columns=["攻擊距離", "データ", "温度"]))
    with warnings.catch_warnings(action="error"):
        figure = el.plots.loadings(model, ax=Figure().add_subplot())  # a plain Figure warns of every missing glyph
        drawn(figure)
    monkeypatch.setattr(_fonts, "installed_fonts", list)
    _fonts.warn_of_missing_font.cache_clear()
    with pytest.warns(UserWarning, match="fonts-noto-cjk") as raised:
        [drawn(el.plots.spread(model)) for _ in range(2)]
    assert len(raised) == 1


@pytest.mark.parametrize("length", [14, 15, 28])
def test_long_names_under_the_pairs_stand_apart(length):
    names = [f"ENSG{number:0{length - 4}d}" for number in range(8)]
    figure = el.plots.pairs(el.fit(pd.DataFrame(factor_data(30, 8), columns=names)))
    figure.set_dpi(200)  # letters are narrowed to whole pixels at lower resolutions
    assert_inside(figure)
    labels = [label for ax in figure.axes for label in (ax.xaxis.label, ax.yaxis.label) if label.get_text()]
    assert {label.get_text() for label in labels} == set(names)
    four_points = 4 * figure.dpi / 72
    boxes = [label.get_window_extent().padded(four_points) for label in labels]
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))


def test_the_scree_has_one_scale_and_labelled_bars(lab):
    (axes,) = el.plots.scree(lab).axes
    assert [text.get_text() for text in axes.texts[:4]] == [f"{100 * share:.1f}" for share in lab.variance["share"][:4]]
    wide = factor_data(6, 300)
    shares = by_svd(wide)[0][:5] / by_svd(wide)[0].sum()
    np.testing.assert_allclose(
        [bar.get_height() for bar in el.plots.scree(el.fit(wide, 2, scale=False)).axes[0].patches], shares
    )


def test_views_of_parity_loadings_and_associations(lab):
    panels = el.plots.parity(lab, view="panels", columns=["Ca", "pH"]).axes
    measured = pd.read_csv(LAB)["pH"].dropna()
    np.testing.assert_allclose(panels[1].collections[0].get_offsets()[:, 0], measured)
    np.testing.assert_allclose(el.plots.loadings(lab, view="directions").axes[0].images[0].get_array(), lab.directions)
    heatmap = el.plots.associations(lab).axes[0]
    np.testing.assert_allclose(heatmap.images[0].get_array(), el.describe_groups(lab).eta2)
    assert all(text.get_text().endswith("*") for text in heatmap.texts)


def test_pairs_have_equal_axes_only_where_units_are_equal(lab):
    def spans(figure):
        return {round(np.ptp(ends), 9) for ax in figure.axes for ends in (ax.get_xlim(), ax.get_ylim())}

    assert len(spans(el.plots.pairs(demo_model("rates")[0]))) == 1
    assert len(spans(el.plots.pairs(lab, columns="Ca,Mg,pH", view="standardized"))) == 1
    assert len(spans(el.plots.pairs(lab, columns="Ca,Mg,pH"))) == 3


def test_the_outlier_figure_draws_the_numbers_of_its_table(treasury):
    axes, found = el.plots.outliers(treasury).axes[0], el.outliers(treasury)
    points = np.vstack([kind.get_offsets() for kind in axes.collections[:4]])
    np.testing.assert_allclose(np.sort(points, axis=0), np.sort(found[["t2", "q"]], axis=0))
    assert len(axes.collections[0].get_offsets()) == (~found["outlier"]).sum()
    assert len(axes.get_legend().texts) == 5


def test_the_gallery_shows_the_rows_asked_for():
    images = np.random.default_rng(0).random((30, 4, 4))
    model = el.fit(images, 3)
    first, second = el.plots.gallery(model, 2, rows=[17, 3]).axes[:2]
    np.testing.assert_allclose([ax.images[0].get_array()[..., 0] for ax in (first, second)], images[[17, 3]])
    assert len(el.plots.gallery(model, 2, count=13).axes) == 26


@pytest.mark.parametrize(("asked", "shown"), [(None, 30), (4, 4), (36, 36)])
def test_how_many_eigenimages(asked, shown):
    model = el.fit(np.random.default_rng(0).random((60, 7, 7)), 40)
    assert len(el.plots.eigenimages(model, n_components=asked).axes) == 1 + shown
