"""The fitted rows' scores, with any ranks and clusters beside them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

from eigenlens._analysis.further import Further
from eigenlens._export.row_writers import frames_for, write_frames, write_result
from eigenlens._model.model import rows_of, state_of
from eigenlens._model.row_results import score_rows


def export_scores(asked: Further, path: Path, inputs: Iterable[Path]) -> None:
    scores = score_rows(rows_of(asked.model), state_of(asked.model).scoring)
    if asked.by_row:
        write_frames(with_further_columns(asked, frames_for(scores, path)), path, inputs)
    else:
        write_result(scores, path, inputs)


def with_further_columns(asked: Further, frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    start, columns = 0, asked.by_row
    for frame in frames:
        yield frame.assign(**{name: cells[start : start + len(frame)] for name, cells in columns.items()})
        start += len(frame)
