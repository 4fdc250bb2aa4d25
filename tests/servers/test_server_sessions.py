"""One session with a server: what it survives, and what it leaves behind."""

import asyncio
import json
import os
import socket
from contextlib import asynccontextmanager

import pytest
import uvicorn
from mcp.server import MCPServer

from hird_servers.connection import Connection
from hird_servers.entry import ServerError, read_entry
from hird_servers.secrets import Secrets
from tests.servers.processes import is_running

ADMITTED = {"Authorization": "Bearer open-sesame"}


@asynccontextmanager
async def connected(path):
    secrets = Secrets()
    connection = Connection(read_entry(path, os.environ, secrets), secrets)
    try:
        async with asyncio.timeout(20):
            await connection.ready()
            yield connection
    finally:
        await connection.close()


def call(path, tool, **arguments):
    async def once():
        async with connected(path) as connection:
            return await connection.call(tool, arguments, "id")

    return asyncio.run(once())


def test_a_server_that_ignores_the_end_is_killed_with_its_children(write_entry, wait_until):
    pids = call(write_entry(), "linger").content[0].text.split()
    wait_until(lambda: not any(is_running(int(pid)) for pid in pids))


def test_a_protocol_error_shows_no_secret(write_entry, capsys):
    entry = write_entry(env={"FIRST": "correct horse", "SECOND": "battery staple"})
    with pytest.raises(ServerError, match=r"error -32603: bad \$\{FIRST} \$\{SECOND}$"):
        call(entry, "leak", how="protocol")
    assert "horse" not in capsys.readouterr().err


def test_a_reply_that_is_not_mcp_fails_its_call(write_entry):
    with pytest.raises(ServerError, match="not MCP: content"):
        call(write_entry(), "reply", json='{"content": 3}')


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_ten_megabytes_go_there_and_back(write_entry, http_url, transport):
    entry = write_entry(url=http_url, headers=ADMITTED) if transport == "http" else write_entry()
    text = "x" * 10_000_000
    assert json.loads(call(entry, "echo", text=text).content[0].text) == {"text": text}


def test_a_dropped_http_connection_fails_its_call(write_entry, http_url):
    with pytest.raises(ServerError, match="closed the connection"):
        call(write_entry(url=http_url, headers=ADMITTED), "die", softly=True)


def test_a_429_that_would_take_too_long_fails_its_call(write_entry, http_url):
    entry = write_entry(url=http_url, headers=ADMITTED)
    with pytest.raises(ServerError, match="the server answered HTTP 429"):
        call(entry, "echo", name="for ever", statuses=[429, 429])


def test_an_address_where_nothing_listens_is_reported(write_entry):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(ServerError, match="cannot reach the server"):
            call(write_entry(url=f"http://127.0.0.1:{ours.getsockname()[1]}/mcp"), "pid")


def test_calls_overlap_and_are_cancelled_on_the_sdks_own_http_server(write_entry):
    server = MCPServer("meeting")
    everyone = asyncio.Barrier(20)

    @server.tool()
    async def meet(guest: int) -> int:
        await everyone.wait()
        return guest

    started, cancelled = asyncio.Event(), asyncio.Event()

    @server.tool()
    async def hang() -> None:
        started.set()
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    async def scenario(listener):
        web = uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_config=None))
        serving = asyncio.create_task(web.serve([listener]))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        try:
            async with connected(write_entry(url=url)) as connection:
                hanging = asyncio.create_task(connection.call("hang", {}, "id"))
                await started.wait()
                hanging.cancel()
                await cancelled.wait()
                calls = [connection.call("meet", {"guest": n}, str(n)) for n in range(20)]
                return await asyncio.gather(*calls)
        finally:
            web.should_exit = True
            await serving

    with socket.create_server(("127.0.0.1", 0)) as listener:
        replies = asyncio.run(scenario(listener))
    assert [reply.structured_content for reply in replies] == [{"result": n} for n in range(20)]
