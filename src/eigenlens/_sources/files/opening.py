"""Opening a file through a library, and explaining what goes wrong."""

from __future__ import annotations

import gzip
import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from eigenlens._errors import DataError
from eigenlens._text.wording import printable


def opener_for(path: Path) -> Any:
    return gzip.open if path.suffix.lower() == ".gz" else open


def require_extra(extra: str, origin: str, *modules: str) -> None:
    if not all(map(importlib.util.find_spec, modules)):
        raise DataError(f'{origin} needs the {extra} extra. In the eigenlens folder, run: pip install ".[{extra}]"')


@contextmanager
def explaining(origin: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:  # each library has its own
        cause = "it is damaged, or holds Python objects" if "pickle" in str(error) else printable(error).rstrip(".")
        raise DataError(f"{origin} cannot be read as {kind}: {cause}.") from None
