"""The option `multiply`, which acts on the analysed columns once they are chosen."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from eigenlens._core.backend import is_sparse, to_host
from eigenlens._prepare.rows.dataset import Dataset
from eigenlens._table.table import Table


def multiplied(rows: Dataset) -> Dataset:
    factor = rows.source.options.multiply
    if factor is None or factor == 1:
        return rows
    rows = replace(rows.then(partial(_times, factor)), missing=rows.missing)
    return rows.noting("multiplied", "The values were multiplied by {factor:.15g}.", factor=factor)


def _times(factor: float, table: Table) -> Table:
    return replace(
        table, values=(table.values if is_sparse(table.values) else to_host(table.values)).astype(float) * factor
    )
