"""How `fit` was called, so that a report can offer the same call with some rows left out."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from eigenlens._arguments import as_list

# Longer lists are left for the user to pass again, as arrays and frames are.
_LONGEST_LIST = 200


@dataclass(frozen=True)
class Call:
    """As Python source. A value that cannot be written down is called by its argument's name."""

    arguments: tuple[str, ...]
    dropped: tuple[str, ...]  # the labels in `drop_rows`

    @classmethod
    def of(cls, data: Any, options: Mapping[str, Any]) -> Call:
        given = {name: value for name, value in options.items() if name != "drop_rows"}
        arguments = (f"{name}={_source(value) or name}" for name, value in given.items())
        files = isinstance(data, str | os.PathLike) or (
            isinstance(data, list) and isinstance(data[0], str | os.PathLike)
        )
        source = _source(data) if files else None
        return cls((source or "data", *arguments), tuple(map(str, as_list(options.get("drop_rows")))))


def _source(value: Any) -> str | None:
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    if type(value) in (str, int, float, bool, type(None)):
        return repr(value)
    if not isinstance(value, list | tuple | dict) or len(value) > _LONGEST_LIST:
        return None
    parts = [_source(part) for part in (value.values() if isinstance(value, dict) else value)]
    if None in parts:
        return None
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {part}" for key, part in zip(value, parts, strict=True)) + "}"
    return f"[{', '.join(map(str, parts))}]"
