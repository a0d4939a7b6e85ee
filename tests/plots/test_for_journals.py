"""Outlines of groups, bare figures, small panels, and the formats that journals ask for."""

import inspect
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.path import Path
from PIL import Image
from scipy import stats
from sklearn.datasets import load_iris
from support import LAB, factor_data

import eigenlens as el
from eigenlens._views.score_plot.biplot import biplot
from eigenlens._views.score_plot.scores import scores

IRIS = load_iris(as_frame=True)
FLOWERS = IRIS.data.assign(species=IRIS.target_names[IRIS.target])


def hotelling_p(points, mean):
    gap, n = points.mean(axis=0) - mean, len(points)
    return stats.f.sf(n * gap @ np.linalg.solve(np.cov(points.T), gap) * (n - 2) / (2 * (n - 1)), 2, n - 2)


@pytest.mark.parametrize("view", [scores, biplot])
def test_each_kind_of_outline_is_what_its_caption_says(view):
    model = el.fit(FLOWERS)
    own = model.scores.to_numpy()[50:100]

    def drawn(kind, level=None):
        found = view(model, ellipses=kind, level=level)
        return found.outlines.lines[1], " ".join(map(str, found.caption.remarks))

    line, said = drawn("mean", 0.9)
    np.testing.assert_allclose([hotelling_p(own, point) for point in line], 0.1)
    assert "90 % confidence region" in said
    line, said = drawn("data", 0.68)
    offsets = line - own.mean(axis=0)
    np.testing.assert_allclose((offsets @ np.linalg.inv(np.cov(own.T)) * offsets).sum(axis=1), stats.chi2.ppf(0.68, 2))
    assert "holds 68 %" in said
    for level, count, words in ((None, 50, "convex hull of its group"), (0.5, 25, "central 50 %")):
        line, said = drawn("hull", level)
        inside = Path(line).contains_points(line[:-1].mean(axis=0) + (own - line[:-1].mean(axis=0)) * (1 - 1e-9))
        assert inside.sum() == count
        assert words in said


def test_the_ellipse_of_a_mean_rests_on_the_subjects():
    subjects = np.repeat(np.arange(10), 6)
    model = el.fit(factor_data(10, 4)[subjects] + 0.1 * factor_data(60, 4, seed=1), 2, subject=subjects)
    means = pd.DataFrame(model.scores).groupby(subjects).mean().to_numpy()
    line = scores(model, ellipses="mean").outlines.lines[0]
    np.testing.assert_allclose([hotelling_p(means, point) for point in line], 0.05)


def test_a_group_too_small_for_its_outline_is_named():
    figure = el.plots.biplot(el.fit(factor_data(12, 4), groups=["lone", "lone", *"a" * 10]), ellipses="hull")
    assert "too few independent rows for an outline of lone" in figure.caption


@pytest.mark.parametrize("options", [{"ellipses": "box"}, {"level": 95}, {"ellipses": False, "level": 0.9}])
def test_bad_outlines_are_refused(lab, options):
    for draw in (el.plots.scores, el.plots.biplot):
        with pytest.raises(el.DataError):
            draw(lab, **options)


def test_every_figure_can_be_bare(lab):
    assert all("bare" in inspect.signature(getattr(el.plots, name)).parameters for name in el.plots.__all__)
    for draw in (el.plots.scree, el.plots.pairs, el.plots.loadings):
        bare, usual = draw(lab, bare=True), draw(lab)
        assert (bare.texts, bare.caption) == ([], usual.caption)
        assert usual.caption.startswith(usual.get_suptitle())


def test_three_panels_at_a_journals_width_do_not_collide():
    model, figure = el.fit(FLOWERS), Figure(figsize=(183 / 25.4, 2.6), layout="constrained")
    panels = figure.subplots(1, 3)
    el.plots.scree(model, ax=panels[0])
    el.plots.biplot(model, ellipses="mean", ax=panels[1])
    el.plots.scores(model, color=el.clusters(model), ellipses="hull", ax=panels[2], bare=True)
    FigureCanvasAgg(figure).draw()
    boxes = [panel.get_tightbbox() for panel in panels]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(figure.bbox.padded(1).contains(*corner) for box in boxes for corner in box.corners())
    assert min(panel.bbox.width for panel in panels) > 0.22 * figure.bbox.width
    assert [bool(panel.get_title("left")) for panel in panels] == [True, True, False]
    assert "convex hull" in panels[2].caption
    assert not any("hull" in text.get_text() for text in panels[2].texts)


@pytest.mark.parametrize("index", [None, 0, 1])
def test_row_numbers_are_no_labels(tmp_path, index):
    table = pd.DataFrame(factor_data(20, 4), columns=list("abcd"))
    table.set_axis(table.index + (index or 0)).to_csv(tmp_path / "t.csv", index=index is not None)
    for model in (el.fit(table), el.fit(tmp_path / "t.csv")):
        assert scores(model).named.labels == biplot(model).named.labels == []
        assert len(scores(model, labels="all").named.labels) == 20
    assert len(scores(el.fit(table.set_axis(range(1990, 2010)))).named.labels) == 20


def test_tiff_and_eps(cli, tmp_path, caplog):
    for name in ("f.tiff", "f.eps"):
        ran = cli("plot", "biplot", "--ellipses", LAB, "--width", "89mm", "--dpi", 600, "--bare", "-o", tmp_path / name)
        assert (ran.code, "Each ellipse holds 95 %" in ran.out) == (0, True)
    with Image.open(tmp_path / "f.tiff") as picture:
        assert (picture.mode, picture.info["compression"], picture.info["dpi"]) == ("RGB", "tiff_lzw", (600, 600))
        assert picture.width == pytest.approx(89 / 25.4 * 600, abs=1)
    assert (tmp_path / "f.eps").read_bytes().startswith(b"%!PS-Adobe-3.0 EPSF")
    assert "transparency" not in caplog.text
