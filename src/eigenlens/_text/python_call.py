"""The Python that repeats a fit."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

# Longer lists are left for the user to pass again, as arrays and frames are.
_LONGEST_LIST = 200


def python_call(files: str | list[str] | None, options: Mapping[str, Any]) -> str:
    return f"el.fit({python_arguments(files, options)})"


def python_arguments(files: str | list[str] | None, options: Mapping[str, Any]) -> str:
    """A value that cannot be written down is called by its argument's name."""
    sources = {name: _source(value) or name for name, value in options.items()}
    if isinstance(options.get("align_to"), os.PathLike):  # as the command line has it
        sources["align_to"] = f"el.load({sources['align_to']})"
    return ", ".join([(files and _source(files)) or "data", *(f"{name}={source}" for name, source in sources.items())])


def placeholders(files: str | list[str] | None, options: Mapping[str, Any]) -> list[str]:
    """The names in the call that the user must give a value."""
    return [name for name, value in {"data": files or ..., **options}.items() if _source(value) is None]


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
