"""How `fit` was called, so that a page can show the same call."""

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

    @property
    def source(self) -> str:
        dropping = [f"drop_rows={list(self.dropped)!r}"] if self.dropped else []
        return f"el.fit({', '.join([*self.arguments, *dropping])})"

    @classmethod
    def of_files(cls, files: list[str], reading: Mapping[str, Any], options: Mapping[str, Any]) -> Call:
        """As the command line calls it."""
        paths = files[0] if len(files) == 1 else files
        fitting = cls.of(paths, options)
        if not reading:
            return fitting
        return cls((f"el.read({', '.join(cls.of(paths, reading).arguments)})", *fitting.arguments[1:]), fitting.dropped)

    @classmethod
    def of(cls, data: Any, options: Mapping[str, Any]) -> Call:
        given = {name: value for name, value in options.items() if name != "drop_rows"}
        if isinstance(given.get("align_to"), os.PathLike):  # as the command line has it
            given["align_to"] = _Code(f"el.load({_source(given['align_to'])})")
        arguments = (f"{name}={_source(value) or name}" for name, value in given.items())
        files = isinstance(data, str | os.PathLike) or (
            isinstance(data, list) and isinstance(data[0], str | os.PathLike)
        )
        source = _source(data) if files else None
        return cls((source or "data", *arguments), tuple(map(str, as_list(options.get("drop_rows")))))


class _Code(str):
    __slots__ = ()


def _source(value: Any) -> str | None:
    if isinstance(value, _Code):
        return value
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
