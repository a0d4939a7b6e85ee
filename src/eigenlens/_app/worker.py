"""A process that does the app's jobs, one at a time. `workers.py` starts it."""

from __future__ import annotations

import _thread
import gc
import os
import queue
import shutil
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import IO, Any

_PACKAGE = str(Path(__file__).parents[1])
_RETRY_SECONDS = 0.004


class Cancelled(KeyboardInterrupt):
    """The library lets it through, and cleans up, as it does for Ctrl-C."""


class Cancelling:
    """Raises Cancelled in the main thread, at a point where that does no harm."""

    def __init__(self) -> None:
        self.received = self.cancelled = 0  # jobs are counted from 1
        self.running: int | None = None
        signal.signal(signal.SIGINT, self._interrupt)

    def cancel(self) -> None:
        self.cancelled = self.received
        while self.running == self.cancelled:
            _thread.interrupt_main()
            time.sleep(_RETRY_SECONDS)

    def _interrupt(self, _: int, frame: FrameType | None) -> None:
        if self.running != self.cancelled or frame is None:
            return
        files = [each.f_code.co_filename for each, _ in traceback.walk_stack(frame)]
        # An import that was cut short would stay broken, and another library's lock might stay held.
        if files[0].startswith(_PACKAGE) and files[0] != __file__ and not any("importlib" in file for file in files):
            self.running = None
            raise Cancelled


def _listen(lines: IO[bytes], jobs: queue.Queue[bytes], cancelling: Cancelling, folder: str) -> None:
    for line in lines:
        if line.startswith(b"{"):
            cancelling.received += 1
            jobs.put(line)
        else:
            cancelling.cancel()
    # The server was killed, and could not delete the uploads.
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _answering(out: IO[bytes], encode: Callable[[Any], bytes]) -> Callable[[Any], None]:
    """Progress is told from other threads too."""
    lock = threading.Lock()

    def emit(event: Any) -> None:
        line = b"" if event is None else encode(event)
        with lock:
            out.write(line + b"\n")
            out.flush()

    return emit


def main() -> None:
    # Whatever a library prints must not come between the answers.
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    # On Windows, a library that looks at standard input as it loads would wait for the thread that is reading it.
    lines = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.environ.pop("MPLBACKEND", None)
    jobs, cancelling = queue.Queue[bytes](), Cancelling()
    threading.Thread(target=_listen, args=(lines, jobs, cancelling, sys.argv[1]), daemon=True).start()
    gc.disable()  # searching what the imports make for cycles would take a fifth of their time
    from eigenlens._app.jobs.run import Runner
    from eigenlens._report.html.bundle import as_json

    gc.freeze()
    gc.enable()
    emit = _answering(out, as_json)
    runner = Runner(emit)
    for number, line in enumerate(iter(jobs.get, None), 1):
        try:
            cancelling.running = number
            if cancelling.cancelled != number:
                runner.run(line)
        except Cancelled:
            pass
        cancelling.running = None
        emit(None)


if __name__ == "__main__":
    main()
