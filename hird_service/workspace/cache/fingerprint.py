"""Which compiler made an entry, by the content of its code and not by its place or its dates."""

from __future__ import annotations

import sys
from functools import cache
from hashlib import sha256
from typing import Final

from hird_service.base.fingerprint import ROOT, code_stamps

_CODE: Final = (".py", ".peg", ".so", ".pyd", ".hird")


@cache
def code_fingerprint() -> str:
    """The fingerprint as it was when first asked for, which is that of the running code."""
    return installed_fingerprint()


def installed_fingerprint() -> str:
    """The fingerprint of the code now on disk. Raises `OSError` in the middle of an upgrade."""
    # The interpreter brings the Unicode tables that names and messages depend on.
    digest = sha256(f"{sys.implementation.name} {sys.version_info[:2]}".encode())
    for path in sorted(code_stamps()):
        place = path.removeprefix(f"{ROOT}/")
        if "/" in place and place.endswith(_CODE):
            with open(path, "rb", buffering=0) as file:
                code = file.readall()
            digest.update(ascii((place, len(code))).encode() + code)
    return digest.hexdigest()
