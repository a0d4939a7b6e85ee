import io
import json
import re
import zipfile

import msgspec
import numpy as np
import pandas as pd
import pytest
from support import ROOT, factor_data

import eigenlens as el
from eigenlens._model.file import version1, version2
from eigenlens._text.notes import wording_of

VERSION_1 = ROOT / "tests/fixtures/version1.pca"


def fixture_table():
    """What tests/fixtures/version1.pca was fitted on, with k=2, whiten=True and supplementary="extra"."""
    rows = np.arange(30.0)
    table = pd.DataFrame(
        {"a": np.sin(rows), "b": np.sin(rows) + np.cos(3 * rows), "c": rows**2 % 7, "d": np.cos(3 * rows) + rows % 2}
    )
    table.loc[4, "b"] = np.nan
    return table.assign(extra=rows % 5, site=list("xyz") * 10)


def assert_same_model(loaded, model, data, statistics=("t2", "q", "t2_limit", "q_limit")):
    assert loaded.columns == model.columns
    for member in ("variance", "loadings", "correlations", "mean", "scale"):
        np.testing.assert_allclose(getattr(loaded, member), getattr(model, member), atol=1e-9)
    for ask in (
        el.Model.transform,
        el.Model.reconstruct,
        el.impute,
        lambda fit, rows: el.outliers(fit, rows)[list(statistics)],
    ):
        np.testing.assert_allclose(ask(loaded, data), ask(model, data), atol=1e-8)


def test_version_1_keeps_opening():
    loaded, model = el.load(VERSION_1), el.fit(fixture_table(), 2, whiten=True, supplementary="extra")
    # The file keeps the limit for Q that it was saved with, which made no allowance for its gap.
    assert_same_model(loaded, model, fixture_table(), ("t2", "q", "t2_limit"))
    np.testing.assert_allclose(el.describe_groups(loaded).v_test, el.describe_groups(model).v_test, atol=1e-8)
    np.testing.assert_allclose(el.supplementary(loaded), el.supplementary(model), atol=1e-8)
    assert "1 empty cell" in loaded.summary()


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (fixture_table(), {"changes": "diff", "missing": "drop"}),
        (factor_data(30, 300), {"n_components": 4}),
        (factor_data(1500, 210), {"n_components": 4, "scale": False}),
        (factor_data(30, 48).reshape(30, 4, 4, 3), {}),
        (factor_data(30, 6), {"columns": [5, 2, 0], "center": False, "ddof": 0}),
        (pd.DataFrame(factor_data(30, 3), columns=[0.5, "二", 7]), {}),
    ],
)
def test_round_trip(tmp_path, data, options):
    model = el.fit(data, **options)
    model.save(tmp_path / "m.pca")
    loaded = el.load(tmp_path / "m.pca")
    assert_same_model(loaded, model, data)
    assert (loaded.summary(), loaded.to_dict(), loaded.notes) == (model.summary(), model.to_dict(), model.notes)
    loaded.save(tmp_path / "again.pca")
    assert (tmp_path / "again.pca").read_bytes() == (tmp_path / "m.pca").read_bytes()
    with pytest.raises(el.DataError, match="holds no rows"):
        _ = loaded.scores


def rewritten(changes=None, **members):
    packed = io.BytesIO()
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        contents = {name: old.read(name) for name in old.namelist()} | {
            f"{name}.npy": content for name, content in members.items()
        }
        contents["model.json"] = json.dumps(json.loads(contents["model.json"]) | (changes or {}))
        for name, content in contents.items():
            new.writestr(name, content)
    return packed.getvalue()


def array_claiming(shape, descr="<f8"):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": descr, "fortran_order": False, "shape": shape})
    return header.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: VERSION_1.read_bytes()[:900], "truncated"),
        (lambda: b"a,b\n1,2\n", "not an eigenlens model"),
        (lambda: rewritten({"format": "other"}), "not an eigenlens model"),
        (lambda: rewritten({"format_version": 4}), "newer"),
        (lambda: rewritten(mean=bytes(60_000_000)), "claims to unpack"),
        (lambda: rewritten(mean=array_claiming((10**12,))), "size of mean"),
        (lambda: rewritten({"n_columns": 10**12}, mean=array_claiming((10**12,))), "size of mean"),
        (lambda: rewritten(mean=array_claiming((4,), "|O")), "damaged"),
        (lambda: rewritten({"n_components": 99}), "damaged"),
    ],
)
def test_bad_files_are_refused(write, make, message):
    with pytest.raises(el.DataError, match=message):
        el.load(write(make(), "bad.pca"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda document: document["steps"].append({"step": "from a later release"}),
        lambda document: document["steps"][0].update(surprise=1),
        lambda document: document["steps"][0].update(names=["a"]),
        lambda document: document["steps"].pop(0),
        lambda document: document["reading"].update(decimal=5),
        lambda document: document.update(ddof=float("nan")),
    ],
)
def test_a_document_outside_the_schema_is_refused(lab, tmp_path, damage):
    lab.save(tmp_path / "m.pca")
    with zipfile.ZipFile(tmp_path / "m.pca") as old, zipfile.ZipFile(tmp_path / "bad.pca", "w") as new:
        document = json.loads(old.read("model.json"))
        damage(document)
        for name in old.namelist():
            new.writestr(name, json.dumps(document) if name == "model.json" else old.read(name))
    with pytest.raises(el.DataError, match="damaged"):
        el.load(tmp_path / "bad.pca")


def test_the_docs_name_every_field_of_every_version():
    page = (ROOT / "docs/model-file.md").read_text(encoding="utf-8")
    _, schemas = msgspec.json.schema_components([version1.Document, version2.Document])
    fields = {name for schema in schemas.values() for name in schema["properties"]}
    assert len(fields) > 50
    assert [name for name in fields if not re.search(rf"[`.]{name}[`.]", page)] == []


def test_notes_keep_their_templates(lab, tmp_path):
    lab.save(tmp_path / "m.pca")
    loaded = el.load(tmp_path / "m.pca").notes
    assert [str(wording_of(note)) for note in loaded] == [note.message for note in lab.notes]
    assert all("{" in wording_of(note).template for note in loaded)


def test_a_failed_save_leaves_the_old_file(lab, write, monkeypatch):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    path = write(b"old", "m.pca")
    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(el.DataError, match="No space left"):
        lab.save(path)
    assert [(file.name, file.read_bytes()) for file in path.parent.iterdir()] == [("m.pca", b"old")]
