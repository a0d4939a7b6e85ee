"""The options of `scores` and `biplot`, the user's settings, and where labels land."""

import io
import itertools

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import rgb_to_hsv, to_hex, to_rgb
from matplotlib.text import Text
from scipy import stats
from support import LAB, factor_data

import eigenlens as el
from eigenlens._model.model import state_of, with_rows
from eigenlens._views.score_plot.scores import scores
from eigenlens._views.shared.palette import PALETTE
from eigenlens.plots._helpers.figure import set_width
from eigenlens.plots._helpers.label_placement import SpacedLabels

both_maps = pytest.mark.parametrize("draw", [el.plots.scores, el.plots.biplot])
TABLE = pd.DataFrame(factor_data(12, 4), [f"sample {row}" for row in range(12)], list("abcd")).assign(
    site=list("xyz") * 4, batch=list("pq") * 6, depth=np.arange(12.0) ** 2
)


@pytest.fixture(scope="module")
def model():
    return el.fit(TABLE, 2, groups=["site", "batch"], supplementary="depth")


def by_row(figure, model, part):
    """Something about each row's point, in the rows' order."""
    found = {}
    for collection in figure.axes[0].collections:
        for number, place in enumerate(collection.get_offsets() if hasattr(collection, "get_sizes") else ()):
            row = np.abs(model.scores.to_numpy() - place).sum(axis=1).argmin()
            found[row] = part(collection, number)
    return [found[row] for row in sorted(found)]


def colours(figure, model):
    return by_row(figure, model, lambda points, number: to_hex(points.get_facecolors()[number]))


def labels(figure):
    figure.savefig(io.BytesIO(), dpi=figure.dpi)
    (placed,) = figure.findobj(SpacedLabels)
    return {text.get_text(): text for text in placed.texts}


@both_maps
def test_colour_and_shape_each_follow_a_column(draw, model):
    figure = draw(model, color="Batch", shape="site", palette=pd.Series({"q": "blue", "p": "red", "r": "green"}))
    assert colours(figure, model) == ["#ff0000", "#0000ff"] * 6
    shapes = by_row(figure, model, lambda points, _: points.get_paths()[0].vertices.tobytes())
    assert pd.factorize(np.array(shapes, object))[0].tolist() == [0, 1, 2] * 4
    assert [text.get_text() for text in figure.axes[0].get_legend().texts] == ["p", "q", "", "site", *"xyz"]


@both_maps
@pytest.mark.parametrize("column", ["depth", "b"])
def test_a_numeric_column_has_a_continuous_colour(draw, model, column):
    values = TABLE[column].to_numpy()
    expected = matplotlib.colormaps["magma"]((values - values.min()) / np.ptp(values))
    figure = draw(model, color=column, palette="magma")
    assert colours(figure, model) == list(map(to_hex, expected))
    assert figure.axes[0].child_axes[0].get_ylabel() == column


@both_maps
def test_labels_have_their_own_groups_colour(draw, model):
    found = labels(draw(model, palette=["navy", "maroon", "darkgreen"]))
    assert [to_hex(found[row].get_color()) for row in TABLE.index] == ["#000080", "#800000", "#006400"] * 4


def test_which_rows_are_labelled(model, lab):
    assert set(labels(el.plots.scores(model))) == set(TABLE.index)
    assert labels(el.plots.scores(model, labels="none")) == {}
    assert set(labels(el.plots.scores(lab, labels=["s042", "S007"]))) == {"S042", "S007"}
    assert len(labels(el.plots.scores(lab, labels="all"))) == 120
    outermost = ((lab.scores.iloc[:, :2] / lab.scores.iloc[:, :2].std()) ** 2).sum(axis=1).nlargest(8)
    assert set(labels(el.plots.scores(lab))) == set(outermost.index)


def test_a_named_row_is_drawn_even_if_the_sample_missed_it():
    large = el.fit(factor_data(60_000, 3), 2)
    view = scores(large, labels=list(range(5)))
    assert sorted(view.named.labels) == list("01234")
    np.testing.assert_allclose(view.points[view.named.rows], large.scores[list(map(int, view.named.labels))])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"color": "nothing"}, "It has site, batch, depth"),
        ({"color": list(range(12))}, "the name of a column"),
        ({"shape": "a"}, "has many values"),
        ({"labels": ["sample 99"]}, "sample 99"),
        ({"palette": ["red"]}, "too few for 3 groups"),
        ({"palette": {"x": "red"}}, 'no colour for "y" and "z"'),
        ({"palette": "reddish"}, "reddish"),
    ],
)
def test_bad_options_are_explained(model, options, said):
    with pytest.raises(el.DataError, match=said):
        el.plots.scores(model, **options)


def test_the_flags(cli, tmp_path):
    path = tmp_path / "f.svg"
    flags = ["--labels", "S042,S043", "--shape", "Site", "--palette", "Farm=#123456,Quarry=teal,Spring=k"]
    assert not cli("plot", "scores", LAB, "-o", path, *flags).code
    assert all(part in path.read_text() for part in ("S042", "S043", "#123456"))
    assert not cli("plot", "biplot", LAB, "-o", path, "--color", "pH", "--palette", "white,#654321").code
    assert "does not apply" in cli("plot", "scree", LAB, "-o", path, "--color", "pH").err


@both_maps
@pytest.mark.parametrize("inches", [6.6, 3.5])
@pytest.mark.parametrize("rows", [6, 12])
def test_labels_cover_neither_points_nor_each_other(draw, inches, rows):
    few = el.fit(TABLE.iloc[:rows, :4] + np.repeat([[0], [9]], rows // 2, axis=0), 2, scale=False)
    set_width(figure := draw(few), inches)
    boxes = [text.get_window_extent() for text in labels(figure).values()]
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    places, radius = figure.axes[0].transData.transform(few.scores), 2.5 * figure.dpi / 72
    assert sum(box.padded(radius).count_contains(places) for box in boxes) == 0


def test_the_users_fonts_sizes_and_colours_are_honoured(model):
    chosen = {"font.family": "serif", "font.size": 18, "axes.labelsize": 7, "figure.figsize": (9, 5)}
    with matplotlib.rc_context(chosen | {"axes.prop_cycle": matplotlib.cycler(color=["k", "r", "b"])}):
        figure, scree = el.plots.biplot(model), el.plots.scree(model)
    assert colours(figure, model) == ["#000000", "#ff0000", "#0000ff"] * 4
    assert to_hex(scree.axes[0].patches[0].get_facecolor()) == "#000000"
    assert {text.get_fontname() for text in figure.findobj(Text)} == {"DejaVu Serif"}
    assert figure.axes[0].xaxis.label.get_fontsize() == 7
    assert labels(figure)["a"].get_fontsize() == 2 * labels(el.plots.biplot(model))["a"].get_fontsize()
    assert figure.get_size_inches().tolist() == [9, 5]


def test_the_first_colours_differ_plainly():
    """No two of six classes share a hue at a like brightness, as blue and sky blue would."""
    for first, second in itertools.combinations(rgb_to_hsv([to_rgb(colour) for colour in PALETTE[:6]]), 2):
        hues, _, brightness = np.abs(first - second)
        assert 360 * min(hues, 1 - hues) > 20 or brightness > 0.4


def test_thirty_groups_with_long_names_can_all_be_told_apart():
    sites = [f"Thames monitoring station number {number} on the east bank" for number in range(30)] * 3
    figure = el.plots.scores(el.fit(factor_data(90, 3), groups=sites))
    legend = figure.axes[0].get_legend()
    assert len({text.get_text() for text in legend.texts}) == 30
    assert "…2…" in legend.texts[2].get_text()
    assert len({(key.get_color(), key.get_marker()) for key in legend.legend_handles}) == 30


@pytest.mark.parametrize("whiten", [False, True])
def test_new_rows_meet_the_models_own_limit(whiten):
    values = factor_data(400, 5, factors=2)
    fitted, faulty = el.fit(values[:200], 2, whiten=whiten), 10 * values[200:]
    view = scores(with_rows(fitted, state_of(fitted).prepare(faulty)))
    limit = 2 * (200**2 - 1) / (200 * 198) * stats.f.ppf(0.99, 2, 198)
    np.testing.assert_allclose((view.limit**2 / fitted.scores.var(axis=0, ddof=1)).sum(axis=1), limit)
    assert view.outlines.lines == {}


def test_a_group_keeps_its_colour_on_new_rows(lab):
    new = pd.read_csv(LAB).query("Site != 'Farm'")
    colours = scores(with_rows(lab, state_of(lab).prepare(new))).marks.colours
    assert colours.labels == ["Farm", "Quarry", "Spring"]
    assert [colours.labels[number] for number in colours.member] == new["Site"].tolist()
