"""Which compiler made an entry, by the content of its code and not by its place or its dates."""

from __future__ import annotations

import os
import sys
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Final

from hird_codegen.resources import runtime_dir

_PACKAGES: Final = ("hird_db", "hird_queries", "hird_codegen", "hird_service")
_CODE: Final = (".py", ".peg", ".so", ".pyd")


@cache
def code_fingerprint() -> str:
    """The fingerprint as it was when first asked for, which is that of the running code."""
    return installed_fingerprint()


def installed_fingerprint() -> str:
    """The fingerprint of the code now on disk. Raises `OSError` in the middle of an upgrade."""
    # The interpreter brings the Unicode tables that names and messages depend on.
    digest = sha256(f"{sys.implementation.name} {sys.version_info[:2]}".encode())
    site = Path(__file__).parents[3]
    roots = [*[(site / package, _CODE) for package in _PACKAGES], (runtime_dir(), (".hird",))]
    for root, suffixes in roots:
        for folder, below, names in os.walk(root):
            below[:] = sorted(set(below) - {"__pycache__", "_bundled"})
            for name in sorted(names):
                if name.endswith(suffixes) and not name.startswith("."):
                    with open(os.path.join(folder, name), "rb", buffering=0) as file:
                        code = file.readall()
                    place = (root.name, folder[len(str(root)) :], name, len(code))
                    digest.update(ascii(place).encode() + code)
    return digest.hexdigest()
