"""Writing files so that a failed run leaves the old file whole and no input is replaced."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenlens._arguments import check_path
from eigenlens._errors import DataError
from eigenlens._text.wording import listed, printable

PathLike = str | os.PathLike[str]
_ANYONE_WRITES = 0o222


def check_target(path: PathLike, inputs: Iterable[Path] = (), suffixes: Collection[str] = ()) -> Path:
    """The path to write, once it is known to be usable."""
    check_path(path)
    target = Path(path).expanduser()
    name = printable(target)
    if suffixes and target.suffix.lower() not in suffixes:
        raise DataError(f"Cannot tell what to write to {name}. Give it one of the endings {listed(suffixes)}.")
    if not target.parent.is_dir():
        raise DataError(f"Cannot write {name}: the folder {printable(target.parent)} does not exist.")
    if target.exists() and any(source.exists() and target.samefile(source) for source in inputs):
        raise DataError(f"{name} is an input, and writing there would replace it. Choose another name.")
    # Renaming over a file asks only the folder's leave.
    if target.exists() and not (target.stat().st_mode & _ANYONE_WRITES and os.access(target, os.W_OK)):
        raise DataError(f"{name} is read-only. Choose another name, or make it writable.")
    if target.is_file() and _is_locked(target):
        raise DataError(f"{name} is open in another program, such as Excel. Close it there, or choose another name.")
    return target


def _is_locked(file: Path) -> bool:
    """Windows lets a program keep others from writing to the files that it has open."""
    try:
        file.open("ab").close()
    except PermissionError:
        return True
    return False


@contextmanager
def replacing(path: PathLike, inputs: Iterable[Path] = (), *, folder: bool = False) -> Iterator[Path]:
    """A temporary path beside `path`, renamed into place if the block ends well and removed if not."""
    target = check_target(path, inputs).resolve()
    if folder and target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise DataError(f"{printable(path)} already exists. Name a new or empty folder.")
    if not folder and target.exists() and not target.is_file():
        raise DataError(f"{printable(path)} is a folder or a device. Name a file.")
    draft = target.with_name(f".eigenlens-{secrets.token_hex(6)}{target.suffix}")
    try:
        if folder:
            draft.mkdir()
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
            if folder:
                target.rmdir()
        draft.replace(target)
    except OSError as error:
        # Windows does not rename over a file that is open, though only for reading.
        in_use = isinstance(error, PermissionError) and error.filename2 is not None and target.is_file()
        cause = (error.strerror or str(error)).rstrip(".")
        advice = " If a program has it open, close it there." if in_use else ""
        raise DataError(f"Cannot write {printable(path)}: {cause}.{advice}") from error
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink(missing_ok=True)
