"""Headers on their way out, which text must not break out of, and on their way in."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cache
from typing import Final

from hird_std import secret

TOKEN: Final = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL: Final = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
# The length of the body decides these, so that no header can make part of it a second message.
_FRAMING: Final = frozenset(["content-length", "transfer-encoding"])
_CREDENTIAL_NAME: Final = re.compile(
    r"(?i)(?:^|[-_])(?:auth|authorization|authentication|cookie|credentials?|jwt|key|pass|session)"
    r"(?:$|[-_])|apikey|passw|secret|token"
)
_NO_CREDENTIALS: Final = frozenset(["idempotency-key", "x-idempotency-key"])
_SHORTEST_KNOWN: Final = 6


class InvalidHeader(Exception):
    """Its message never holds the value, which may be a secret."""


def encoded(headers: Iterable[tuple[str, str]]) -> list[tuple[bytes, bytes]]:
    lines = []
    for name, value in headers:
        if not TOKEN.fullmatch(name):
            raise InvalidHeader(f"{name!r} cannot be the name of a header")
        if _CONTROL.search(value):
            raise InvalidHeader(f"the header `{name}` holds a line end or a control character")
        if name.lower() not in _FRAMING:
            lines.append((name.lower().encode(), os.fsencode(value.strip(" \t"))))
    return lines


def decoded(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[str, str]]:
    return [(name.decode("latin-1").lower(), _text(value)) for name, value in headers]


def without_credentials(
    headers: Iterable[tuple[str, str]], further: Iterable[str]
) -> list[tuple[str, str]]:
    named = {name.lower() for name in further}
    return [
        (name, secret.concealed(value) if name in named or _is_credential(name) else hidden(value))
        for name, value in headers
    ]


def hidden(value: str) -> str:
    """Conceal a credential of this process's own, wherever a client has put it.

    So is whatever looks like a digest, or one that was copied from a log would pass for its secret.
    """
    bare = secret.without_scheme(value)
    if bare in _own_credentials() or bare.startswith(secret.DIGEST_PREFIX):
        return secret.concealed(value)
    return value


def _is_credential(name: str) -> bool:
    return name not in _NO_CREDENTIALS and _CREDENTIAL_NAME.search(name) is not None


@cache
def _own_credentials() -> frozenset[str]:
    values = (secret.without_scheme(os.environ[it]) for it in os.environ if _is_credential(it))
    return frozenset(it for it in values if len(it) >= _SHORTEST_KNOWN and not os.path.isabs(it))


def _text(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("latin-1")
