"""Compiled modules, shared between builds. Whatever state it is in, it changes only speed."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Final

from hird_codegen.beam.atomic import read_if_file, write_atomically
from hird_codegen.beam.units import SERVER_SOURCE, Compiled, Unit

_SEAL_BYTES: Final = sha256().digest_size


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


class BuildCache:
    """An entry is a seal, the compiler's messages, a zero byte and the BEAM file.

    The seal is a hash of the entry's key and the rest, so damage and misplacement both show.
    """

    def __init__(self, folder: Path | None, erlang_identity: str) -> None:
        self._folder = None if folder is None else folder / "beam"
        # The server's source holds the compiler's options.
        self._salt = sha256(ascii(erlang_identity).encode() + SERVER_SOURCE.read_bytes()).digest()

    def get(self, unit: Unit) -> Compiled | None:
        if self._folder is None:
            return None
        key = self._key(unit)
        entry = read_if_file(self._folder / key.hex()) or b""
        seal, content = entry[:_SEAL_BYTES], entry[_SEAL_BYTES:]
        if seal != sha256(key + content).digest():
            return None
        messages, _, beam = content.partition(b"\0")
        return Compiled(beam, messages.decode())

    def put(self, unit: Unit, compiled: Compiled) -> None:
        if self._folder is None or "\0" in compiled.messages:
            return
        key = self._key(unit)
        content = compiled.messages.encode() + b"\0" + compiled.beam
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._folder / key.hex(), sha256(key + content).digest() + content)

    def _key(self, unit: Unit) -> bytes:
        return sha256(self._salt + unit.name.encode() + b"\0" + unit.source).digest()
