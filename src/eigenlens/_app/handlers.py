"""What the server answers. Every address starts with the secret."""

from __future__ import annotations

import asyncio
import hmac
import logging
import mimetypes
import secrets
import shutil
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

import msgspec
from tornado import web
from tornado.iostream import StreamClosedError

from eigenlens._app.controls import takes_file
from eigenlens._app.protocol import Ask, Job, Room
from eigenlens._app.uploads import Uploads
from eigenlens._app.workers import Workers
from eigenlens._errors import DataError
from eigenlens._options import DECLARED
from eigenlens._text.languages import ENGLISH, LANGUAGES
from eigenlens._text.wording import quoted

LARGEST_ASK = 32_000_000
_PIECE = 1 << 20


@dataclass
class App:
    folder: Path
    uploads: Uploads
    workers: Workers
    port: int
    language: str | None  # if the command line chose one
    given: dict[str, Any]  # the files of the command line, as the page takes them
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    # Other users can read a browser's arguments, so it is started with this, which works once.
    ticket: str | None = None
    outputs: dict[str, Path] = field(default_factory=dict)
    quitting: asyncio.Event = field(default_factory=asyncio.Event)
    last_asked: float = field(default_factory=time.monotonic)


@web.stream_request_body
class Guarded(web.RequestHandler):
    """A request is judged by its headers, before any of its body is taken."""

    def initialize(self, app: App) -> None:
        self.app, self.body = app, bytearray()

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.set_header("Cross-Origin-Resource-Policy", "same-origin")

    def prepare(self) -> None:
        headers, offered = self.request.headers, self.request.path[1:].partition("/")[0].encode()
        host = headers.get("Host", "")
        own = host.removesuffix(f":{self.app.port}") in ("127.0.0.1", "localhost")
        if not own or headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPError(403)
        if self.request.method == "GET" and self.app.ticket and hmac.compare_digest(offered, self.app.ticket.encode()):
            self.app.ticket = None
            self.redirect(f"/{self.app.secret}/")
        elif not hmac.compare_digest(offered, self.app.secret.encode()):
            raise web.HTTPError(403)
        self.app.last_asked = time.monotonic()

    def data_received(self, chunk: bytes) -> None:
        self.body += chunk

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details["exc_info"][1] if "exc_info" in details else None
        if isinstance(error, DataError | msgspec.DecodeError):
            self.set_status(400)
            self.finish({"error": {"message": str(error)}})
        else:
            self.set_header("Content-Type", "text/plain")
            self.finish("Open the whole address that eigenlens app printed." if status_code == 403 else self._reason)

    def log_exception(self, kind: Any, error: Any, trace: Any) -> None:
        """Without the address, which holds the secret."""
        if not isinstance(error, web.HTTPError | DataError | msgspec.DecodeError):
            logging.getLogger(__name__).error("The app's server failed.", exc_info=(kind, error, trace))

    def language(self) -> str:
        """As the address, the command line or the browser asks."""
        if (asked := self.get_query_argument("language", self.app.language or "")) in LANGUAGES:
            return asked
        for tag in self.request.headers.get("Accept-Language", "").lower().replace(" ", "").split(","):
            first, *rest = tag.partition(";")[0].split("-")
            if first == "zh":
                return "zh-TW" if "hans" not in rest and {"hant", "tw", "hk", "mo"} & set(rest) else "zh"
            if first == ENGLISH:
                break
        return ENGLISH


class Unknown(Guarded):
    def prepare(self) -> None:
        super().prepare()
        if not self._finished:
            raise web.HTTPError(404)


class Page(Guarded):
    def get(self) -> None:
        from eigenlens._app.page import app_page

        if not self.request.path.endswith("/"):
            self.redirect(f"/{self.app.secret}/")
        else:
            self.finish(app_page(self.language(), self.app.given))


class Sets(Guarded):
    def post(self) -> None:
        wanted = msgspec.json.decode(self.body, type=Room)
        self.app.uploads.require_room(wanted.size, wanted.count)
        self.finish({"set": self.app.uploads.new_set()})


class Upload(Guarded):
    """Written to disk as it arrives."""

    _file: IO[bytes] | None = None

    def prepare(self) -> None:
        super().prepare()
        length = self.request.headers.get("Content-Length", "")
        if self.request.method != "PUT" or not length.isdecimal():
            raise web.HTTPError(411)
        self._size = int(length)
        try:
            self._path = self.app.uploads.reserve(self.path_args[0], self.get_query_argument("name"), self._size)
            self._file = self._path.open("xb")
        except OSError as error:
            raise DataError(f"{quoted(self.get_query_argument('name'))} cannot be saved: {error.strerror}.") from None
        self.request.connection.set_max_body_size(self._size)  # type: ignore[union-attr]

    def data_received(self, chunk: bytes) -> None:
        if self._file is not None:
            self._file.write(chunk)

    def put(self, _: str) -> None:
        assert self._file is not None
        self._file.close()
        self._file = None
        self.finish({})

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self.on_finish()

    def on_finish(self) -> None:
        if self._file is not None:
            with suppress(OSError):
                self._file.close()
            self._file = None
            self.app.uploads.release(self._path, self._size)


class Asking(Guarded):
    """Runs a job, and passes on its events as they come. The job ends when the page hangs up."""

    _task: asyncio.Task[Any] | None = None

    async def post(self) -> None:
        job = self.job_for(msgspec.json.decode(self.body, type=Ask))
        self.set_header("Content-Type", "application/x-ndjson")
        with suppress(asyncio.CancelledError, StreamClosedError):
            async with aclosing(self.events(job)) as events:
                async for line in events:
                    self.write(line)
                    await self.flush()

    def job_for(self, ask: Ask) -> Job:
        for name, value in ask.options.items():
            if name not in DECLARED or not _is_plain(value):
                raise DataError(f"The app has no option {quoted(name)} that takes {quoted(value)}.")
        keys = [key for key in (ask.data, ask.model) if key is not None]
        keys += [value for name, value in ask.options.items() if takes_file(name)]
        files, output = {str(key): self.app.uploads.files(key) for key in keys}, ""
        if ask.kind == "download":
            output = str(folder := self.app.folder / secrets.token_hex(8))
            folder.mkdir()
            self.app.outputs[folder.name] = folder
        return Job(ask, files, output)

    async def events(self, job: Job) -> AsyncGenerator[bytes, None]:
        self._task = asyncio.current_task()
        try:
            async with aclosing(self.app.workers.of(job.ask.tab).events(job)) as events:
                async for line in events:
                    yield line
        except DataError as error:
            yield msgspec.json.encode({"error": {"message": str(error)}}) + b"\n"

    def on_connection_close(self) -> None:
        super().on_connection_close()
        if self._task is not None:
            self._task.cancel()


def _is_plain(value: Any) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, list) else isinstance(value, str | int | float)


class Download(Asking):
    """A file that a job wrote, which is then deleted."""

    async def get(self, key: str) -> None:
        await self.send(key, "attachment")

    async def send(self, key: str, disposition: str) -> None:
        folder = self.app.outputs.pop(key, None)
        if folder is None or (path := next(folder.iterdir(), None)) is None:
            raise web.HTTPError(404)
        self.set_header("Content-Type", mimetypes.guess_type(path)[0] or "application/octet-stream")
        self.set_header("Content-Length", path.stat().st_size)
        self.set_header("Content-Disposition", f"{disposition}; filename*=UTF-8''{quote(path.name, errors='replace')}")
        with suppress(StreamClosedError, asyncio.CancelledError), path.open("rb") as file:
            while piece := file.read(_PIECE):
                self.write(piece)
                await self.flush()
        shutil.rmtree(folder, ignore_errors=True)


class Tutorial(Download):
    async def get(self, key: str = "tutorial") -> None:
        job = self.job_for(
            msgspec.convert({"kind": "download", "what": key, "tab": key, "language": self.language()}, Ask)
        )
        with suppress(asyncio.CancelledError):
            async for _ in self.events(job):
                pass
            await self.send(Path(job.output).name, "inline")


class Quit(Guarded):
    async def post(self) -> None:
        await self.finish({})
        self.app.quitting.set()


def application(app: App) -> web.Application:
    routes = {"?": Page, "sets": Sets, r"sets/(\w+)": Upload, "ask": Asking, r"files/(\w+)": Download}
    routes |= {"tutorial": Tutorial, "quit": Quit}
    return web.Application(
        [(f"/[^/]+/{path}", handler, {"app": app}) for path, handler in routes.items()],
        default_handler_class=Unknown,
        default_handler_args={"app": app},
        log_function=lambda _: None,
    )
