"""Starting, stopping and looking at the daemon on purpose. Failures are `OSError`s."""

from __future__ import annotations

import time
from contextlib import closing, suppress
from typing import Any, Final

from hird_service import __version__
from hird_service.caller import this_caller
from hird_service.daemon import link, lock
from hird_service.daemon.place import Place

_EXIT_SECONDS: Final = 5
_POLL_SECONDS: Final = 0.005


def start(place: Place) -> int:
    """Return the daemon's process id, once it is ready."""
    details = {"caller": this_caller()}
    # One that is just now leaving closes the connection, and the second try starts its successor.
    with suppress(ConnectionError), closing(link.connect_or_start(place)) as connection:
        return int(link.exchange(place, connection, "start", details)[0])
    with closing(link.connect_or_start(place)) as connection:
        return int(link.exchange(place, connection, "start", details)[0])


def status(place: Place) -> dict[str, Any]:
    with suppress(link.NotRunningError, ConnectionError), closing(link.connect(place)) as daemon:
        return dict(link.exchange(place, daemon, "status")[0])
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
    with suppress(OSError), closing(link.connect(place)) as connection:
        pid, willing = link.exchange(place, connection, "stop")[0], True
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
