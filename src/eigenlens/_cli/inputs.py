"""Opening the files that a command names, here or on a cluster."""

import csv
import importlib.util
import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import eigenlens as el
from eigenlens._cli.flags import Values
from eigenlens._cli.terminal import progress_bar
from eigenlens._errors import DataError
from eigenlens._output import check_target
from eigenlens._text.wording import printable

_CONNECT_SECONDS = 5


@contextmanager
def opened(files: list[str], read: Values, cluster: Values | None = None) -> Iterator[Any]:
    with ExitStack() as stack:
        stack.enter_context(progress_bar())
        source = el.read(files, **read)
        if cluster:
            stack.enter_context(_client(**cluster))
            from eigenlens._sources.formats.dask import on_cluster

            source = on_cluster(source)
        yield source


def fitted(source: Any, options: Values) -> Any:
    return el.fit(source, **with_model_loaded(options))


def with_model_loaded(options: Values) -> Values:
    return options | ({"align_to": el.load(options["align_to"])} if "align_to" in options else {})


def input_files(source: Any, options: Values) -> list[Path]:
    """The data, and any sample sheet or other model."""
    return [
        *source.paths,
        *(Path(options[name]).expanduser() for name in ("annotations", "align_to") if name in options),
    ]


def listed_labels(paths: Iterable[Path] | None) -> list[str]:
    """One on each line. Double quotes may enclose one, as in a CSV file."""
    labels = []
    for path in paths or ():
        try:
            with path.expanduser().open(encoding="utf-8-sig", newline="") as file:
                labels += [cell for line in csv.reader(file, delimiter="\t") for cell in line if cell.strip()]
        except (OSError, UnicodeError, csv.Error) as error:
            raise DataError(
                f"{printable(path)} cannot be read as a list of labels in UTF-8: {printable(error)}."
            ) from None
    return labels


def check_outputs(outputs: Iterable[tuple[Path | None, Iterable[str]]], inputs: Iterable[Path | None]) -> None:
    """Before any work: each output has a known ending, and replaces neither an input nor another output."""
    sources, seen = [path for path in inputs if path is not None], set()
    for path, suffixes in outputs:
        if path is not None:
            if (target := check_target(path, sources, tuple(suffixes)).resolve()) in seen:
                raise DataError(f"{printable(path)} is named for two outputs. Give each its own file.")
            seen.add(target)


@contextmanager
def _client(scheduler: str | None = None, workers: int | None = None) -> Iterator[None]:
    if scheduler and workers:
        raise DataError("Give either --scheduler or --workers, not both.")
    if not (importlib.util.find_spec("dask") and importlib.util.find_spec("distributed")):
        raise DataError('A cluster needs the dask extra. In the eigenlens folder, run: pip install ".[dask]"')
    from distributed import Client, LocalCluster

    with ExitStack() as stack:
        if workers:
            local = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(Client(stack.enter_context(local)))
        else:
            try:
                client = stack.enter_context(Client(scheduler, timeout=_CONNECT_SECONDS))
            except (OSError, ValueError):
                raise DataError(
                    f"No Dask scheduler answered at {printable(scheduler)} within {_CONNECT_SECONDS} s. Check"
                    " --scheduler."
                ) from None
            try:
                client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
            except TimeoutError:
                raise DataError(f"The Dask scheduler at {printable(scheduler)} has no workers.") from None
        yield
