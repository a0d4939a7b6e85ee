"""The files that the app may read: those that were uploaded to its private folder, or given on the command line."""

from __future__ import annotations

import os
import re
import secrets
import shutil
from pathlib import Path

from eigenlens._app.protocol import Files
from eigenlens._errors import DataError
from eigenlens._sources.files.globs import natural_path_order
from eigenlens._text.wording import byte_size

MOST_BYTES, MOST_FILES = 50_000_000_000, 200_000
_SPARE_BYTES = 200_000_000  # are left free on the disk
_LONGEST_NAME, _DEEPEST = 200, 20
# What some system takes for a separator, a drive or a device, or does not allow.
_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f\\:*?"<>|\ud800-\udfff]|[. ]+$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.IGNORECASE
)


class Uploads:
    """Each set of files is one input, and has an id."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._bytes, self._count = folder, 0, 0
        self._given: dict[str, Files] = {}
        self._folders: dict[str, Path] = {}

    def given(self, names: list[str]) -> str:
        key = secrets.token_hex(8)
        self._given[key] = Files([str(Path(name).expanduser().absolute()) for name in names], names)
        return key

    def new_set(self) -> str:
        key = secrets.token_hex(8)
        self._folders[key] = self._folder / key
        self._folders[key].mkdir()
        return key

    def files(self, key: object) -> Files:
        if isinstance(key, str) and key in self._given:
            return self._given[key]
        folder = self._folder_of(key)
        names = [path.name for path in sorted(folder.iterdir(), key=natural_path_order)]
        return Files([str(folder / name) for name in names], names, str(folder))

    def require_room(self, size: int, count: int) -> None:
        if self._bytes + size > MOST_BYTES or self._count + count > MOST_FILES:
            raise DataError(
                f"The app takes uploads of {byte_size(MOST_BYTES)} and {MOST_FILES:,} files in all.\nOpen a larger file"
                " where it lies, with: eigenlens app FILE"
            )
        if size + _SPARE_BYTES > shutil.disk_usage(self._folder).free:
            raise DataError(
                f"The temporary folder has no room for {byte_size(size)}.\nOpen the file where it lies, with: eigenlens"
                " app FILE"
            )

    def reserve(self, key: str, name: str, size: int) -> Path:
        """Where to write a file. Of its name, only the folders within the set count."""
        self.require_room(size, 1)
        parts = [_safe(part) for part in name.split("/") if part][-_DEEPEST:]
        path = self._folder_of(key).joinpath(*parts or ["file"])
        path.parent.mkdir(parents=True, exist_ok=True)
        self._bytes, self._count = self._bytes + size, self._count + 1
        return path

    def release(self, path: Path, size: int) -> None:
        """Of a file that did not arrive whole."""
        path.unlink(missing_ok=True)
        self._bytes, self._count = self._bytes - size, self._count - 1

    def _folder_of(self, key: object) -> Path:
        if not isinstance(key, str) or key not in self._folders:
            raise DataError("The app does not have that file. Open it again.")
        return self._folders[key]


def _safe(part: str) -> str:
    stem, suffix = os.path.splitext(_UNSAFE.sub("_", part))  # noqa: PTH122
    return stem.encode()[:_LONGEST_NAME].decode(errors="ignore") + suffix[:12]
