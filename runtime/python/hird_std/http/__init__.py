"""The built-in handlers of `Std.Http`. A program that uses one side imports only its library."""

from __future__ import annotations

from typing import Any


async def fetch(call_id: str, **request: Any) -> object:
    from hird_std.http import client

    return await client.fetch(client.Request(**request), call_id)


async def accept(**settings: Any) -> object:
    from hird_std.http import server

    return await server.accept(server.Settings(**settings))


async def respond(id: str, response: dict[str, Any], failure: str | None) -> None:
    from hird_std.http import server

    await server.respond(id, server.Response(**response), failure)
