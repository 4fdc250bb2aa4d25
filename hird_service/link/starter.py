"""Starting the daemon, once, however many clients find it missing.

The client that gets the lock also opens the socket, and hands both to the new process. So everyone
can connect at once and wait in line, and a daemon that fails to start closes their connections.
"""

import _socket
import os
import subprocess
import sys
import time
from contextlib import ExitStack

from hird_service.base.fingerprint import ROOT, library_folders
from hird_service.link import lock, log
from hird_service.link.place import NotRunningError, Place

_PATIENCE_SECONDS = 5
_POLL_SECONDS = 0.005
_BACKLOG = 512
_MAIN = f"{ROOT}/hird_service/daemon/__main__.py"
# What the interpreter itself may need. Each request brings its own settings.
_INHERITED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "HIRD_DAEMON_IDLE")


def start_and_connect(place: Place) -> _socket.socket:
    os.makedirs(place.folder, 0o700, exist_ok=True)
    place.require_private()
    os.chmod(place.folder, 0o700)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (held := lock.try_lock(place)) is None:
        try:
            return place.connect()
        except NotRunningError:
            if time.monotonic() > deadline:
                raise TimeoutError("a daemon holds the lock, but has no socket") from None
            time.sleep(_POLL_SECONDS)

    with ExitStack() as ours:
        ours.callback(os.close, held)
        lock.remove(place.socket, place.silence)
        listener = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        ours.callback(listener.close)
        place.at_socket(listener.bind)
        os.chmod(place.socket, 0o600)
        listener.listen(_BACKLOG)
        # First, so that the daemon never finds itself without a client.
        connection = place.connect()
        try:
            _spawn(place, held, listener.fileno())
        except BaseException:
            connection.close()
            raise
        return connection


def _spawn(place: Place, held: int, listener: int) -> None:
    # -I: nothing is imported from any user's directory or PYTHONPATH.
    python = [sys.executable, "-I", "-X", "utf8", *(["-B"] if sys.dont_write_bytecode else [])]
    arguments = [place.fingerprint, str(held), str(listener), *library_folders()]
    env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    with log.opened(place.log) as output:
        # This ends as soon as it has forked, which leaves the daemon nobody's child.
        subprocess.run(
            [*python, _MAIN, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd="/",
            env={**env, "HIRD_DAEMON_DIR": place.folder, "PATH": os.defpath},
            pass_fds=(held, listener),
            start_new_session=True,
        )
