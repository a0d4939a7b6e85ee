"""What Windows does differently: code pages, pipes, drives and files that are in use. These run on any system."""

import os
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd
import pytest
from support import LAB, factor_data

import eigenlens as el
from eigenlens._sources.files.globs import from_common_folder

COMMAND = [sys.executable, "-m", "eigenlens"]


@pytest.mark.parametrize("code_page", ["cp1252", "gbk"])
def test_piped_output_is_utf8(write, code_page):
    path = write(pd.DataFrame(factor_data(40, 3), columns=["温度", "한글", "c"]).to_csv(index=False))
    settings = {"capture_output": True, "env": os.environ | {"PYTHONIOENCODING": code_page}}
    printed = subprocess.run([*COMMAND, "fit", path, "--choose"], check=True, **settings).stdout.decode()
    assert all(word in printed for word in ("温度", "한글", "χ²"))
    assert "湿度" in subprocess.run([*COMMAND, "fit", path, "--exclude", "湿度"], **settings).stderr.decode()


def test_a_reader_that_leaves_early_draws_no_message(tmp_path):
    np.save(tmp_path / "x.npy", factor_data(50_000, 4))
    el.fit(tmp_path / "x.npy").save(tmp_path / "m.pca")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": tmp_path}
    with subprocess.Popen([*COMMAND, "transform", "m.pca", "x.npy"], **pipes) as process:
        assert b"PC1" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_glob_in_a_folder_with_brackets(write):
    path = write(LAB.read_bytes(), "runs [2024]/a.csv")
    assert el.fit(path.with_name("*.csv")).n_rows == 120


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["C:/lab/a/x.csv", "C:/lab/b/x.csv"], ["a/x.csv", "b/x.csv"]),
        (["C:/lab/x.csv", "C:/lab/old/x.csv"], ["x.csv", "old/x.csv"]),
        (
            ["C:/lab/x.csv", "D:/lab/x.csv", "//nas/lab/x.csv"],
            ["C:/lab/x.csv", "D:/lab/x.csv", "//nas/lab/x.csv"],
        ),
    ],
)
def test_files_of_one_name_are_told_apart_on_any_drives(paths, expected):
    assert [path.as_posix() for path in from_common_folder(list(map(PureWindowsPath, paths)))] == expected


def test_a_file_that_excel_has_open_is_refused_before_the_fit(cli, write, monkeypatch):
    book = write("old", "results.xlsx")
    with monkeypatch.context() as patch:
        if os.name == "nt":
            import _winapi as windows

            share_reading = 1
            handle = windows.CreateFile(str(book), windows.GENERIC_WRITE, share_reading, 0, windows.OPEN_EXISTING, 0, 0)
        else:
            opened = Path.open
            patch.setattr(Path, "open", lambda path, *given: _denied() if path == book else opened(path, *given))
        ran = cli("fit", LAB, "--export", book)
    if os.name == "nt":
        windows.CloseHandle(handle)
    assert (ran.code, ran.out) == (2, "")
    assert "is open in another program, such as Excel" in ran.err
    assert [path.read_text() for path in book.parent.iterdir()] == ["old"]


def _denied():
    raise PermissionError(13, "Permission denied")


def test_a_streamed_array_can_be_replaced_while_its_model_lives_and_a_mapped_one_afterwards(tmp_path):
    np.save(tall := tmp_path / "tall.npy", factor_data(5000, 4))
    np.save(wide := tmp_path / "wide.npy", factor_data(40, 20_000))
    streamed = el.fit(tall, 2, memory="800kB")
    assert el.fit(wide, 2, memory="20MB").scores.shape == (40, 2)
    for path in (tall, wide):
        np.save(tmp_path / "new.npy", np.eye(3))
        (tmp_path / "new.npy").replace(path)
    with pytest.raises(el.DataError, match="changed"):
        _ = streamed.scores
