"""The zip of one JSON document and some .npy arrays, and the chain of upgrades that brings its document up to date."""

from __future__ import annotations

import json
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from eigenlens._arguments import check_path, is_count
from eigenlens._core.backend import Array
from eigenlens._errors import DataError
from eigenlens._memory import memory_limit
from eigenlens._model.file import upgrades, version1, version2, version3
from eigenlens._model.file.arrays import Arrays
from eigenlens._output import PathLike, replacing
from eigenlens._text.wording import byte_size, printable

# The schema of each version from 1, and the upgrade from each to the next.
_SCHEMAS = (version1.Document, version2.Document, version3.Document)
_UPGRADES: tuple[Callable[[Any, Arrays], Any], ...] = (upgrades.to_version2, upgrades.to_version3)

_DOCUMENT = "model.json"
_MOST_DOCUMENT_BYTES = 200_000_000
# Members are stored uncompressed. This allows for a file that was zipped again, but not for a bomb.
_MOST_EXPANSION, _FREE_BYTES = 50, 20_000_000


def write_archive(
    path: PathLike, document: version3.Document, arrays: Mapping[str, Array], inputs: Iterable[Path]
) -> None:
    # Python's own encoder, since it can escape names that are not valid Unicode.
    text = json.dumps(msgspec.to_builtins(document), indent=1, allow_nan=False)
    with replacing(path, inputs) as draft, zipfile.ZipFile(draft, "w") as archive:
        # ZipInfo's fixed date makes equal models equal files.
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=array.nbytes > 2**30) as member:
                np.lib.format.write_array(member, np.ascontiguousarray(array, dtype="<f8"), allow_pickle=False)


@contextmanager
def open_archive(path: PathLike) -> Iterator[tuple[version3.Document, Arrays]]:
    """Whatever goes wrong while it is open is reported as damage to the file."""
    check_path(path)
    file = Path(path).expanduser()
    name = printable(file.name)
    try:
        with file.open("rb") as stream:
            if stream.read(2) != b"PK":
                raise DataError(f"{name} is not an eigenlens model file. Saving a fit writes one.")
            with zipfile.ZipFile(stream) as members:
                _refuse_bomb(members, name, file.stat().st_size)
                arrays = Arrays(members)
                yield _current_document(members, arrays, name), arrays
    except DataError:
        raise
    except FileNotFoundError:
        raise DataError(f"{printable(path)}: no such file.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise DataError(f"{name} is truncated or damaged. Copy or save it again.") from None
    except Exception as error:  # json, zipfile, NumPy and the schema each have their own
        if isinstance(error, OSError) and error.strerror and error.filename:
            raise DataError(f"Cannot read {printable(path)}: {error.strerror}.") from None
        raise DataError(f"{name} is damaged: {printable(error)[:200]}. Copy or save it again.") from None


def _refuse_bomb(members: zipfile.ZipFile, name: str, size: int) -> None:
    claimed = sum(member.file_size for member in members.infolist())
    if claimed > min(_MOST_EXPANSION * size + _FREE_BYTES, 2 * memory_limit(None)):
        raise DataError(
            f"{name} is {byte_size(size)} but claims to unpack to {byte_size(claimed)}, which is too large. It was not"
            " opened."
        )


def _current_document(members: zipfile.ZipFile, arrays: Arrays, name: str) -> version3.Document:
    present = _DOCUMENT in members.namelist() and members.getinfo(_DOCUMENT).file_size <= _MOST_DOCUMENT_BYTES
    fields = json.loads(members.read(_DOCUMENT)) if present else None
    if not isinstance(fields, dict) or fields.get("format") != "eigenlens":
        raise DataError(f"{name} is not an eigenlens model file.")
    version = fields["format_version"]
    if not is_count(version, 1):
        raise ValueError("format_version is not valid")
    if version > len(_SCHEMAS):
        raise DataError(
            f"{name} has format version {version}, newer than this eigenlens reads ({len(_SCHEMAS)})."
            " Upgrade eigenlens."
        )
    document: Any = msgspec.convert(fields, _SCHEMAS[version - 1])
    for upgrade in _UPGRADES[version - 1 :]:
        document = upgrade(document, arrays)
    return document
