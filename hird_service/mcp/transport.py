"""The SDK's message streams, over the connection to a relay.

The SDK's own stdio transport would leave a malformed line unanswered, and drop the answers that are
in flight when the input ends.
"""

from __future__ import annotations

import asyncio
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import suppress

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.server import Server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from hird_service.link import jsonrpc
from hird_service.link.framing import LineFraming, Stream
from hird_service.link.outlet import Outlet
from hird_service.mcp.ledger import Ledger


class Transport:
    def __init__(self, connection: socket.socket, outlet: Outlet) -> None:
        self._connection = connection
        self._outlet = outlet
        self._owed: Ledger[None] = Ledger()
        self._answered = asyncio.Event()

    async def serve(self, server: Server[None]) -> None:
        """Return once the input has ended and all is answered, or the relay is gone."""
        to_server, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, from_server = anyio.create_memory_object_stream[SessionMessage]()
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._carry_in, to_server)
            tasks.start_soon(self._carry_out, from_server)
            await server.run(incoming, outgoing, server.create_initialization_options())

    async def _carry_in(self, server: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
        with server:
            async for body in self._bodies():
                try:
                    plain = jsonrpc.decode(body)
                    if "method" not in plain:
                        continue  # an answer, though we ask nothing
                    message = _typed(plain)
                except jsonrpc.MalformedError as malformed:
                    self._outlet.write(malformed.answer)
                else:
                    self._owed.note(plain, None)
                    await server.send(SessionMessage(message))
            while self._owed and not self._outlet.broken:
                self._answered.clear()
                with anyio.move_on_after(Outlet.PULSE_SECONDS):
                    await self._answered.wait()

    async def _carry_out(self, server: MemoryObjectReceiveStream[SessionMessage]) -> None:
        with server:
            async for sent in server:
                message = sent.message
                self._outlet.write(_encoded(message))
                if isinstance(message, types.JSONRPCResponse | types.JSONRPCError):
                    self._owed.settle(message.id)
                    self._answered.set()

    async def _bodies(self) -> AsyncIterator[bytes]:
        loop = asyncio.get_running_loop()
        arrived: asyncio.Queue[bytes | None] = asyncio.Queue()

        def read() -> None:
            with suppress(RuntimeError):  # the loop has ended first
                with suppress(OSError):
                    for body in LineFraming().messages(Stream(self._connection.recv)):
                        assert isinstance(body, bytes)  # the relay has applied the limit
                        if body.strip():
                            loop.call_soon_threadsafe(arrived.put_nowait, body)
                loop.call_soon_threadsafe(arrived.put_nowait, None)

        threading.Thread(target=read, name="hird-mcp-reader", daemon=True).start()
        while (body := await arrived.get()) is not None:
            yield body


def _typed(plain: jsonrpc.Json) -> types.JSONRPCMessage:
    kind = types.JSONRPCRequest if "id" in plain else types.JSONRPCNotification
    try:
        return kind.model_validate(plain, by_name=False)
    except ValidationError:
        reason = "`params` must be an object"
        raise jsonrpc.MalformedError(jsonrpc.INVALID_REQUEST, reason, plain.get("id")) from None


def _encoded(message: types.JSONRPCMessage) -> bytes:
    if not isinstance(message, types.JSONRPCResponse):
        return jsonrpc.encode(**message.model_dump(by_alias=True, exclude_unset=True))
    body = jsonrpc.encode(id=message.id, result=message.result)
    if content := message.result.get("content"):
        # A tool's text is its structured result too. That is put in only here, because pydantic
        # refuses a value as deep as the IR of a long function.
        return b'%b,"structuredContent":%b}}' % (body[:-2], content[0]["text"].encode())
    return body
