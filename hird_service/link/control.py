"""Starting, stopping and looking at the daemon on purpose. Failures are `OSError`s."""

from __future__ import annotations

import time
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import Any, Final

from hird_service import __version__
from hird_service.base.caller import this_caller
from hird_service.link import lock, sockets
from hird_service.link.place import NotRunningError, Place

_EXIT_SECONDS: Final = 5
_POLL_SECONDS: Final = 0.005


def start(place: Place) -> int:
    """Return the daemon's process id, once it is ready."""
    details = {"caller": this_caller()}
    # One that is just now leaving closes the connection, and the second try starts its successor.
    with suppress(ConnectionError), closing(sockets.connect_or_start(place)) as connection:
        return int(sockets.exchange(place, connection, "start", details)[0])
    with closing(sockets.connect_or_start(place)) as connection:
        return int(sockets.exchange(place, connection, "start", details)[0])


def status(place: Place) -> dict[str, Any]:
    with (
        suppress(NotRunningError, ConnectionError),
        closing(place.connect()) as daemon,
    ):
        return dict(sockets.exchange(place, daemon, "status")[0])
    return {
        "running": False,
        "pid": None,
        "version": __version__,
        "rss_bytes": 0,
        "clients": 0,
        "programs": [],
        "queries": {},
    }


def stop(place: Place) -> int | None:
    """End the daemon, by force if it does not answer. Return the process id that it had."""
    import psutil

    try:
        place.require_private()
    except FileNotFoundError:
        return None
    pid, willing = lock.holder(place), False
    with suppress(OSError), closing(place.connect()) as connection:
        pid, willing = sockets.exchange(place, connection, "stop")[0], True
    if pid is None:
        return None
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        deadline = time.monotonic() + (_EXIT_SECONDS if willing else 0)
        # Not `wait`: where nobody reaps orphans, as in many containers, a zombie stays for good.
        while time.monotonic() < deadline + _EXIT_SECONDS:
            # It shows as a zombie while its other threads are still ending, and hold the lock.
            if process.status() == psutil.STATUS_ZOMBIE and lock.holder(place) != pid:
                break
            # Only the lock says that the number is the daemon's, and not since given to another.
            if time.monotonic() >= deadline and lock.holder(place) == pid:
                process.kill()
            time.sleep(_POLL_SECONDS)
    lock.clear_if_dead(place)
    return pid


def idle_seconds(env: Mapping[str, str]) -> float | None:
    """`$HIRD_DAEMON_IDLE`, if it is a number of seconds."""
    try:
        seconds = float(env.get("HIRD_DAEMON_IDLE", ""))
    except ValueError:
        return None
    return seconds if seconds >= 0 else None
