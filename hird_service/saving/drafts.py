"""New content is written beside its file, reaches the disk, and only then takes the file's name."""

from __future__ import annotations

import os
import stat
from contextlib import suppress


def replace_file(path: str, data: bytes) -> None:
    """Create or replace the file that `path` leads to. A crash leaves the old or the new, whole."""
    target = os.path.realpath(path)
    try:
        old = os.stat(target)
    except FileNotFoundError:
        old = None
    draft = f"{unused_stem_beside(target)}.tmp"
    try:
        write_draft(draft, data, old)
        os.replace(draft, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise


def unused_stem_beside(path: str) -> str:
    """Hidden, so that nothing takes a draft for a module."""
    return os.path.join(os.path.dirname(path), f".hird-{os.urandom(8).hex()}")


def write_draft(path: str, data: bytes, like: os.stat_result | None) -> None:
    """Create `path`, with the owner and the permissions of the file that it is to replace."""
    mode = 0o666 if like is None else 0o600
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(data)
        file.flush()
        if like is not None:
            _take_over(path, like)
        os.fsync(file.fileno())


def _take_over(path: str, like: os.stat_result) -> None:
    for owner in (like.st_uid, -1):  # only root may give a file away, but its group can stay
        with suppress(OSError, AttributeError):
            os.chown(path, owner, like.st_gid)
            break
    os.chmod(path, stat.S_IMODE(like.st_mode))
