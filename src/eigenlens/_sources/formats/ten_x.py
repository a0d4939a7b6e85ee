"""The counts that 10x Genomics' Cell Ranger writes, which have a row for each gene and a column for each cell."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import numpy as np

from eigenlens._errors import DataError
from eigenlens._memory import memory_limit, require_memory
from eigenlens._sources.formats.anndata import annotated_matrix
from eigenlens._sources.read_options import ReadOptions
from eigenlens._sources.source import InMemory
from eigenlens._text.notes import Note

_GENES = "Gene Expression"


def ten_x_files(matrix: Path) -> tuple[Path, ...]:
    """The features and barcodes beside a matrix.mtx, with which they share any prefix; none unless both are there."""
    if (named := re.fullmatch(r"(.*)matrix\.mtx(\.gz)?", matrix.name)) is None:
        return ()
    found = [
        [
            path
            for stem in stems
            for end in ("tsv.gz", "tsv")
            if (path := matrix.with_name(f"{named[1]}{stem}.{end}")).is_file()
        ]
        for stems in (("features", "genes"), ("barcodes",))
    ]
    return tuple(paths[0] for paths in found) if all(found) else ()


def ten_x_source(
    matrix: Any, features: list[list[str]], barcodes: list[list[str]], options: ReadOptions, origin: str
) -> InMemory:
    """A feature has an id, and may have a name and a kind."""
    import pandas as pd
    from scipy.sparse import csr_array

    if matrix.shape != (len(features), len(barcodes)):
        raise DataError(
            f"{origin} is {matrix.shape[0]:,} x {matrix.shape[1]:,}, but beside it are {len(features):,} features and"
            f" {len(barcodes):,} barcodes.\nKeep the three files of one run together."
        )
    genes = [at for at, feature in enumerate(features) if feature[2:3] == [_GENES]] or list(range(len(features)))
    notes = [Note("ten_x", "{origin} was read as 10x counts, with a row for each cell.", origin=origin)]
    counts = csr_array(matrix.T)
    if others := len(features) - len(genes):
        template = "Left out {count:# feature that is no gene|# features that are no genes}, such as antibodies."
        counts, notes = counts[:, genes], [*notes, Note("ten_x", template, count=others)]
    cells = pd.DataFrame(index=pd.Index([barcode[0] for barcode in barcodes], name="barcode"))
    return annotated_matrix(counts, cells, [features[at][:2][-1] for at in genes], options, origin, tuple(notes))


def ten_x_hdf5(path: Path, options: ReadOptions, origin: str) -> InMemory | None:
    """None for an HDF5 file of another kind."""
    import h5py
    from scipy.sparse import csc_array

    with h5py.File(path, "r") as file:
        if "matrix/barcodes" not in file:
            return None
        stored = file["matrix"]
        require_memory(28 * len(stored["data"]), memory_limit(None), f"Loading {origin}")
        matrix = csc_array(tuple(stored[part][()] for part in ("data", "indices", "indptr")), tuple(stored["shape"]))
        matrix.check_format(full_check=True)
        names = ("features/id", "features/name", "features/feature_type", "barcodes")
        *features, barcodes = (np.strings.decode(stored[name][()].astype(bytes)) for name in names)
    source = ten_x_source(matrix, np.column_stack(features).tolist(), barcodes[:, None].tolist(), options, origin)
    source.paths = (path.absolute(),)
    return source
