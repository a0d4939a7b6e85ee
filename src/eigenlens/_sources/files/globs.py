"""The files that a name, a folder or a glob means."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import unquote

from eigenlens._errors import DataError
from eigenlens._text.wording import printable, quoted

_LOCK = "~$"  # Excel keeps such a file beside each open workbook
_HIDDEN = (".", _LOCK, "__MACOSX")
_LONGEST_SHOWN = 200
_NO_PARTITION_VALUE = "__HIVE_DEFAULT_PARTITION__"


@dataclass
class Found:
    files: list[Path] = field(default_factory=list)
    named: set[Path] = field(default_factory=set)  # one by one, and so to be read whatever their endings
    # In folders such as _temporary and _delta_log, where Spark and its kin keep what is not part of the table.
    set_aside: set[Path] = field(default_factory=set)


def find_files(patterns: Sequence[str | os.PathLike[str]]) -> Found:
    found = Found()
    for pattern in (os.fspath(given) for given in patterns):
        path = Path(pattern).expanduser()
        try:
            if path.name.startswith(_LOCK) and len(patterns) > 1:  # a shell expands *.xlsx to it too
                continue
            if path.is_file():
                found.files.append(path)
                found.named.add(path)
                continue
            root, files = _matches(pattern, path)
        except DataError:
            raise
        except (OSError, ValueError) as error:
            raise DataError(f"Cannot read {quoted(pattern)}: {getattr(error, 'strerror', None) or error}.") from None
        found.files += sorted(files, key=natural_path_order)
        found.set_aside |= {file for file in files if any(map(_is_private, file.parent.parts[len(root.parts) :]))}
    found.set_aside -= found.named
    return found


def _matches(pattern: str, path: Path) -> tuple[Path, list[Path]]:
    """The folder that was searched, and the files in it."""
    if path.is_dir() and pattern:
        files = (file for file in path.rglob("*") if file.is_file())
        return path, [
            file for file in files if not any(part.startswith(_HIDDEN) for part in file.relative_to(path).parts)
        ]
    if path.exists() and pattern:
        raise DataError(f"{printable(pattern)} is a pipe or a device. Send it to standard input, and name the file -.")
    # A folder that exists is meant as it is, though its name has brackets.
    root = next((folder for folder in path.parents if folder.is_dir()), Path())
    found = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True) if pattern else []  # noqa: PTH207
    matches = [root / match for match in found if not Path(match).name.startswith(_LOCK)]
    if not matches:
        raise DataError(
            f"{printable(pattern) if 0 < len(pattern) <= _LONGEST_SHOWN else quoted(pattern)}: no such file."
        )
    return root, [match for match in matches if match.is_file()]


def _is_private(folder: str) -> bool:
    return folder.startswith("_") and "=" not in folder


def natural_path_order(path: Path) -> list[tuple[int, str]]:
    """Sorts face2 before face10."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d+)", path.as_posix())]


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """The files' names or, if two are alike, their paths from the folder that holds them all."""
    if len({path.name for path in paths}) == len(paths):
        return [printable(path.name) for path in paths]
    return [printable(path.as_posix()) for path in from_common_folder([path.absolute() for path in paths])]


def from_common_folder(paths: Sequence[PurePath]) -> list[PurePath]:
    """Absolute paths, from the folder that holds them all. Those on different drives have none, and stay whole."""
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    depth = len(list(takewhile(lambda names: len(set(map(os.path.normcase, names))) == 1, levels)))
    return [type(path)(*path.parts[depth:]) for path in paths]


def partition_values(path: Path) -> dict[str, str | None]:
    """The columns that a partitioned table keeps in the names of its folders, as in site=A/part-0.parquet."""
    folders = list(takewhile(lambda folder: "=" in folder[1:], reversed(path.parent.parts)))
    pairs = (map(unquote, folder.split("=", 1)) for folder in reversed(folders))
    return {name: None if value == _NO_PARTITION_VALUE else value for name, value in pairs}


def named_files(data: Any) -> str | list[str] | None:
    """As the user typed them; None for data of another kind."""
    if isinstance(data, str | os.PathLike):
        return os.fspath(data)
    several = isinstance(data, list | tuple) and data and all(isinstance(item, str | os.PathLike) for item in data)
    return list(map(os.fspath, data)) if several else None
