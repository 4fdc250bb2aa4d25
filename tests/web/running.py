"""A program that serves HTTP, and a site for it to call."""

import contextlib
import gzip
import http.client
import json
import re
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

from tests.replay.stage import LOG, Stage
from tests.support.waiting import PATIENCE_SECONDS

TOKEN = "s3cret-0f-the-tests"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Program(Stage):
    """A copy of `source` in the test's folder."""

    def __init__(self, hird, source, **env):
        self.hird, self.folder = hird, hird.cwd
        self.log, self.trace = self.folder / LOG, self.folder / f"{LOG}.trace"
        self.source = Path(shutil.copy(source, self.folder))
        hird.env = {name: it for name, it in hird.env.items() if "proxy" not in name.lower()}
        hird.env.update(env)

    def listen(self, *options):
        process = self.start(*options)
        self.wait(process, lambda _: "listening" in self.said())
        self.port = int(re.search(r"listening on http://127.0.0.1:(\d+)", self.said())[1])
        return process

    def said(self):
        return self._read("stderr")

    def made(self, tool):
        return [call for call in self.calls() if call["tool"] == tool]

    def begin(self, path, body=None, headers=None):
        """Send a request, and leave its response to `answer`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        return connection

    def ask(self, path, body=None, headers=None):
        return answer(self.begin(path, body, headers))

    def connect(self, data):
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE_SECONDS)
        connection.sendall(data)
        return connection

    def assert_keeps(self, secret):
        for path in self.folder.rglob("*"):
            assert not path.is_file() or secret.encode() not in path.read_bytes(), path


def answer(connection):
    with contextlib.closing(connection):
        response = connection.getresponse()
        return response.status, response.read().decode()


def status_of(connection):
    with connection, connection.makefile("rb") as lines:
        return int(lines.readline().split()[1])


class Site(ThreadingHTTPServer):
    """`seen` has each request. One for `/hold` is answered once `released` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Pages)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.seen, self.released = [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients are killed in the middle of their requests."""

    def server_close(self):
        self.released.set()
        self.shutdown()
        super().server_close()


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        seen = {name.lower(): value for name, value in self.headers.items()} | {"body": body}
        self.server.seen.append(seen)
        path, _, target = self.path.partition("?to=")
        match path:
            case "/echo":
                self._send(200, json.dumps(seen).encode(), {"Set-Cookie": "visited=yes"})
            case "/move":
                self._send(302, b"", {"Location": unquote(target)})
            case "/latin":
                self._send(200, b"h\xe5ll", {"Content-Type": "text/plain; charset=latin-1"})
            case "/binary":
                self._send(200, b"a\xff", {"Content-Type": "text/plain; charset=zlib"})
            case "/packed":
                self._send(200, gzip.compress(bytes(100_000)), {"Content-Encoding": "gzip"})
            case "/garbage":
                self.wfile.write(f"{seen['authorization']}\r\n\r\n".encode())
            case "/hold":
                self.server.released.wait(PATIENCE_SECONDS)
                self._send(200, b"", {})
            case _:
                self._send(404, b"missing", {})

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
