"""The processes that fit. Each tab has its own, so that a fit can be stopped, and cannot take the server with it."""

from __future__ import annotations

import asyncio
import subprocess
import sys
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from eigenlens._app.protocol import Job
from eigenlens._errors import DataError

CANCEL = b"cancel\n"
_MOST_WORKERS = 4
# A worker that is deep in one long call gets so many seconds to drop its job.
_PATIENCE = 2.0


class Worker:
    """It takes a job as a line of JSON, and answers with lines of events and then an empty one."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._turn = folder, asyncio.Lock()
        self._process = self._started()
        self._settling: asyncio.Task[None] | None = None

    def _started(self) -> subprocess.Popen[bytes]:
        # With -P, a file such as random.py in the user's folder is not imported.
        command = [sys.executable, "-P", "-m", "eigenlens._app.worker", str(self._folder)]
        # It is spared the console's Ctrl-C, and on Windows opens no console of its own.
        apart: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **apart)

    async def events(self, job: Job) -> AsyncGenerator[bytes, None]:
        """Closing this early cancels the job."""
        await self._turn.acquire()
        line = None
        try:
            if self._process.poll() is not None:
                self._restart()
            self._write(msgspec.json.encode(job) + b"\n")
            line = self._next_line()
            while (event := await asyncio.shield(line)).strip():
                line = self._next_line()
                yield event
            line = None
            if not event:
                self._restart()
                raise DataError("The fit ended suddenly, perhaps for want of memory. Try a lower `memory`.")
        finally:
            self._settling = asyncio.create_task(self._settle(line))

    async def _settle(self, line: asyncio.Future[bytes] | None) -> None:
        """Waits out a cancelled job, if `line` is still to come from one."""
        try:
            if line is not None:
                self._write(CANCEL)
                async with asyncio.timeout(_PATIENCE):
                    while (await line).strip():
                        line = self._next_line()
        except TimeoutError:
            self._restart()
        finally:
            self._turn.release()

    def _next_line(self) -> asyncio.Future[bytes]:
        assert self._process.stdout is not None
        return asyncio.get_running_loop().run_in_executor(None, self._process.stdout.readline)

    def _write(self, message: bytes) -> None:
        assert self._process.stdin is not None
        with suppress(OSError):  # it has died, which its reader will find
            self._process.stdin.write(message)
            self._process.stdin.flush()

    def _restart(self) -> None:
        self.stop()
        self._process = self._started()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()


class Workers:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._by_tab: dict[str, Worker] = {}  # the one used longest ago first
        self._spare: Worker | None = Worker(folder)  # so the first fit need not wait for the imports

    def of(self, tab: str) -> Worker:
        if tab in self._by_tab:
            worker = self._by_tab.pop(tab)
        elif len(self._by_tab) >= _MOST_WORKERS:
            worker = self._by_tab.pop(next(iter(self._by_tab)))
        else:
            worker, self._spare = self._spare or Worker(self._folder), None
        self._by_tab[tab] = worker
        return worker

    def stop(self) -> None:
        for worker in filter(None, [self._spare, *self._by_tab.values()]):
            worker.stop()
