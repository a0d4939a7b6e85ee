"""The app's server as a process, and requests to it."""

import http.client
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlsplit


class Server:
    def __init__(self, process, temporary):
        self.process, self.address = process, process.stdout.readline().strip()
        parts = urlsplit(self.address)
        self.port, self.root, self.temporary = parts.port, parts.path, temporary

    def send(self, method, path, body=None, headers=()):
        """`path` is under the secret, unless it starts with a slash."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method, path if path.startswith("/") else self.root + path, body, dict(headers))
        return connection.getresponse()

    def upload(self, files):
        key = json.load(self.send("POST", "sets", {}))["set"]
        for name, content in files.items():
            content = content.read_bytes() if isinstance(content, Path) else content.encode()
            assert self.send("PUT", f"sets/{key}?name={quote(name, safe='')}", content).status == 200
        return key

    def ask(self, kind, **question):
        """All its events, as one."""
        events = [json.loads(line) for line in self.send("POST", "ask", {"kind": kind, **question})]
        return {name: value for event in events for name, value in event.items()}

    def download(self, what, **question):
        return self.send("GET", "files/" + self.ask("download", what=what, **question)["file"]).read()


@contextmanager
def served(temporary, *arguments, **environment):
    """`temporary` is the folder in which it makes its own."""
    temporary.mkdir(exist_ok=True)
    words = [sys.executable, "-m", "eigenlens", "app", *([] if "BROWSER" in environment else ["--no-browser"])]
    settings = os.environ | {"TMPDIR": str(temporary)} | environment
    with subprocess.Popen([*words, *map(str, arguments)], stdout=subprocess.PIPE, text=True, env=settings) as process:
        try:
            yield Server(process, temporary)
        finally:
            process.terminate()
