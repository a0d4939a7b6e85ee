import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from support import codes, note

import eigenlens as el

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 5, 7), dtype=np.uint8)


@pytest.fixture
def folder(tmp_path):
    for number, pixels in enumerate(PIXELS):
        (tmp_path / "in" / "ab"[number // 3]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / "in" / "ab"[number // 3] / f"{number}.png")
    return tmp_path / "in"


def test_a_folder_is_labelled_grouped_and_unscaled(folder):
    (folder / "notes.txt").write_text("hello")
    model = el.fit(folder, "all")
    assert (model.scores.index[3], el.describe_groups(model).sizes.to_dict()) == ("b/3.png", {"a": 3, "b": 3})
    assert not model.to_dict()["scaled"]
    assert "stray_files" in codes(model)
    np.testing.assert_allclose(model.reconstruct(), PIXELS, atol=1e-9)
    np.testing.assert_allclose(model.scores, el.fit(PIXELS, "all").scores, atol=1e-9)


def test_all_kinds_of_file_come_to_one_form(folder):
    Image.fromarray(PIXELS[0].astype(np.uint16) * 257).save(folder / "a/0.png")
    Image.fromarray(PIXELS[1]).convert("P").save(folder / "a/1.png")
    Image.fromarray(PIXELS[2]).convert("LA").save(folder / "a/2.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(PIXELS[3])).save(folder / "b/3.png", exif=exif)
    np.testing.assert_allclose(el.fit(folder).prepared(), PIXELS.reshape(6, -1), atol=1e-4)
    Image.new("RGBA", (7, 5), (255, 0, 0, 0)).save(folder / "b/4.png")
    rebuilt = el.fit(folder, "all").reconstruct()
    np.testing.assert_allclose(rebuilt[4], np.full((5, 7, 3), 255), atol=1e-3)
    np.testing.assert_allclose(rebuilt[0, :, :, 1], PIXELS[0], atol=1e-3)


def test_mixed_sizes_broken_and_vast_files(folder, monkeypatch):
    Image.new("L", (14, 10), 90).save(folder / "a/big.png")
    with pytest.raises(el.DataError, match="resize='7x5'"):
        el.fit(folder)
    model = el.fit(el.read(folder, resize="7x5"))
    assert model.reconstruct(folder / "a/big.png").shape == (1, 5, 7)
    (folder / "a/big.png").write_bytes(b"not a picture")
    with pytest.raises(el.DataError, match=r"big\.png cannot be read"):
        el.fit(folder)
    monkeypatch.setattr("eigenlens._sources.formats.images.MOST_PIXELS", 10)
    with pytest.raises(el.DataError, match="more pixels than the limit"):
        el.fit(folder)


def test_written_images_are_clipped_not_wrapped(folder, cli, tmp_path):
    model = el.fit(folder, 4)
    model.save(tmp_path / "m.pca")
    assert cli("reconstruct", tmp_path / "m.pca", folder, "-o", tmp_path / "out").code == 0
    expected = model.reconstruct()
    assert expected.min() < -1 or expected.max() > 256
    written = [np.asarray(Image.open(path)) for path in sorted((tmp_path / "out").rglob("*.png"))]
    np.testing.assert_array_equal(written, expected.clip(0, 255).round())
    assert cli("reconstruct", tmp_path / "m.pca", folder, "-o", folder).code == 2


@pytest.mark.parametrize("ending", ["tif", "png", "jpg"])
def test_an_image_on_its_side_is_turned_once(tmp_path, ending):
    exif = Image.Exif()
    exif[0x112] = 6
    for number, pixels in enumerate(PIXELS):
        Image.fromarray(pixels).save(
            tmp_path / f"{number}.{ending}", exif=exif, **{"quality": 100} if ending == "jpg" else {}
        )
    np.testing.assert_allclose(el.fit(tmp_path, "all").reconstruct(), np.rot90(PIXELS, -1, (1, 2)), atol=3)


def test_pages_and_bits_that_are_not_read_get_a_note(folder):
    first, *rest = map(Image.fromarray, PIXELS)
    first.save(folder / "pages.tif", save_all=True, append_images=rest)
    assert {"image_pages", "image_depth"} & set(codes(el.fit(folder))) == {"image_pages"}

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    rows = b"".join(b"\0" + row.repeat(3).astype(">u2").tobytes() for row in PIXELS[0])
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 7, 5, 16, 2, 0, 0, 0))
    (folder / "deep.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    )
    assert "deep.png" in note(el.fit(folder), "image_depth")


@pytest.mark.parametrize("deep", [False, True])
def test_images_of_another_shape_are_cropped_or_padded(tmp_path, deep):
    wide = np.random.default_rng(0).integers(0, 256, (3, 4, 8), dtype=np.uint8)
    for number, pixels in enumerate(wide):
        Image.fromarray(pixels.astype(np.uint16) * 257 if deep else pixels).save(tmp_path / f"{number}.png")
    padded = np.pad(wide, [(0, 0), (2, 2), (0, 0)], constant_values=255)
    for resize, expected in (("4x4:crop", wide[:, :, 2:6]), ("8:PAD", padded)):
        model = el.fit(el.read(tmp_path, resize=resize), "all")
        np.testing.assert_allclose(model.reconstruct(), expected, atol=1e-4)
        model.save(saved := tmp_path.with_suffix(".pca"))
        np.testing.assert_allclose(el.load(saved).transform(tmp_path), model.scores, atol=1e-9)
    with pytest.raises(el.DataError, match="64x48:crop or 64x48:pad"):
        el.read(tmp_path, resize="4x4:squash")
