"""The figures that a first lesson on PCA draws."""

import io

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from support import by_svd, factor_data

import eigenlens as el


@pytest.fixture(scope="module")
def champions(shared):
    return el.fit(shared / "tables/champions.tsv", 2)


@pytest.mark.parametrize("scale", [True, False])
def test_the_scree_of_eigenvalues_has_kaisers_line(scale):
    table = factor_data(50, 6) * np.arange(1, 7)
    every, kept, _, line = el.plots.scree(el.fit(table, 2, scale=scale), view="eigenvalues").axes[0].lines
    np.testing.assert_allclose(every.get_ydata(), by_svd(table, scale)[0])
    assert list(kept.get_xdata()) == [1, 2]
    assert line.get_ydata()[0] == pytest.approx(1 if scale else table.var(axis=0, ddof=1).mean())


def test_a_long_scree_labels_only_the_bars_that_stand_out():
    table = np.random.default_rng(0).normal(size=(147, 900)) * np.arange(1, 901) ** -0.6
    labels = el.plots.scree(el.fit(table, 108, scale=False)).axes[0].texts
    values = by_svd(table, False)[0]
    assert [label.get_text() for label in labels] == [f"{share:.1f}" for share in 100 * values[:2] / values.sum()]


def test_series_share_an_axis_only_if_they_share_a_unit(treasury, lab):
    assert len({ax.get_ylim() for ax in el.plots.series(treasury).axes}) == 1
    assert len({ax.get_ylim() for ax in el.plots.series(lab).axes}) == len(lab.columns)


def test_an_equation_has_digits_names_and_true_shapes(champions):
    figure = el.plots.equation(champions, view="scores")
    figure.savefig(io.BytesIO())
    terms = [ax for ax in figure.axes if ax.images]
    assert [ax.images[0].get_array().shape for ax in terms] == [(6, 2), (6, 11), (11, 2)]
    cells = np.array([ax.bbox.size / ax.images[0].get_array().shape[::-1] for ax in terms])
    assert cells.max() < 1.1 * cells.min()
    assert [label.get_text() for label in terms[1].get_xticklabels()] == list(champions.columns)
    assert len(terms[1].texts) == 66
    assert all(text.get_fontsize() >= 7 and text.get_window_extent().width < cells.min() for text in terms[1].texts)


def test_overlapping_classes_get_no_tangle_and_no_faint_colour(champions):
    ax = el.plots.scores(champions).axes[0]
    assert len(el.plots.scores(champions, ellipses=True).axes[0].lines) == len(ax.lines) + 6
    colours = np.array([to_rgb(key.get_color()) for key in ax.get_legend().legend_handles])
    light = ((colours + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    assert (1.05 / (light + 0.05)).min() >= 3


def test_classes_that_lie_apart_keep_their_ellipses():
    corners = 20 * np.array([[x, y] for x in range(3) for y in range(2)]).repeat(20, axis=0)
    model = el.fit(corners + np.random.default_rng(0).normal(size=(120, 2)), 2, groups=np.repeat(list("abcdef"), 20))
    assert len(el.plots.scores(model).axes[0].lines) == len(el.plots.scores(model, ellipses=True).axes[0].lines)


@pytest.mark.parametrize("dpi", [60, 72, 80, 96])
@pytest.mark.parametrize("kind", ["scores", "biplot", "outliers"])
def test_a_caption_stays_inside_at_any_resolution(champions, kind, dpi):
    getattr(el.plots, kind)(champions).savefig(picture := io.BytesIO(), dpi=dpi)
    assert np.asarray(Image.open(picture).convert("L"))[-dpi // 2 :, -2:].min() == 255
