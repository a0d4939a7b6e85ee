"""From a large simulated file to a result. Each run is a fresh process, timed with its imports."""

import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from measure import duration, header, in_fresh_process, megabytes, row

COLUMNS, KEPT, BATCH = 50, 10, 100_000


def write_table(path: Path, size: float) -> None:
    import polars as pl
    import pyarrow.parquet as pq

    rng = np.random.default_rng(0)
    mix = rng.standard_normal((COLUMNS, COLUMNS)) / np.arange(1, COLUMNS + 1)[:, None]
    names = [f"x{number}" for number in range(COLUMNS)]
    with path.open("wb") as file:
        writer = None
        while file.tell() < size:
            frame = pl.DataFrame(rng.standard_normal((BATCH, COLUMNS)) @ mix + 10, names)
            if path.suffix == ".csv":
                file.write(frame.write_csv(include_header=not file.tell(), float_precision=6).encode())
            else:
                writer = writer or pq.ParquetWriter(file, frame.to_arrow().schema)
                writer.write_table(frame.to_arrow())
        if writer:
            writer.close()


def with_eigenlens(path: Path) -> float:
    import eigenlens as el

    return float(el.fit(path, KEPT, scale=False).to_dict()["eigenvalues"][KEPT - 1])


def with_pandas(path: Path) -> float:
    import pandas as pd
    from sklearn.decomposition import PCA

    frame = pd.read_csv(path, engine="pyarrow") if path.suffix == ".csv" else pd.read_parquet(path)
    return float(PCA(KEPT).fit(frame).explained_variance_[-1])


def with_incremental(path: Path) -> float:
    import pandas as pd
    import pyarrow.parquet as pq
    from sklearn.decomposition import IncrementalPCA

    pca = IncrementalPCA(KEPT)
    if path.suffix == ".csv":
        batches = pd.read_csv(path, chunksize=BATCH)
    else:
        batches = (batch.to_pandas() for batch in pq.ParquetFile(path).iter_batches(BATCH))
    for batch in batches:
        pca.partial_fit(batch)
    return float(pca.explained_variance_[-1])


def _job(fit: Callable[[Path], float], path: Path) -> Callable[[], float]:
    return partial(fit, path)


def _measured(fits: list[Callable[[Path], float]], path: Path, repeats: int) -> list[tuple[float, int, Any]]:
    rounds = [[in_fresh_process(_job, fit, path) for fit in fits] for _ in range(repeats)]
    return [
        (statistics.median(run[0] for run in runs), max(run[2] for run in runs), runs[0][3])
        for runs in zip(*rounds, strict=True)
    ]


def run(quick: bool) -> None:
    header(
        "File",
        "eigenlens",
        "Peak",
        "Peak at a quarter",
        "pandas + PCA",
        "Its peak",
        "IncrementalPCA",
        "Difference in λ10",
    )
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".csv", ".parquet"):
            path = Path(folder) / f"table{suffix}"
            write_table(path, 0.5e9)
            ((_, quarter, _),) = _measured([with_eigenlens], path, 1)
            write_table(path, 2e9)
            us, whole, batched = _measured([with_eigenlens, with_pandas, with_incremental], path, 1 if quick else 3)
            ratios = [f"{duration(rival[0])} ({rival[0] / us[0]:.2f}x)" for rival in (whole, batched)]
            row(
                f"2 GB {suffix[1:]}",
                duration(us[0]),
                megabytes(us[1]),
                megabytes(quarter),
                ratios[0],
                megabytes(whole[1]),
                ratios[1],
                f"{abs(us[2] / whole[2] - 1):.0e}",
            )
            path.unlink()
        path = Path(folder) / "wide.csv"
        names = ",".join(f"g{number}" for number in range(20_000))
        np.savetxt(
            path, np.random.default_rng(0).standard_normal((200, 20_000)), "%.6f", ",", header=names, comments=""
        )
        ((seconds, peak, _),) = _measured([with_eigenlens], path, 3)
        print(f"\nA CSV of 200 rows by 20,000 columns: {duration(seconds)}, {megabytes(peak)}.")
