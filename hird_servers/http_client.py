"""The HTTP client under the SDK's transport. It waits out a 429, and mends ill-formed text."""

from __future__ import annotations

import json
import time
from collections.abc import AsyncIterator, Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Final

import anyio
import httpx2

from hird_servers.replies import well_formed

_MOST_WAIT_SECONDS: Final = 600
_FIRST_PAUSE_SECONDS: Final = 0.25
_LONGEST_PAUSE_SECONDS: Final = 30


class HttpClient(httpx2.AsyncClient):
    def __init__(
        self,
        headers: Mapping[str, str],
        connect_seconds: float,
        is_awaited: Callable[[str], bool],
        on_refusal: Callable[[str], None],
    ) -> None:
        """`is_awaited` is asked of a call id. `on_refusal` hears what the SDK's errors omit."""
        super().__init__(
            headers=headers,
            timeout=httpx2.Timeout(None, connect=connect_seconds),
            limits=httpx2.Limits(max_connections=None),
        )
        self._is_awaited, self._on_refusal = is_awaited, on_refusal

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await super().send(request, **options)
        if request.method == "POST":
            waited, pause = 0.0, _FIRST_PAUSE_SECONDS
            while response.status_code == 429:
                seconds = max(pause, _retry_after(response))
                if (waited := waited + seconds) > _MOST_WAIT_SECONDS:
                    break
                await response.aclose()
                await anyio.sleep(seconds)
                if self._is_abandoned(request):
                    return httpx2.Response(429, request=request)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
                response = await super().send(request, **options)
            if await _has_lost_session(response):
                response.status_code = 404
            if response.status_code in (401, 403, 404, 429):
                self._on_refusal(f"HTTP {response.status_code} {response.reason_phrase}")
        if response.status_code != 200:
            return response
        headers = response.headers.copy()
        for name in ("content-encoding", "content-length"):
            headers.pop(name, None)
        return httpx2.Response(200, headers=headers, stream=_Mended(response), request=request)

    def _is_abandoned(self, request: httpx2.Request) -> bool:
        message = json.loads(request.content)
        is_call = message.get("method") == "tools/call"
        return is_call and not self._is_awaited(message["params"]["_meta"]["call_id"])


def _retry_after(response: httpx2.Response) -> float:
    header = response.headers.get("retry-after", "")
    try:
        date = parsedate_tz(header)
        return mktime_tz(date) - time.time() if date else float(header)
    except (ValueError, OverflowError):
        return 0


async def _has_lost_session(response: httpx2.Response) -> bool:
    """The protocol has 404 for this, but many servers answer 400 and say so in words."""
    if response.status_code != 400 or "mcp-session-id" not in response.request.headers:
        return False
    return b"session" in (await response.aread()).lower()


class _Mended(httpx2.AsyncByteStream):
    """A body, line by line, since no character or escape runs over a line's end."""

    def __init__(self, response: httpx2.Response) -> None:
        self._response = response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        unfinished = bytearray()
        async for chunk in self._response.aiter_bytes():
            if end := max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1:
                yield _mended(unfinished + chunk[:end])
                unfinished.clear()
            unfinished += chunk[end:]
        yield _mended(unfinished)

    async def aclose(self) -> None:
        await self._response.aclose()


def _mended(lines: bytearray) -> bytes:
    return well_formed(lines.decode(errors="replace")).encode()
