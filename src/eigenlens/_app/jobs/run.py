"""From a job to its events. Whatever goes wrong is an event too."""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable, Iterator
from contextvars import copy_context
from typing import Any

import msgspec

from eigenlens._app.jobs import carry_over, downloads, examples, results, roles, table
from eigenlens._app.jobs.analysis import Analysis, Latest
from eigenlens._app.protocol import Job
from eigenlens._errors import DataError
from eigenlens._sources.source import progress
from eigenlens._text.languages import speaking

Event = dict[str, Any]

_JOBS: dict[str, Callable[[Analysis], Iterator[Event]]] = {
    "fit": results.first_screen,
    "sections": results.sections,
    "table": table.window,
    "assign": roles.assign,
    "carry": carry_over.carry,
    "download": downloads.write,
    "example": examples.write,
}


class Runner:
    def __init__(self, emit: Callable[[Event], None]) -> None:
        self._emit, self._latest = emit, Latest()

    def run(self, line: bytes) -> None:
        copy_context().run(self._run, msgspec.json.decode(line, type=Job))

    def _run(self, job: Job) -> None:
        progress.set(lambda name, share: self._emit({"progress": {"name": name, "share": share}}))
        self._latest.forget_if_changed()
        with speaking(job.ask.language):
            try:
                for event in _JOBS[job.ask.kind](Analysis(job, self._latest)):
                    self._emit(event)
            except DataError as error:
                self._fail(job, " ".join(map(str, error.args)), error.options)
            except MemoryError:
                self._fail(job, "The machine ran out of memory. Set a lower `memory`, to read the data in batches.")
            except Exception as error:
                traceback.print_exc()
                self._fail(job, f"eigenlens failed here, through a fault of its own: {error!r}")

    def _fail(self, job: Job, message: str, advice: dict[str, Any] | None = None) -> None:
        for folder in filter(None, (files.folder for files in job.files.values())):
            message = message.replace(folder + os.sep, "")
        self._emit({"error": {"message": message, "advice": advice or None}})
