"""Replacing a file so that a reader sees all of the old content or all of the new."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Final

from hird_codegen.beam.stamps import FileMemo

_CONTENTS: Final = FileMemo[bytes | None](most_bytes=32 << 20)


def write_atomically(path: Path, data: bytes) -> None:
    draft = path.with_name(f".hird-{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(data)
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def read_if_file(path: Path) -> bytes | None:
    """The content of a readable, regular file. Anything else, such as a pipe, gives None."""
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError:
        return None


def current_content(path: str) -> bytes | None:
    """Like `read_if_file`, but a file that is known to be unchanged is not read again."""
    return _CONTENTS.get(path, lambda: read_if_file(Path(path)))
