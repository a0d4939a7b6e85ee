"""Commands, terminal output and exit codes. Everything heavy is imported inside the command that needs it."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from pathlib import Path

from eigenlens._errors import DataError
from eigenlens._text.advice import spelled_as_flags

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    # Searching the objects that imports make for cycles, as they load and again at exit, took a quarter of a small fit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    from eigenlens._cli.flags import IRREGULAR

    # A closed stream is None. What was asked for is still done, and nothing is said.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115 (it lasts as long as the process)
    # A notebook passes on its own backend, which may not be installed here. Figures are drawn without one.
    os.environ.pop("MPLBACKEND", None)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe or a file its legacy code page. A terminal may not know UTF-8.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    # Being terminated then removes half-written files, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with spelled_as_flags(IRREGULAR):
        _run()


def launch() -> None:
    """The app, from an icon."""
    sys.argv[1:] = ["app", *sys.argv[1:]]
    main()


def _run() -> None:
    from eigenlens._cli.commands import application
    from eigenlens._cli.flags import parsable

    try:
        try:
            arguments = parsable(sys.argv[1:])
            application(arguments)(arguments, prog_name="eigenlens")
        finally:
            sys.stdout.flush()
    except DataError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print(
            "The machine ran out of memory. Pass a lower --memory, so that the data is read in batches.",
            file=sys.stderr,
        )
        sys.exit(2)
    except OSError as error:
        if not _is_closed_pipe(error):
            print(f"{error.strerror or error}: {error.filename or 'standard output'}.", file=sys.stderr)
        # Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)


def _is_closed_pipe(error: OSError) -> bool:
    """Windows calls a write to one an invalid argument."""
    return isinstance(error, BrokenPipeError) or (error.errno == errno.EINVAL and error.filename is None)
