"""Starting the app, and ending it with nothing left behind."""

from __future__ import annotations

import asyncio
import secrets
import signal
import sys
import tempfile
import threading
import time
import webbrowser
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from eigenlens._app.uploads import Uploads
from eigenlens._app.workers import Workers
from eigenlens._errors import DataError
from eigenlens._text.messages import Message

# Started from an icon, the app may be forgotten. It then ends after so many seconds without a request.
_FORGOTTEN = 24 * 3600
_GLANCE_SECONDS = 60


def serve(files: list[str], port: int, browser: bool, language: str | None) -> None:
    if hasattr(signal, "SIGHUP"):  # the terminal was closed
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        # Only its owner can open this folder.
        folder = Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="eigenlens-app-", ignore_cleanup_errors=True))
        )
        workers = Workers(folder)
        stack.callback(workers.stop)
        asyncio.run(_serve(folder, workers, files, port, browser, language))


async def _serve(
    folder: Path, workers: Workers, files: list[str], port: int, browser: bool, language: str | None
) -> None:
    from tornado.httpserver import HTTPServer
    from tornado.netutil import bind_sockets

    from eigenlens._app.handlers import LARGEST_ASK, App, application

    uploads = Uploads(folder)
    given = _given(uploads, files)
    try:
        sockets = bind_sockets(port, "127.0.0.1")
    except OSError as error:
        raise DataError(
            f"The app cannot listen on port {port}: {error.strerror}. Leave it to find a free one."
        ) from None
    app = App(folder, uploads, workers, sockets[0].getsockname()[1], language, given)
    server = HTTPServer(application(app), max_body_size=LARGEST_ASK, chunk_size=1 << 20)
    server.add_sockets(sockets)
    print(f"http://127.0.0.1:{app.port}/{app.secret}/", flush=True)
    print(Message("eigenlens is at that address. Press Ctrl-C here, or Quit on the page, to end it."), flush=True)
    if browser:
        app.ticket = secrets.token_urlsafe(24)
        address = f"http://127.0.0.1:{app.port}/{app.ticket}/"
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    try:
        from eigenlens._app.page import prepare

        prepare()
        while not app.quitting.is_set() and (sys.stdout.isatty() or time.monotonic() - app.last_asked < _FORGOTTEN):
            with suppress(TimeoutError):
                await asyncio.wait_for(app.quitting.wait(), _GLANCE_SECONDS)
    finally:
        server.stop()
        workers.stop()  # or the loop would wait for the threads that read from them
        await server.close_all_connections()


def _given(uploads: Uploads, files: list[str]) -> dict[str, Any]:
    from eigenlens._sources.files.globs import find_files

    models = [name for name in files if name.lower().endswith(".pca")]
    if len(models) > 1 or "-" in files:
        raise DataError("The app opens files, and at most one saved model.")
    find_files(files)
    sets = {"model": models, "data": [name for name in files if name not in models]}
    return {
        role: {"set": uploads.given(names), "names": [Path(name).name or name for name in names]}
        for role, names in sets.items()
        if names
    }
