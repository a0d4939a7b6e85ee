import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import by_svd, factor_data

import eigenlens as el
from eigenlens._views.scenes import geometry as scenes
from eigenlens._views.scenes.staging import SCENES, make_scene

seeds, moments = st.integers(0, 99), st.floats(0, 1)


def pair(seed):
    points = factor_data(30, 2, seed=seed)
    return scenes.Pair(points - points.mean(axis=0))


def numbers(frame):
    return {str(name): value for name, value in frame.readout}


@given(seeds, moments)
def test_the_sweep_trades_variance_for_squared_error(seed, progress):
    readout, (values, _) = numbers(scenes.sweep(pair(seed), progress)), by_svd(pair(seed).points)
    assert readout["variance"] + readout["squared error (mean)"] == pytest.approx(values.sum())
    assert readout["squared error (mean)"] >= values[1] - 1e-12
    assert numbers(scenes.sweep(pair(seed), 1))["variance"] == pytest.approx(values[0])


@given(seeds)
def test_where_each_scene_ends(seed):
    two, (values, vectors) = pair(seed), by_svd(pair(seed).points)
    covariance = np.cov(two.points.T)
    for progress in (0.49, 1):
        np.testing.assert_allclose(scenes.basis(two, progress).points, two.points, atol=1e-12)
    np.testing.assert_allclose(
        np.abs(scenes.projection(two, 1).points), np.abs(two.points @ vectors) * [1, 0], atol=1e-9
    )
    assert numbers(scenes.covariance(two, 1))["covariance"] == pytest.approx(covariance[0, 1])
    assert numbers(scenes.decorrelation(two, 0))["covariance"] == pytest.approx(covariance[0, 1])
    assert list(numbers(scenes.decorrelation(two, 1)).values()) == pytest.approx([0, *values])
    for progress in (0.39, 1):
        np.testing.assert_allclose(scenes.stretch_matrix(two, progress)[0], covariance / values.mean(), atol=1e-12)


@given(seeds, moments)
def test_the_stretch_never_reflects(seed, progress):
    assert np.linalg.det(scenes.stretch_matrix(pair(seed), progress)[0]) > 0


def test_the_default_pair_and_its_scaling():
    common, noise = np.random.default_rng(0).standard_normal((2, 100))
    model = el.fit(pd.DataFrame({"a": common, "far": 1000 * common + noise, "b": common + noise, "c": noise[::-1]}))
    assert "of a and b alone, centred and not scaled" in str(make_scene(model, "sweep").remark)
    assert "standardised" in str(make_scene(model, "sweep", ["a", "far"]).remark)


def test_groups_appear_one_at_a_time(lab):
    scene = make_scene(lab, "groups")
    assert [(str(scene.frame(at).caption), (scene.frame(at).tones >= 0).sum()) for at in (0, 0.3, 1)] == [
        ("Farm", 40),
        ("Quarry", 40),
        ("All groups together.", 120),
    ]


@pytest.mark.parametrize("scene", SCENES)
def test_gif(lab, scene, tmp_path):
    with Image.open(el.animate(lab, scene, tmp_path / "a.gif", frames=4)) as animation:
        assert animation.n_frames > 1


def test_mp4(lab, tmp_path, needs, monkeypatch):
    needs(shutil.which("ffmpeg"), "ffmpeg is not installed")
    assert el.animate(lab, "sweep", tmp_path / "a.mp4", frames=4).read_bytes()[4:8] == b"ftyp"
    monkeypatch.setenv("PATH", "")
    with pytest.raises(el.DataError, match="needs ffmpeg"):
        el.animate(lab, "sweep", tmp_path / "b.mp4")
