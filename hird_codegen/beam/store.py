"""The cache folder: sealed entries under a size cap. Whatever its state, it changes only speed.

An entry is the file `SECTION/KEY`: a hash of the key and the content, then the content, so damage
and misplacement both show. Entries are replaced whole, so no reader or writer takes a lock.

The file `LEDGER` is as many bytes long as the entries take blocks. Writers append to it, and only
the one that finds it over the cap walks the folder.
"""

from __future__ import annotations

import os
import re
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Final, Literal, get_args

from hird_codegen.files import replace_file

Section = Literal["beam", "check"]

MAX_BYTES: Final = 512 << 20
LEDGER: Final = "hird-usage"

_BLOCK: Final = 4096
_SEAL_BYTES: Final = sha256().digest_size
_KEPT_BY_EVICTION: Final = 0.75
_SECONDS_BETWEEN_TOUCHES: Final = 600
_OUR_NAME: Final = re.compile(r"[0-9a-f]{64}|\.hird-[0-9a-f]{16}\.tmp")
_WARILY: Final = sum(getattr(os, flag, 0) for flag in ("O_NONBLOCK", "O_NOFOLLOW", "O_BINARY"))


def cache_folder(env: Mapping[str, str], cwd: str) -> Path | None:
    """The cache folder for a request, or None if its environment names no place for one."""
    # Not platformdirs: that reads this process's environment, and `env` may be a client's.
    if chosen := env.get("HIRD_CACHE_DIR"):
        return Path(cwd, chosen)
    for variable, below in (("XDG_CACHE_HOME", ""), ("LOCALAPPDATA", ""), ("HOME", ".cache")):
        base = Path(env.get(variable, ""))
        if base.is_absolute():
            return base / below / "hird"
    return None


class Store:
    def __init__(self, folder: Path, max_bytes: int = MAX_BYTES) -> None:
        self.folder = folder
        self._max_bytes = max_bytes

    def get(self, section: Section, key: bytes) -> bytes | None:
        path = os.path.join(self.folder, section, key.hex())
        try:
            with open(path, "rb", buffering=0, opener=_open_warily) as file:
                status = os.fstat(file.fileno())
                if not stat.S_ISREG(status.st_mode) or status.st_size > self._max_bytes:
                    return None
                entry = file.readall()
        except OSError:
            return None
        seal, content = entry[:_SEAL_BYTES], entry[_SEAL_BYTES:]
        if seal != sha256(key + content).digest():
            return None
        if abs(time.time() - status.st_mtime) > _SECONDS_BETWEEN_TOUCHES:
            with suppress(OSError):
                os.utime(path)
        return content

    def put(self, section: Section, key: bytes, content: bytes) -> None:
        entry = sha256(key + content).digest() + content
        path = self.folder / section / key.hex()
        with suppress(OSError):
            try:
                replace_file(path, entry)
            except FileNotFoundError:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.parent.mkdir(mode=0o700, exist_ok=True)
                replace_file(path, entry)
            self._account_for(_blocks(len(entry)))

    def state(self, section: Section) -> object:
        """A value that changes when an entry comes or goes."""
        try:
            status = os.stat(self.folder / section)
        except OSError:
            return self.folder
        return self.folder, status.st_ino, status.st_mtime_ns

    def clean(self) -> tuple[int, int]:
        """Remove every entry, and nothing else. Return how many went, and their bytes."""
        entries = list(self._entries())
        for _, _, path in entries:
            with suppress(FileNotFoundError):
                os.unlink(path)
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(self.folder / LEDGER)
        for section in get_args(Section):
            with suppress(OSError):
                os.rmdir(self.folder / section)
        return len(entries), sum(size for _, size, _ in entries)

    def _account_for(self, blocks: int) -> None:
        with open(self.folder / LEDGER, "ab", buffering=0, opener=_open_warily) as ledger:
            ledger.write(bytes(blocks))
            used = ledger.tell()
            # A ledger that was empty is new or lost, and knows nothing of the entries before it.
            if used == blocks or used * _BLOCK > self._max_bytes:
                ledger.truncate(self._evict())

    def _evict(self) -> int:
        """Remove the entries least lately used, if over the cap, and return the blocks left."""
        entries = sorted(self._entries())
        used = sum(_blocks(size) for _, size, _ in entries)
        # Going well below the cap keeps the next walk far off.
        for _, size, path in entries:
            if used * _BLOCK <= self._max_bytes * _KEPT_BY_EVICTION:
                break
            with suppress(OSError):
                os.unlink(path)
            used -= _blocks(size)
        return used

    def _entries(self) -> Iterator[tuple[int, int, str]]:
        """The time of last use, size and path of each entry, and of drafts left by a crash."""
        for section in get_args(Section):
            with (
                suppress(FileNotFoundError, NotADirectoryError),
                os.scandir(self.folder / section) as found,
            ):
                for file in found:
                    if _OUR_NAME.fullmatch(file.name) and not file.is_dir(follow_symlinks=False):
                        with suppress(FileNotFoundError):
                            status = file.stat(follow_symlinks=False)
                            yield status.st_mtime_ns, status.st_size, file.path


def _blocks(size: int) -> int:
    return size // _BLOCK + 1


def _open_warily(path: str, flags: int) -> int:
    return os.open(path, flags | _WARILY, 0o666)
