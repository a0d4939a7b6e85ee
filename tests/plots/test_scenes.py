import re
import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence
from support import LAB, by_svd, factor_data

import eigenlens as el
from eigenlens._cli.demos import demo_model
from eigenlens._views.scenes import basis_and_projection, stretch, sweep_and_covariance
from eigenlens._views.scenes.build import SCENES, make_scene, possible_scenes
from eigenlens._views.scenes.shapes import tick_step
from eigenlens._views.scenes.two_columns import Pair

seeds, moments = st.integers(0, 99), st.floats(0, 1)


def pair(seed):
    points = factor_data(30, 2, seed=seed)
    return Pair(points - points.mean(axis=0))


def numbers(frame):
    """Each readout's numbers, as they are shown."""
    return {
        str(name): list(map(float, re.findall(r"-?[\d.]+", text.replace("−", "-")))) for name, text in frame.readout
    }


def shown(expected):
    return pytest.approx(np.atleast_1d(expected), abs=0.00501)


def ends(script):
    return [step.frame(1.0) for step in script.steps]


@given(seeds)
def test_a_point_has_coordinates_in_both_bases_of_unit_arrows(seed):
    last = ends(basis_and_projection.basis(pair(seed)))[-1]
    (point,), arrows = last.dots[1].places, np.array([tag.place for tag in last.tags if tag.arrow])
    np.testing.assert_allclose(np.abs(arrows), np.abs(by_svd(pair(seed).points)[1].T), atol=1e-9)
    assert numbers(last) == {"along the columns": shown(point), "along PC1 and PC2": shown(arrows @ point)}
    np.testing.assert_allclose(last.lines[-1].segments[0, 1], point)


@given(seeds)
def test_the_projection_ends_on_a_number_line_and_lands_the_unit_vectors(seed):
    two, (_, _, flat, landed) = pair(seed), ends(basis_and_projection.projection(pair(seed)))
    direction = by_svd(two.points)[1][:, 0]
    direction *= np.sign(direction[0])
    np.testing.assert_allclose(flat.dots[0].places, np.outer(two.points @ direction, [1, 0]), atol=1e-9)
    assert [float(tag.label.replace("−", "-")) for tag in flat.tags] == pytest.approx(
        [tag.place[0] for tag in flat.tags]
    )
    assert np.ravel(list(numbers(landed).values())) == shown(direction)


@given(seeds, moments)
def test_the_sweep_trades_variance_for_squared_error(seed, progress):
    script, (values, _) = sweep_and_covariance.sweep(pair(seed)), by_svd(pair(seed).points)
    frame = script.steps[2].frame(progress)
    points, feet = (dots.places for dots in frame.dots)
    assert numbers(frame)["squared errors ÷ (n − 1)"] == shown(((points - feet) ** 2).sum() / 29)
    assert numbers(frame)["their sum"] == shown(values.sum())
    start, worst, _, best = (numbers(end)["variance along the line"] for end in ends(script))
    assert (start, worst, best) == (shown(values.mean()), shown(values[1]), shown(values[0]))
    assert [str(tag.label) for end in ends(script) for tag in end.tags] == ["PC2", "PC1"]


@given(seeds)
def test_the_covariance_passes_zero_and_the_data_turns_flat(seed):
    two = pair(seed)
    covariance = np.cov(two.points.T)[0, 1]
    assert numbers(ends(sweep_and_covariance.covariance(two))[-1])["covariance: the sum ÷ 29"] == shown(covariance)
    first, beyond, back, flat = ends(sweep_and_covariance.decorrelation(two))
    assert numbers(first)["covariance"] == shown(covariance)
    assert numbers(beyond)["covariance"] == shown(-np.sign(covariance) * np.ptp(by_svd(two.points)[0]) / 2)
    assert back.readout[0][1] == "0.00"
    np.testing.assert_allclose(flat.dots[0].places, two.points)
    np.testing.assert_allclose(np.cov(flat.dots[1].places.T), np.diag(by_svd(two.points)[0]), atol=1e-9)


@given(seeds)
def test_the_stretch_is_the_covariance_matrix_at_its_true_size(seed):
    two, frames = pair(seed), ends(stretch.stretch(pair(seed)))
    for frame in (frames[1], frames[-1]):
        np.testing.assert_allclose(frame.dots[1].places, two.points @ np.cov(two.points.T), atol=1e-9)
        assert np.abs(frame.dots[1].places).max() <= two.reach * frame.zoom
        product = np.linalg.multi_dot([np.eye(2), *(matrix.cells for matrix in frame.matrices)])
        np.testing.assert_allclose(product, np.cov(two.points.T), atol=1e-9)


def test_the_default_pair_is_moderately_correlated(treasury):
    x, y = re.search(r"PCA of (\w+) and (\w+)", str(make_scene(treasury, "sweep").remark)).groups()
    assert treasury.prepared()[[x, y]].corr().iloc[0, 1] == pytest.approx(0.7, abs=0.03)
    common, noise = np.random.default_rng(0).standard_normal((2, 100))
    model = el.fit(pd.DataFrame({"a": common, "far": 1000 * (common - noise), "b": common + noise}))
    assert "of a and b alone, centred and not scaled" in str(make_scene(model, "sweep").remark)
    assert "standardised" in str(make_scene(model, "sweep", ["a", "far"]).remark)


@pytest.mark.parametrize("unit", [1e-7, 1, 1e5])
def test_numbers_are_steady_in_any_unit(unit):
    for scene in possible_scenes(el.fit(unit * factor_data(60, 3), 2, scale=False)).values():
        assert 1.4 <= scene.reach < 14
        frames = [frame for step in scene.script.steps for frame in step.frames(5)]
        texts = [text for frame in frames for name, text in frame.readout if "angle" not in str(name)]
        assert all(re.fullmatch(r"−?\d+\.\d\d", number) for text in texts for number in text.strip("()").split(", "))
        assert not any("−0.00" in text for text in texts)


def test_the_grid_lies_on_the_ticks():
    two = pair(0)
    steps = two.grid(np.eye(2)).segments / tick_step(two.reach)
    np.testing.assert_allclose(steps, steps.round())


def test_groups_appear_one_at_a_time_with_names_or_pictures(lab):
    script = make_scene(lab, "groups").script
    assert [label for label, _ in script.legend] == ["Farm", "Quarry", "Spring"]
    quarry = ends(script)[1]
    rows = lab.scores[pd.read_csv(LAB)["Site"].to_numpy() == "Quarry"]
    np.testing.assert_allclose(quarry.dots[1].places, rows.iloc[:, :2], atol=1e-9)
    assert quarry.tags and {tag.label for tag in quarry.tags} <= set(rows.index)
    assert all(end.thumbnails for end in ends(make_scene(demo_model("digits")[0], "groups").script)[:-1])


@pytest.mark.parametrize("scene", SCENES)
def test_a_gif_holds_each_caption_long_enough(lab, scene, tmp_path):
    with Image.open(el.animate(lab, scene, tmp_path / "a.gif", frames=6)) as animation:
        holds = [frame.info["duration"] / 1000 for frame in ImageSequence.Iterator(animation)]
    words = [len(str(step.caption).split()) for step in make_scene(lab, scene).script.steps]
    assert all(60 * count / hold < 240 for count, hold in zip(words, [hold for hold in holds if hold > 1], strict=True))


def test_mp4(lab, tmp_path, needs, monkeypatch):
    needs(shutil.which("ffmpeg"), "ffmpeg is not installed")
    assert el.animate(lab, "sweep", tmp_path / "a.mp4", frames=2).read_bytes()[4:8] == b"ftyp"
    monkeypatch.setenv("PATH", "")
    with pytest.raises(el.DataError, match="needs ffmpeg"):
        el.animate(lab, "sweep", tmp_path / "b.mp4")


@given(seeds)
def test_pc2_is_seen_when_it_is_spoken_of(seed):
    shown = pair(seed)
    (step,) = (step for step in stretch.stretch(shown).steps if "PC2" in str(step.caption))
    frame = step.frame(1.0)
    (arrow,) = (tag for tag in frame.tags if tag.arrow and str(tag.label) == "PC2")
    assert 0.3 < np.linalg.norm(arrow.place) / (shown.reach * frame.zoom) < 1


def test_no_two_steps_of_the_sweep_stop_on_one_line():
    angles = [step.frame(1.0).cursor % 180 for step in sweep_and_covariance.sweep(pair(0)).steps]
    assert np.diff(sorted(angles)).min() > 10


def test_the_last_frame_names_every_group(shared):
    scene = make_scene(el.fit(shared / "tables/champions.tsv"), "groups")
    tags = scene.script.steps[-1].frame(1.0).tags
    assert len({tag.label for tag in tags}) == 6
    places = np.array([tag.place for tag in tags]) / scene.reach
    assert (np.abs(places[:, None] - places) < [0.25, 0.15]).all(axis=2).sum() == 6


def test_a_scene_of_an_array_calls_its_columns_columns():
    frame = make_scene(el.fit(factor_data(30, 2)), "projection").script.steps[-1].frame(1.0)
    assert [str(name) for name, _ in frame.readout] == ["column 0 lands on", "column 1 lands on"]


def test_the_groups_scene_shows_the_portraits_that_there_are(lab, tmp_path):
    for label, colour in (("S001", "red"), ("S002", "blue")):
        Image.new("RGB", (9, 9), colour).save(tmp_path / f"{label}.png")
    shown = make_scene(lab, "groups", thumbnails=tmp_path).script.thumbnails
    found = {tuple(picture[0, 0]): place for place, picture in shown}
    np.testing.assert_allclose([found[255, 0, 0], found[0, 0, 255]], lab.scores.iloc[:2, :2])
    with pytest.raises(el.DataError, match="for the groups scene"):
        el.animate(lab, "sweep", thumbnails=tmp_path)
