"""One compiling emulator, its scratch folder, and the packets of `hird_compile_server.erl`."""

from __future__ import annotations

import os
import selectors
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from hird_codegen.beam.units import SERVER_SOURCE, BuildError
from hird_codegen.files import Stamp, stamp_of

_ARGUMENTS: Final = (
    *("+Bi", "+fnu", "+sbwt", "none", "+sbwtdcpu", "none", "+sbwtdio", "none"),
    *("+scl", "false", "+swt", "very_low"),  # spread over the cores at once
    *("-boot", "no_dot_erlang", "-noinput", "-eval"),
    "{ok, M, Beam} = compile:noenv_file(hird_compile_server, [binary, no_copt, no_ssa_opt]),"
    ' code:load_binary(M, "", Beam), M:serve().',
)
_LOG: Final = "stderr.log"
# Text that a wrapper script prints would read as a length above this.
_MAX_REPLY_BYTES: Final = 1 << 29
_BOOT_SECONDS: Final = 60
_EXIT_SECONDS: Final = 2
_TICK_SECONDS: Final = 0.1


class EmulatorLostError(BuildError):
    """It was killed, or it worked and then died or hung: another one may well succeed."""


class Emulator:
    """It ends when its input closes, so it never outlives this process.

    One thread uses it at a time. Any other may call `kill`.
    """

    def __init__(self, erl: Path, env: Mapping[str, str]) -> None:
        self._erl = erl
        self._compiler: tuple[bytes, Stamp | None] | None = None
        self._received = bytearray()
        self._scratch = _make_scratch(env)
        try:
            shutil.copy(SERVER_SOURCE, self._scratch)
            with open(self._scratch / _LOG, "wb") as log:
                self._process = subprocess.Popen(
                    [erl, *_ARGUMENTS],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    cwd=self._scratch,
                    env=env,
                    start_new_session=True,
                )
        except BaseException:
            shutil.rmtree(self._scratch, ignore_errors=True)
            raise
        assert self._process.stdin is not None and self._process.stdout is not None
        self._requests, self._replies = self._process.stdin, self._process.stdout
        os.set_blocking(self._requests.fileno(), False)

    def usable(self) -> bool:
        """Whether it is alive, and the compiler that it has loaded is still the installed one."""
        if self._compiler is None or self._process.poll() is not None:
            return False
        path, stamp = self._compiler
        return self._scratch.is_dir() and stamp_of(path) == stamp

    def exchange(
        self, fields: Sequence[bytes], patience: float, checkpoint: Callable[[], None]
    ) -> Iterator[list[bytes]]:
        """Send a request, and yield replies for as long as the caller takes them.

        A working emulator pulses, so `patience` bounds its silence and not a compilation.
        """
        unsent = memoryview(_sized(b"".join(map(_sized, fields))))
        silence = 0.0  # counted in ticks, so that a suspended machine is no hang
        with selectors.DefaultSelector() as selector:
            selector.register(self._replies, selectors.EVENT_READ)
            selector.register(self._requests, selectors.EVENT_WRITE)
            while silence < (patience if self._compiler else _BOOT_SECONDS):
                checkpoint()
                ready = selector.select(_TICK_SECONDS)
                silence = 0 if ready else silence + _TICK_SECONDS
                for key, _ in ready:
                    if key.fileobj is self._replies:
                        yield from self._receive()
                    elif not (unsent := self._send(unsent)):
                        selector.unregister(self._requests)
        raise self._failure("does not answer")

    def kill(self) -> None:
        if self._process.returncode is None:
            with suppress(OSError):  # the group, because `erl` may be a wrapper script
                os.killpg(self._process.pid, signal.SIGKILL)
        # Here too, because the process may end before the thread that would call `stop` runs.
        shutil.rmtree(self._scratch, ignore_errors=True)

    def stop(self) -> None:
        try:
            self.kill()
            self._process.wait()
        finally:
            shutil.rmtree(self._scratch, ignore_errors=True)
            self._requests.close()
            self._replies.close()

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._requests.fileno(), unsent) :]
        except BlockingIOError:
            return unsent
        except BrokenPipeError:
            return unsent[:0]  # `_receive` says why

    def _receive(self) -> Iterator[list[bytes]]:
        chunk = os.read(self._replies.fileno(), 1 << 16)
        if not chunk:
            raise self._broken()
        self._received += chunk
        while len(self._received) >= 4:
            size = int.from_bytes(self._received[:4])
            if size > _MAX_REPLY_BYTES:
                raise self._broken()
            if len(self._received) < 4 + size:
                return
            fields = _fields(bytes(self._received[4 : 4 + size]))
            del self._received[: 4 + size]
            if len(fields) == 1:
                self._compiler = (fields[0], stamp_of(fields[0]))
            elif fields:
                yield fields

    def _broken(self) -> BuildError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        status = self._process.returncode
        how = "answered wrongly" if status is None else f"stopped with status {status}"
        return self._failure(how)

    def _failure(self, how: str) -> BuildError:
        said = self._received[:400] if self._received[:1] >= b" " else bytearray()
        with suppress(OSError):
            said += b" " + (self._scratch / _LOG).read_bytes()[-400:]
        detail = " ".join(said.decode(errors="replace").split())
        if "undef" in detail and "noenv_file" in detail:
            detail = "this Erlang lacks the `compiler` application"
        lost = self._compiler is not None or (self._process.returncode or 0) < 0
        kind = EmulatorLostError if lost else BuildError
        return kind(f"the Erlang compiler ({self._erl}) {how}{detail and ': '}{detail}")


def _make_scratch(env: Mapping[str, str]) -> Path:
    # Not `tempfile`'s own choice: that is made once, from this process's environment.
    *preferred, last = filter(os.path.isabs, (env.get("TMPDIR", ""), "/tmp", "/var/tmp"))
    for parent in preferred:
        with suppress(OSError):
            return Path(tempfile.mkdtemp(prefix="hird-compile-", dir=parent))
    return Path(tempfile.mkdtemp(prefix="hird-compile-", dir=last))


def _sized(data: bytes) -> bytes:
    return len(data).to_bytes(4) + data


def _fields(packet: bytes) -> list[bytes]:
    fields, at = [], 0
    while at < len(packet):
        end = at + 4 + int.from_bytes(packet[at : at + 4])
        fields.append(packet[at + 4 : end])
        at = end
    return fields
