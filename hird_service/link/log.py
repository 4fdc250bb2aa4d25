"""The log, which is also the daemon's standard error. The daemons of one folder share it."""

import os
import time
from contextlib import suppress
from io import FileIO

MAX_BYTES = 512 << 10
_MAX_ENTRY_BYTES = 32 << 10


def opened(path: str) -> FileIO:
    trim(path)
    return FileIO(path, "a", opener=lambda name, flags: os.open(name, flags, 0o600))


def write(path: str, text: str) -> None:
    """Add an entry. A log that cannot be written is no reason to fail."""
    data = text.rstrip().encode("utf-8", "backslashreplace")
    if len(data) > _MAX_ENTRY_BYTES:
        data = data[: _MAX_ENTRY_BYTES // 2] + b"\n...\n" + data[-_MAX_ENTRY_BYTES // 2 :]
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    with suppress(OSError), opened(path) as file:
        file.write(f"{stamp} [{os.getpid()}] ".encode() + data + b"\n")


def trim(path: str) -> None:
    """Drop the older half of a full log, in place, since others have it open."""
    with suppress(OSError):
        if os.path.getsize(path) > MAX_BYTES - 2 * _MAX_ENTRY_BYTES:
            with open(path, "r+b") as file:
                file.seek(-MAX_BYTES // 2, os.SEEK_END)
                kept = file.read().partition(b"\n")[2]
                file.seek(0)
                file.write(kept)
                file.truncate()
