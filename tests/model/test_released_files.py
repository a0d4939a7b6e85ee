"""Files that earlier releases wrote keep giving the numbers that those releases gave."""

import json

import numpy as np
import pytest
from saved_models import KINDS, answers
from support import ROOT

import eigenlens as el

FILES = sorted((ROOT / "tests/fixtures").glob("version*/*.pca"))
every_file = pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")


def assert_as_frozen(model, path, tolerance, corrected=()):
    frozen, found = json.loads(path.with_suffix(".json").read_text()), answers(model, KINDS[path.stem][1]())
    assert found["columns"] == frozen["columns"]
    assert found["numbers"].keys() == frozen["numbers"].keys()
    for name, numbers in frozen["numbers"].items():
        if name not in corrected:
            np.testing.assert_allclose(found["numbers"][name], numbers, rtol=tolerance, atol=tolerance, err_msg=name)
    return found["notes"], frozen["notes"]


@every_file
def test_a_released_file_opens_whole_and_survives_saving_again(path, tmp_path):
    el.load(path).save(tmp_path / "again.pca")
    for model in (el.load(path), el.load(tmp_path / "again.pca")):
        notes, frozen_notes = assert_as_frozen(model, path, 1e-11)
        assert notes == [{"fix": []} | frozen for frozen in frozen_notes]  # version 1 had no doubts


@every_file
def test_a_fresh_fit_still_gives_the_released_numbers(path):
    # The released limit for Q after gaps was too low. test_limits_after_gaps.py checks the right one.
    corrected = ["limits"] if path.stem in ("gaps", "missing_values") else []
    assert_as_frozen(KINDS[path.stem][0](), path, 1e-7, corrected)


@every_file
def test_the_options_of_a_released_file_repeat_its_fit(path, monkeypatch):
    asked, fit = [], el.fit
    monkeypatch.setattr(
        el, "fit", lambda data, *rest, **given: asked.append((data, given)) or fit(data, *rest, **given)
    )
    KINDS[path.stem][0]()
    (data, given), model = asked[-1], el.load(path)
    # No file holds a value for each row, or a sample sheet.
    not_held = {
        name: given[name] for name in ("annotations", "weights", "groups") if not isinstance(given.get(name, ""), str)
    }
    again = fit(data, **model.options | not_held)
    assert again.columns == model.columns
    np.testing.assert_allclose(again.variance, model.variance, rtol=1e-6, atol=1e-9)


def test_notes_of_version_2_are_still_translated():
    for path in (ROOT / "tests/fixtures/version2_late").glob("*.pca"):
        with el.language("zh"):
            assert [note.message for note in el.load(path).notes if "--" in note.message and "--" in str(note)] == []
