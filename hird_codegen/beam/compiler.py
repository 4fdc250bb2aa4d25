"""An emulator that stays up and compiles Erlang, several times faster than a fresh `erlc`."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Final

from hird_codegen.beam.units import SERVER_SOURCE, BuildError, Compiled, Unit

_ARGUMENTS: Final = (
    *("+Bi", "+fnu", "+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none"),
    *("-boot", "no_dot_erlang", "-noinput", "-eval"),
    "{ok, M, Beam} = compile:noenv_file(hird_compile_server, [binary, no_copt, no_ssa_opt]),"
    ' code:load_binary(M, "", Beam), M:serve().',
)
_LOG: Final = "stderr.log"
# Text that a wrapper script prints would read as a length above this.
_MAX_REPLY_BYTES: Final = 1 << 29
_EXIT_SECONDS: Final = 2


class ErlangCompiler:
    """Starts its emulator when first needed, and again if that has died. Safe across threads.

    The emulator ends when its input closes, so it never outlives this process.
    """

    def __init__(self, erl: Path) -> None:
        self.boots = 0
        self._erl = erl
        self._lock = threading.Lock()
        self._server: _Server | None = None

    def compile(
        self,
        units: Sequence[Unit],
        env: Mapping[str, str],
        surroundings: tuple[Path, Path] | None = None,
    ) -> dict[str, Compiled]:
        """Compile `units` side by side, and return the results by name.

        `surroundings` is where to find headers and parse transforms. A transform is the user's
        code and stays loaded, so give it only to a compiler that the user's own process owns.
        """
        if not units:
            return {}
        places = [os.fsencode(place) for place in surroundings or ("", "")]
        # Longest first, so that no core is left with a large module at the end.
        ordered = sorted(units, key=lambda unit: -len(unit.source))
        fields = [field for name, source in ordered for field in (name.encode(), source, *places)]
        with self._lock:
            try:
                server = self._running_server(env, keep_libraries=surroundings is not None)
                server.send(fields)
                replies = [server.receive() for _ in units]
            except BaseException:
                self.close()
                raise
        return {name.decode(): Compiled(beam, said.decode()) for name, beam, said in replies}

    def close(self) -> None:
        """End the emulator, even in the middle of another thread's `compile`."""
        server, self._server = self._server, None
        if server is not None:
            server.stop()

    def _running_server(self, env: Mapping[str, str], *, keep_libraries: bool) -> _Server:
        if self._server is not None and not self._server.usable():
            self.close()
        if self._server is None:
            # The user's ERL_ variables would change results that are cached without them.
            kept = {
                name: value
                for name, value in env.items()
                if not name.startswith("ERL_")
                or name == "ERL_ROOTDIR"
                or (name == "ERL_LIBS" and keep_libraries)
            }
            try:
                self._server = _Server(self._erl, {**kept, "ERL_CRASH_DUMP_SECONDS": "0"})
            except OSError as failure:
                raise BuildError(f"cannot start {self._erl} to compile: {failure}") from None
            self.boots += 1
        return self._server


class _Server:
    """One emulator, its scratch folder, and the packets of `hird_compile_server.erl`."""

    def __init__(self, erl: Path, env: Mapping[str, str]) -> None:
        self._erl = erl
        self._scratch = Path(tempfile.mkdtemp(prefix="hird-compile-"))
        try:
            shutil.copy(SERVER_SOURCE, self._scratch)
            with open(self._scratch / _LOG, "wb") as log:
                self._process = subprocess.Popen(
                    [erl, *_ARGUMENTS],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    cwd=self._scratch,
                    env=env,
                    start_new_session=True,
                )
        except OSError:
            shutil.rmtree(self._scratch, ignore_errors=True)
            raise
        assert self._process.stdin is not None and self._process.stdout is not None
        self._requests: IO[bytes] = self._process.stdin
        self._replies: IO[bytes] = self._process.stdout

    def usable(self) -> bool:
        return self._process.poll() is None and self._scratch.is_dir()

    def send(self, fields: Sequence[bytes]) -> None:
        try:
            self._requests.write(_sized(b"".join(map(_sized, fields))))
            self._requests.flush()
        except BrokenPipeError:
            pass  # `receive` says why

    def receive(self) -> list[bytes]:
        header = self._replies.read(4)
        size = int.from_bytes(header)
        if len(header) < 4 or size > _MAX_REPLY_BYTES:
            raise self._broken(header)
        packet = self._replies.read(size)
        if len(packet) < size:
            raise self._broken(header + packet)
        fields, at = [], 0
        while at < size:
            end = at + 4 + int.from_bytes(packet[at : at + 4])
            fields.append(packet[at + 4 : end])
            at = end
        return fields

    def stop(self) -> None:
        try:
            self._process.kill()
            self._process.wait()
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)
        # Behind a wrapper script, the kill misses the emulator, and this is what ends it.
        with suppress(OSError):
            self._requests.close()
        self._replies.close()

    def _broken(self, received: bytes) -> BuildError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        said = received + self._replies.readline(400) if received[:1] >= b" " else b""
        with suppress(OSError):
            said += (self._scratch / _LOG).read_bytes()[-400:]
        detail = " ".join(said.decode(errors="replace").split())
        if "undef" in detail and "noenv_file" in detail:
            detail = "this Erlang lacks the `compiler` application"
        status = self._process.returncode
        how = "answered wrongly" if status is None else f"stopped with status {status}"
        return BuildError(f"the Erlang compiler ({self._erl}) {how}{detail and ': '}{detail}")


def _sized(data: bytes) -> bytes:
    return len(data).to_bytes(4) + data
