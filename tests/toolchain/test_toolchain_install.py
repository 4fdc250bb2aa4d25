"""`hird toolchain install`, against a conda channel that the test serves on loopback."""

import hashlib
import io
import json
import os
import pty
import signal
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

ARCHIVE = "erlang-27.1-0.tar.bz2"
RECORD = {"name": "erlang", "version": "27.1", "build": "0", "build_number": 0, "depends": []}


def package(erl_script):
    files = {"bin/erl": f"#!/bin/sh\n{erl_script}\n", "releases/27/OTP_VERSION": "27.1\n"}
    files["info/files"] = "\n".join(files)
    files["info/index.json"] = json.dumps({**RECORD, "subdir": "noarch"})
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


class Channel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/channel"
        self.files = {}
        self.downloads = 0
        self.may_send = threading.Event()
        self.may_send.set()
        self.publish(package("exit 0"))

    def publish(self, archive):
        record = {**RECORD, "size": len(archive), "sha256": hashlib.sha256(archive).hexdigest()}
        index = {"info": {"subdir": "noarch"}, "packages": {ARCHIVE: record}}
        self.files = {"repodata.json": json.dumps(index).encode(), ARCHIVE: archive}

    def handle_error(self, request, client_address):
        """Some tests end the client in the middle of a download."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/channel/noarch/")
        if name == ARCHIVE:
            self.server.downloads += 1
            self.server.may_send.wait()
        body = self.server.files.get(name, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_HEAD(self):
        self.send_error(404)

    def log_message(self, *args):
        """Keep the test's output to the point."""


@pytest.fixture
def channel():
    with Channel() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.may_send.set()
        server.shutdown()


@pytest.fixture
def data(hird, tmp_path):
    """Where the managed copy goes, on a machine with no other Erlang."""
    home = tmp_path / "a user's ðata"
    hird.env.update(HIRD_ERL="", PATH=str(tmp_path), XDG_DATA_HOME=str(home), NO_PROXY="127.0.0.1")
    return home / "hird/erlang"


@pytest.fixture
def install(channel, data):
    return ("toolchain", "install", "--channel", channel.url)


def attempts(data):
    return list(data.glob("otp-*"))


def test_it_is_fetched_once_and_then_used(hird, install, channel, data):
    found = f"Erlang/OTP 27.1 at {data}/current/bin/erl"
    first = hird(*install)
    assert (first.returncode, first.stdout) == (0, f"installed: {found}\n"), first.stderr
    assert "\r" not in first.stderr
    assert hird(*install).stdout == f"already installed: {found}\n"
    assert hird("toolchain", "status").stdout == f"{found} (the managed copy)\n"
    assert channel.downloads == 1


def test_a_terminal_gets_a_progress_bar(hird, install):
    screen, terminal = pty.openpty()
    try:
        assert hird(*install, stderr=terminal).returncode == 0
        assert "━" * 24 in os.read(screen, 4096).decode()
    finally:
        os.close(screen)
        os.close(terminal)


def test_a_second_install_waits_for_the_first(hird, install, channel, data, wait_until):
    channel.may_send.clear()
    first = hird.start(*install)
    wait_until(lambda: channel.downloads)
    second = hird.start(*install)
    assert "Waiting for another install" in second.stderr.readline()
    channel.may_send.set()
    assert (first.wait(60), second.wait(60)) == (0, 0)
    assert (channel.downloads, len(attempts(data))) == (1, 1)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_an_interrupted_install_leaves_nothing(hird, install, channel, data, wait_until, how):
    channel.may_send.clear()
    process = hird.start(*install)
    wait_until(lambda: channel.downloads)
    os.killpg(process.pid, how)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert attempts(data) == []
    assert hird("toolchain", "status").returncode == 1
    channel.may_send.set()
    assert hird(*install).returncode == 0


def test_what_a_power_cut_left_is_cleared_away(hird, install, data):
    (data / "otp-old/bin").mkdir(parents=True)
    (data / "current").symlink_to("otp-old")
    assert hird(*install).returncode == 0
    assert attempts(data) == [(data / "current").resolve()] != [data / "otp-old"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda channel: channel.files.clear(), "Check the network connection"),
        (lambda channel: channel.files.update({ARCHIVE: package("altered")}), "could not fetch"),
        (lambda channel: channel.files.update({"repodata.json": b"{}"}), "has no Erlang/OTP"),
        (lambda channel: channel.publish(package("echo no libc; exit 1")), "start here: no libc"),
    ],
    ids=["no channel", "wrong checksum", "no package", "does not boot"],
)
def test_a_failure_names_its_cause_and_leaves_nothing(hird, install, channel, data, spoil, message):
    spoil(channel)
    done = hird(*install)
    assert done.returncode == 1
    assert message in done.stderr
    assert [path.name for path in data.iterdir() if path.suffix != ".lock"] == []


def test_a_data_folder_that_cannot_be_made_is_named(hird, install, data):
    data.parents[1].write_text("a file")
    done = hird(*install)
    assert done.returncode == 1
    assert f"cannot install into {data}" in done.stderr


def test_without_the_extra_it_says_how_to_get_it(hird, install, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['rattler'] = None\n")
    done = hird(*install, env={"PYTHONPATH": tmp_path})
    assert done.returncode == 1
    assert "needs the `toolchain` extra" in done.stderr
