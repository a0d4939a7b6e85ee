"""What makes the page one file: Plotly's script, our own, and the data."""

from __future__ import annotations

import base64
import gzip
import importlib.util
import posixpath
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from markupsafe import Markup

from eigenlens._errors import DataError
from eigenlens._text.messages import Message

# Higher levels take twice as long to save a twentieth.
_COMPRESSION = 4
_IMPORT = re.compile(r'^import \{[^}]*\} from "([\w./-]+\.js)";\n', re.MULTILINE)


def asset(name: str) -> Markup:
    """By its path within the package."""
    return Markup((files("eigenlens") / name).read_text(encoding="utf-8"))


def bundled(entry: str) -> Markup:
    """A module and all that it imports, as one script. A page that is opened from a file cannot import."""
    sources: dict[str, str] = {}

    def add(names: Iterable[str]) -> None:
        for name in (name for name in names if name not in sources):
            source = str(asset(name))
            add(posixpath.normpath(f"{name}/../{path}") for path in _IMPORT.findall(source))
            sources[name] = re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)

    add([entry])
    return Markup("\n".join(sources.values()))


@cache
def plotly_script() -> Markup:
    """It is found without importing Plotly's Python package, of which nothing else is used."""
    package = importlib.util.find_spec("plotly")
    if package is None or package.origin is None:
        raise DataError("The page's charts need Plotly, which is not installed. Run: pip install plotly")
    return _compressed((Path(package.origin).parent / "package_data" / "plotly.min.js").read_bytes())


def packed(data: Any) -> Markup:
    return _compressed(as_json(data))


def as_json(data: Any) -> bytes:
    """With null for NaN, base64 for bytes, and messages in words."""
    return msgspec.json.encode(_plain(data))


def _plain(value: Any) -> Any:
    if isinstance(value, str | Message):
        return str(value).encode(errors="replace").decode()  # a file's name need not be valid Unicode
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _compressed(content: bytes) -> Markup:
    return Markup(base64.b64encode(gzip.compress(content, _COMPRESSION, mtime=0)).decode())
