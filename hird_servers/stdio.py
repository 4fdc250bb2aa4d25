"""A server as a child process: a transport for the SDK's client.

The SDK's own shows a server's output with its secrets, and leaves the server running if this
process is killed. Here a shell waits on a pipe that only this process holds, and kills the
server's whole process group once that closes, for whatever reason.
"""

from __future__ import annotations

import asyncio
import json
import math
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, Final, cast

import anyio
from mcp.shared.message import SessionMessage
from mcp.types import PARSE_ERROR, ErrorData, JSONRPCError, jsonrpc_message_adapter

from hird_servers.entry import ServerError, StdioEntry
from hird_servers.replies import well_formed
from hird_servers.secrets import Secrets

_STDIN, _STDOUT, _STDERR = range(3)
_REAPER: Final = ("/bin/sh", "-c", 'read -r group || exit; read -r _; kill -s KILL -- "-$group"')
_EXIT_SECONDS: Final = 1.0
_SIGNAL_SECONDS: Final = 0.3


@asynccontextmanager
async def stdio_transport(
    entry: StdioEntry, secrets: Secrets, on_end: Callable[[], None]
) -> AsyncIterator[Any]:
    """Start the server, and give the streams of its messages. `on_end` hears of their end."""
    server = _Server(secrets, on_end)
    outgoing, unsent = anyio.create_memory_object_stream[SessionMessage]()

    async def send_all() -> None:
        async for each in unsent:
            server.send(each.message.model_dump_json(by_alias=True, exclude_unset=True))

    try:
        await server.start(entry)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(send_all)
            yield server.messages, outgoing
            tasks.cancel_scope.cancel()
    finally:
        unsent.close()
        with anyio.CancelScope(shield=True):
            await server.stop()


class _Server(asyncio.SubprocessProtocol):
    def __init__(self, secrets: Secrets, on_end: Callable[[], None]) -> None:
        self._received, self.messages = anyio.create_memory_object_stream[SessionMessage](math.inf)
        self._secrets = secrets
        self._on_end = on_end
        self._unfinished = {_STDOUT: bytearray(), _STDERR: bytearray()}
        self._process: asyncio.SubprocessTransport | None = None
        self._gone = asyncio.get_running_loop().create_future()
        watched, lifeline = os.pipe()
        self._lifeline = open(lifeline, "wb", buffering=0)  # noqa: SIM115
        with open(watched, "rb") as stdin:
            quiet = subprocess.DEVNULL
            self._reaper = subprocess.Popen(
                _REAPER, stdin=stdin, stdout=quiet, stderr=quiet, start_new_session=True
            )

    async def start(self, entry: StdioEntry) -> None:
        try:
            await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                entry.command,
                *entry.args,
                env=entry.env,
                cwd=entry.cwd,
                start_new_session=True,
            )
        except OSError as failure:
            raise ServerError(f"cannot start `{entry.command}`: {failure.strerror}") from None

    def send(self, message: str) -> None:
        if self._process and not (stdin := _stdin(self._process)).is_closing():
            stdin.write(message.encode() + b"\n")

    async def stop(self) -> None:
        """Close the server's input, then signal it, and then kill it."""
        if self._process:
            _stdin(self._process).close()
            await asyncio.wait([self._gone], timeout=_EXIT_SECONDS)
            if self._process.get_returncode() is None:
                with suppress(OSError):
                    os.killpg(self._process.get_pid(), signal.SIGTERM)
                await asyncio.wait([self._gone], timeout=_SIGNAL_SECONDS)
        self._lifeline.close()
        self._reaper.wait()
        if self._process:
            await asyncio.wait([self._gone], timeout=_SIGNAL_SECONDS)
            self._process.close()
        self._received.close()
        self.messages.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._process = cast(asyncio.SubprocessTransport, transport)
        self._lifeline.write(b"%d\n" % self._process.get_pid())

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._unfinished[fd] += data
        if b"\n" in data:
            *lines, self._unfinished[fd] = self._unfinished[fd].split(b"\n")
            for line in lines:
                self._line_received(fd, line)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if rest := self._unfinished.pop(fd, None):
            self._line_received(fd, rest)
        if fd == _STDOUT:
            self._received.close()
            self._on_end()

    def process_exited(self) -> None:
        self._lifeline.close()  # its children could hold its output open, and calls would hang

    def connection_lost(self, exc: Exception | None) -> None:
        self._gone.set_result(None)

    def _line_received(self, fd: int, line: bytearray) -> None:
        text = line.decode(errors="replace")
        if fd == _STDOUT and (start := text.find('{"jsonrpc"')) > 0 and text.lstrip()[0] != "{":
            self._show(text[:start])  # printed with no line end, just before a message
            text = text[start:]
        if fd == _STDOUT and (message := _message(text)):
            with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                self._received.send_nowait(message)
        else:
            self._show(text)

    def _show(self, line: str) -> None:
        with suppress(OSError):  # a closed stderr is no fault of the server's
            print(self._secrets.hide(line), file=sys.stderr, flush=True)


def _stdin(process: asyncio.SubprocessTransport) -> asyncio.WriteTransport:
    return cast(asyncio.WriteTransport, process.get_pipe_transport(_STDIN))


def _message(line: str) -> SessionMessage | None:
    """What a line of stdout says, or None if it was merely printed."""
    try:
        document = json.loads(well_formed(line))
    except (ValueError, RecursionError):
        return None
    if not isinstance(document, dict) or "jsonrpc" not in document:
        return None
    try:
        return SessionMessage(jsonrpc_message_adapter.validate_python(document, by_name=False))
    except ValueError:
        if "method" in document or type(document.get("id")) not in (int, str):
            return None
        error = ErrorData(code=PARSE_ERROR, message="its reply is not JSON-RPC")
        return SessionMessage(JSONRPCError(jsonrpc="2.0", id=document["id"], error=error))
