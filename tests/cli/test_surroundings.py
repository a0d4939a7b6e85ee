"""Outputs, closed streams, and the machine's limits."""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from support import LAB, factor_data, small_batches

import eigenlens as el
from eigenlens import _memory
from eigenlens._core import threads

FRAME = pd.DataFrame(factor_data(900, 3), columns=list("abc")).round(4)


def shell(command, folder, **variables):
    line = command.replace("eigenlens", f'"{sys.executable}" -m eigenlens')
    return subprocess.run(["bash", "-c", line], cwd=folder, capture_output=True, text=True, env=os.environ | variables)


@pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell")
def test_closed_streams_a_full_disk_and_a_notebooks_backend(tmp_path):
    ran = shell(f'eigenlens fit "{LAB}" --save m.pca >&-', tmp_path)
    assert (ran.returncode, ran.stderr) == (0, "Wrote m.pca.\n")
    assert shell("eigenlens fit - <&-", tmp_path).stderr == "Standard input is closed.\n"
    assert shell("eigenlens plot scree m.pca -o f.png", tmp_path, MPLBACKEND="module://absent").returncode == 0
    ran = shell("ulimit -f 1; eigenlens plot scree m.pca -o f.pdf", tmp_path)
    assert (ran.returncode, ran.stderr.startswith("Cannot write f.pdf")) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["f.png", "m.pca"]


def test_a_read_only_file_is_not_replaced(cli, write):
    old = write("old", "scores.csv")
    old.chmod(0o444)
    assert "read-only" in cli("fit", LAB, "--scores", old).err
    assert old.read_text() == "old"


def test_a_sheet_takes_every_row_or_refuses_before_writing(cli, write, tmp_path, monkeypatch):
    path, sheet = write(FRAME.to_csv(index=False)), tmp_path / "s.xlsx"
    monkeypatch.setattr("eigenlens._export.excel_writer.MOST_ROWS", 900)
    assert cli("fit", path, "--scores", sheet).code == 0
    assert len(pd.read_excel(sheet)) == 900
    monkeypatch.setattr("eigenlens._export.excel_writer.MOST_ROWS", 899)
    monkeypatch.setattr("eigenlens._export.excel_results.write_sheets", None)
    assert "at most 899 rows" in cli("fit", path, "--scores", sheet).err


DAYS = pd.date_range("2001-01-01", periods=900)
LABELS = {
    "iso": DAYS.strftime("%Y-%m-%d"),
    "day first": DAYS.strftime("%d/%m/%Y"),
    "numbers": DAYS.strftime("%Y%m%d"),
    "a late time": [*DAYS[:-1].strftime("%Y-%m-%d"), "2004-01-01 12:30"],
}


@pytest.mark.parametrize("kind", LABELS)
def test_streamed_and_loaded_rows_are_written_alike(cli, write, tmp_path, kind):
    path = write(FRAME.assign(date=LABELS[kind]).to_csv(index=False))
    el.fit(path, 1).save(tmp_path / "m.pca")

    def labels():
        assert cli("transform", tmp_path / "m.pca", path, "-o", tmp_path / "o.parquet").code == 0
        lines = cli("transform", tmp_path / "m.pca", path).out.splitlines()
        return [line.split(",")[0] for line in lines], list(pd.read_parquet(tmp_path / "o.parquet")["date"])

    loaded = labels()
    assert loaded[0][1].startswith("2001-01-01")
    with small_batches():
        assert labels() == loaded


def test_labels_that_change_kind_far_down(cli, write, tmp_path):
    labels = [*map(str, range(0, 1200, 3)), *map(str, np.arange(400) + 0.5), *(f"{row}b" for row in range(100))]
    for count, kind in ((800, float), (900, str)):
        path = write(FRAME.assign(t=labels)[:count].to_csv(index=False))
        with small_batches():
            assert cli("fit", path, "--index", "t", "--scores", tmp_path / "o.parquet").code == 0
        assert list(pd.read_parquet(tmp_path / "o.parquet")["t"]) == list(map(kind, labels[:count]))


@pytest.mark.parametrize(
    ("own", "file"),
    [
        ("4:memory:/", "memory/memory.limit_in_bytes"),
        ("4:cpu,memory:/slurm/job/step", "memory/slurm/job/memory.limit_in_bytes"),
        ("0::/", "memory.max"),
        ("0::/user/job", "user/job/memory.max"),
    ],
)
def test_the_default_memory_follows_control_groups(write, tmp_path, monkeypatch, own, file):
    write("max\n", "groups/user/memory.max")
    write("500000000\n", f"groups/{file}")
    monkeypatch.setattr(_memory, "_OWN_GROUPS", write(f"1:cpuset:/other\n{own}\n", "own"))
    monkeypatch.setattr(_memory, "_GROUPS", tmp_path / "groups")
    assert _memory._machine_memory.__wrapped__() == 500_000_000


def test_threads_under_a_blas_that_cannot_be_seen(monkeypatch):
    monkeypatch.setattr(threads, "_blas_pools", lambda: SimpleNamespace(lib_controllers=[]))
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert len(threads.thread_spans(10**6, 10**8)) == 8
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", "3")
    assert len(threads.thread_spans(10**6, 10**8)) == 3
