"""`Fetch`: one request, on a pool of connections that all calls share."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, Final, NamedTuple

import httpx2

from hird_servers.secrets import Secrets
from hird_std import secret
from hird_std.http import headers
from hird_tools import Ctor, ToolError

_SECRETS: Final = Secrets()
"""Those that have been sent, since a server may repeat one in any later response."""
_SENT: Final[set[str]] = set()
_LONGEST_MS: Final = 10**12


class Request(NamedTuple):
    method: str
    url: str
    headers: list[tuple[str, str]]
    secrets: list[dict[str, Any]]
    body: str
    timeout: int
    max_body: int
    redirects: int


async def fetch(request: Request, call_id: str) -> dict[str, object]:
    try:
        outgoing = _outgoing(request, call_id)
        seconds = max(0, min(request.timeout, _LONGEST_MS)) / 1000
        return await asyncio.wait_for(_exchange(outgoing, request), seconds)
    except asyncio.TimeoutError:
        raise ToolError(Ctor("TimedOut")) from None
    except (headers.InvalidHeader, httpx2.InvalidURL, UnicodeError) as failure:
        raise _error("InvalidRequest", failure) from None
    except (httpx2.ConnectError, httpx2.ProxyError) as failure:
        raise _error("Unreachable", failure) from None
    except httpx2.HTTPError as failure:
        raise _error("BadResponse", failure) from None


def _error(name: str, why: object) -> ToolError:
    return ToolError(Ctor(name, _SECRETS.hide(str(why) or type(why).__name__)))


def _outgoing(request: Request, call_id: str) -> httpx2.Request:
    if not headers.TOKEN.fullmatch(request.method):
        raise _error("InvalidRequest", f"{request.method!r} cannot be a method")
    url = httpx2.URL(request.url)
    if not _is_fetchable(url):
        raise _error("InvalidRequest", "the URL needs http:// or https://, a host and a valid port")
    lines = headers.encoded([*request.headers, *map(_secret_header, request.secrets)])
    outgoing = _client().build_request(
        request.method, url, headers=lines, content=request.body.encode()
    )
    if outgoing.method in ("POST", "PATCH"):  # a resume repeats a call under the same id
        outgoing.headers.setdefault("idempotency-key", call_id)
    return outgoing


def _is_fetchable(url: httpx2.URL) -> bool:
    return url.scheme in ("http", "https") and bool(url.host) and 0 <= (url.port or 0) <= 65535


def _secret_header(entry: dict[str, Any]) -> tuple[str, str]:
    name, value = entry["secret"].fields[0], secret.value_of(entry["secret"])
    if not value:
        raise ToolError(Ctor("MissingSecret", name))
    if name not in _SENT:
        _SENT.add(name)
        _SECRETS.add(name, value, from_environment=True)
    return entry["header"], entry["prefix"] + value


@cache
def _client() -> httpx2.AsyncClient:
    """It keeps no cookies, so that a request is all that its record says."""
    return httpx2.AsyncClient(
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=32),
        timeout=None,
    )


async def _exchange(outgoing: httpx2.Request, request: Request) -> dict[str, object]:
    origin, left = (outgoing.url.scheme, outgoing.url.netloc), request.redirects
    while True:
        response = await _client().send(outgoing, stream=True)
        try:
            if response.next_request is None or left <= 0:
                return await _read(response, request.max_body)
        finally:
            await response.aclose()
        outgoing, left = response.next_request, left - 1
        if not _is_fetchable(outgoing.url):
            raise _error("BadResponse", "it redirects to a URL that is not HTTP")
        if (outgoing.url.scheme, outgoing.url.netloc) != origin:
            for entry in request.secrets:
                outgoing.headers.pop(entry["header"], None)


async def _read(response: httpx2.Response, most: int) -> dict[str, object]:
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > most:
            raise ToolError(Ctor("TooLarge"))
    hide = _SECRETS.hide_in_result
    lines = [(hide(name), hide(value)) for name, value in headers.decoded(response.headers.raw)]
    text = _text(body, response.charset_encoding or "utf-8")
    return {"status": response.status_code, "headers": lines, "body": hide(text)}


def _text(body: bytearray, charset: str) -> str:
    with suppress(LookupError, ValueError):  # some codecs give half a surrogate pair
        return body.decode(charset, "replace").encode(errors="replace").decode()
    return body.decode(errors="replace")
