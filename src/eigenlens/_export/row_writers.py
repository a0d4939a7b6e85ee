"""Row-by-row results to CSV, Parquet, .npy, workbooks or image files, a batch at a time."""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np
import pandas as pd

from eigenlens._errors import DataError
from eigenlens._export.text_writer import write_text
from eigenlens._model.row_results import RowResult
from eigenlens._output import replacing
from eigenlens._prepare.columns.layout import OnGrid

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".npy", ".xlsx")


def write_result(result: RowResult, path: Path | None, inputs: Iterable[Path]) -> None:
    """To standard output without a path; to a folder for images, and for Parquet from a cluster."""
    if path is not None and path.suffix.lower() == ".nc":
        if result.grid is None or result.grid.field is None or result.dataset.source.field is None:
            raise DataError("NetCDF is for the reconstruction of a field. Write this as .csv, .parquet or .npy.")
        maps = result.collect()
        with replacing(path, inputs) as draft:
            maps.to_netcdf(draft, engine="netcdf4")
    elif path is not None and result.dataset.distributed:
        if path.suffix.lower() not in ("", ".parquet"):
            raise DataError("A cluster writes a folder of Parquet files. Give -o a folder name.")
        with replacing(path, inputs, folder=True) as draft:
            result.collect().rename(columns=str).to_parquet(draft)
    elif path is not None and result.grid and not path.suffix:
        with replacing(path, inputs, folder=True) as draft:
            _write_images(result, draft)
    else:
        write_frames(frames_for(result, path), path, inputs, result.grid, _vector_name(result))


def _vector_name(result: RowResult) -> str | None:
    """That of the one column of vectors that was analysed, if the result is a vector too."""
    names = result.dataset.head.names
    stem = str(names[0]).removesuffix("[0]")
    if result.as_frame or stem == str(names[0]) or any(name != f"{stem}[{at}]" for at, name in enumerate(names)):
        return None
    return stem


def frames_for(result: RowResult, path: Path | None) -> Iterator[pd.DataFrame]:
    """Counting the rows is quick beside writing a million of them to a sheet that cannot hold the rest."""
    if path is not None and path.suffix.lower() == ".xlsx":
        from eigenlens._export.excel_writer import check_sheet_size

        check_sheet_size(result.dataset.n_rows, len(result.columns))
    return result.frames_to_write()


def write_frames(
    frames: Iterable[pd.DataFrame],
    path: Path | None,
    inputs: Iterable[Path],
    grid: OnGrid | None = None,
    vector: str | None = None,
) -> None:
    """`vector` names the one column in which Parquet is to hold all the numbers of a row."""
    if path is None:
        sys.stdout.flush()
        write_text(map(_flat, frames), sys.stdout.buffer, ",", on_terminal=True)
        return
    suffix = path.suffix.lower()
    with replacing(path, inputs) as draft:
        if suffix == ".xlsx":
            from eigenlens._export.excel_writer import write_sheets

            write_sheets(draft, {"rows": frames})
        elif suffix == ".parquet":
            with tempfile.TemporaryDirectory(dir=draft.parent, prefix=".eigenlens-") as scratch:
                _write_parquet(frames, draft, Path(scratch), vector)
        else:
            with draft.open("w+b") as file:
                if suffix == ".npy":
                    _write_array(frames, file, grid)
                else:
                    write_text(map(_flat, frames), file, "\t" if suffix == ".tsv" else ",", on_terminal=False)


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """With the row labels as first columns, and every name distinct text."""
    names = [str(name) for name in frame.columns]
    labels = ["label" if name is None else str(name) for name in frame.index.names]
    labels = [f"{label} (label)" if label in names or labels.count(label) > 1 else label for label in labels]
    flat = frame.set_axis(names, axis=1).rename_axis(labels).reset_index()
    mixed = [label for label in labels if pd.api.types.infer_dtype(flat[label]).startswith("mixed")]
    return flat.astype(dict.fromkeys(mixed, "string")) if mixed else flat


def _write_parquet(frames: Iterable[pd.DataFrame], path: Path, scratch: Path, vector: str | None) -> None:
    import pyarrow.parquet as pq

    tables: Iterator[Any] = (_arrow_table(frame, vector) for frame in frames)
    first = next(tables)
    writer = pq.ParquetWriter(path, first.schema, use_dictionary=False)
    try:
        for table in chain([first], tables):
            # Labels that began as whole numbers may go on as decimals or text.
            if (wider := _wide_enough(writer.schema, table.schema)) != writer.schema:
                writer.close()
                writer = _rewritten(path, wider, scratch)
            writer.write_table(table.cast(writer.schema))
    finally:
        writer.close()


def _arrow_table(frame: pd.DataFrame, vector: str | None) -> Any:
    import pyarrow as pa

    table = pa.Table.from_pandas(_flat(frame if vector is None else frame.iloc[:, :0]), preserve_index=False)
    if vector is None:
        return table
    return table.append_column(vector, pa.FixedSizeListArray.from_arrays(frame.to_numpy().ravel(), frame.shape[1]))


def _rewritten(path: Path, schema: Any, scratch: Path) -> Any:
    """A writer that has taken the rows so far, under another schema."""
    import pyarrow.parquet as pq

    with pq.ParquetFile(path.replace(scratch / "earlier.parquet")) as earlier:
        writer = pq.ParquetWriter(path, schema, use_dictionary=False)
        for batch in earlier.iter_batches():
            writer.write_batch(batch.cast(schema))
    return writer


def _wide_enough(schema: Any, other: Any) -> Any:
    import pyarrow as pa

    def common(own: Any, new: Any) -> Any:
        if own == new or pa.types.is_null(new):
            return own
        if pa.types.is_null(own):
            return new
        numbers = all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in (own, new))
        return pa.float64() if numbers else pa.large_string()

    return pa.schema(zip(schema.names, map(common, schema.types, other.types), strict=True))


def _write_array(frames: Iterable[pd.DataFrame], file: IO[bytes], grid: OnGrid | None) -> None:
    rows = 0
    for number, frame in enumerate(frames):
        kind = "<f4" if (frame.dtypes == np.float32).all() else "<f8"
        values = np.ascontiguousarray(frame.select_dtypes(["number", "bool"]), dtype=kind)
        values = values if grid is None else grid.fold(values).astype(kind, copy=False)
        header = {"descr": kind, "fortran_order": False, "shape": (rows + len(values), *values.shape[1:])}
        if number == 0:
            np.lib.format.write_array_header_1_0(file, header)
        file.write(values.data if values.size else b"")
        rows += len(values)
    # NumPy pads a header so that its count of rows can grow in place.
    file.seek(0)
    np.lib.format.write_array_header_1_0(file, header)


def _write_images(result: RowResult, folder: Path) -> None:
    """PNG files under the names of the originals, clipped to the range of the originals' type."""
    from PIL import Image

    assert result.grid is not None
    head, shape = result.dataset.head, result.grid.shape
    if len(shape) == 3 and shape[2] not in (1, 3, 4):
        raise DataError(f"Images of {shape[2]} channels cannot be written as pictures. Give -o a .npy file.")
    top = 255.0
    if result.dataset.source.returns_arrays and head.values.dtype != np.uint8:
        peak = float(np.nanmax(head.values))
        top = 1.0 if peak <= 1 else 255.0 if peak <= 255 and head.values.dtype != np.uint16 else 65535.0
    deep = top > 255 and (len(shape) == 2 or shape[2] == 1)
    for frame in result.frames():
        for label, row in zip(frame.index, result.grid.fold(frame.to_numpy()), strict=True):
            name = PurePosixPath(label if isinstance(label, str) else f"{label:05d}")
            path = folder / name.with_suffix(".png")
            path = folder / f"{name}.png" if path.exists() else path
            path.parent.mkdir(parents=True, exist_ok=True)
            pixels = np.round(np.clip(np.nan_to_num(row) / top, 0, 1) * (65535 if deep else 255))
            Image.fromarray(
                pixels.astype(np.uint16 if deep else np.uint8).reshape(shape[:2] if shape[2:] == (1,) else shape)
            ).save(path)
