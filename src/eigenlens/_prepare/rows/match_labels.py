"""Matching the labels and values that people type, or keep in another file, to those in a table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from eigenlens._prepare.rows.read_dates import dated_labels
from eigenlens._sources.source import Source
from eigenlens._table.column_names import loosely
from eigenlens._table.table import Array, Table
from eigenlens._text.wording import shown_label


def row_labels(table: Table, from_file: bool = False) -> Any:
    """The rows' own labels or, without any, their row numbers in the file or positions in the frame."""
    import pandas as pd

    if table.labels is not None:
        return table.labels
    if isinstance(table.places.lines, np.ndarray):
        return pd.Index(table.places.lines, name="row" if from_file else None)
    return pd.RangeIndex(table.places.lines, table.places.lines + len(table), name="row" if from_file else None)


def as_texts(cells: Iterable[Any], date_format: str | None = None) -> Array:
    """Cells in one spelling: 7.0 is "7", any date is as ISO writes it, and a gap is empty."""
    import pandas as pd

    index = cells if isinstance(cells, pd.Index) else pd.Index(np.asarray(cells, object), tupleize_cols=False)
    codes, distinct = pd.factorize(index.to_flat_index())
    return np.array([*map(_as_text, dated_labels(distinct, date_format)), ""], dtype=object)[codes]


def _as_text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else shown_label(cell)


def loose_keys(texts: Sequence[str] | Array) -> Array:
    """Without case, spaces and underscores, and numbers without their idle zeros."""
    import pyarrow as pa
    import pyarrow.compute as pc

    text = pc.utf8_lower(pc.utf8_normalize(pa.array(list(texts), pa.large_string()), "NFKC"))
    text = pc.replace_substring_regex(text, r"[\s_]+", "")
    text = pc.replace_substring_regex(text, r"^(-?\d+\.\d*[1-9])0+$", r"\1")
    return pc.replace_substring_regex(text, r"^(-?)0*(\d+?)(\.0+)?$", r"\1\2").to_numpy(zero_copy_only=False)


def is_among(texts: Array, wanted: Iterable[str]) -> Array:
    import pandas as pd

    return pd.Index(texts, dtype=object).isin(list(wanted))


def positions_in(keys: Array, texts: Array) -> Array:
    """Where each text is among some distinct keys, or -1. An exact match wins, and a loose one must be the only one."""
    import pandas as pd

    positions = pd.Index(keys, dtype=object).get_indexer(pd.Index(texts, dtype=object))
    missed = np.flatnonzero(positions < 0)
    if len(missed):
        loose = pd.Series(np.arange(len(keys)), pd.Index(loose_keys(keys), dtype=object))
        loose = loose[~loose.index.duplicated(keep=False)]
        positions[missed] = loose.reindex(pd.Index(loose_keys(texts[missed]), dtype=object), fill_value=-1)
    return positions


def keeping_labels(source: Source, names: Iterable[Any]) -> Source:
    """A source that keeps these columns as they were typed. A name may be a comma-separated list."""
    texts = {str(name) for name in names if name is not None} if source.paths else set()
    keys = frozenset(loosely(part) for text in texts for part in (text, *text.split(",")))
    return source.keeping_typed(keys) if keys else source
