"""Every Erlang name that generated code uses. Results are source text unless they say otherwise.

No Hirð name holds an `@`, so a name made with one cannot meet a name of the program.
"""

import re
from functools import lru_cache
from hashlib import sha256
from typing import Final

from hird_queries.ids import DeclId
from hird_queries.names import snake

BOOT_MODULE: Final = "hird_boot"

_RESERVED: Final = re.compile(
    "after|and|andalso|band|begin|bnot|bor|bsl|bsr|bxor|case|catch|cond|div|else|end|fun|if|let"
    "|maybe|not|of|or|orelse|receive|rem|try|when|xor"
)
_BARE_ATOM: Final = re.compile("[a-z][A-Za-z0-9_@]*")
_PLAIN_MODULE: Final = re.compile(r"[A-Za-z0-9]+(\.(?!(?i:actor|sup)\.)[A-Z][A-Za-z0-9]*)*")
"""A folder named `actor` or `sup` would give the name of a callback module."""
_DEFINED_IN_EVERY_MODULE: Final = ("module_info", "record_info")
_LONGEST_ATOM: Final = 255
_LONGEST_STEM: Final = 230
"""Leaves room for a file's extension, or for what Erlang adds when it names a function's funs."""


@lru_cache(maxsize=8192)
def atom(name: str) -> str:
    """A label, child id or other name that keeps its spelling."""
    name = _within(_LONGEST_ATOM, name)
    if _BARE_ATOM.fullmatch(name) and not _RESERVED.fullmatch(name):
        return name
    return "'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'"


@lru_cache(maxsize=8192)
def tag(name: str) -> str:
    """The atom for a constructor or a tool."""
    return atom(snake(name))


def function(name: str) -> str:
    return atom(f"{name}@" if name in _DEFINED_IN_EVERY_MODULE else name)


def callee(target_module: str, name: str, caller_module: str | None) -> str:
    """How code in `caller_module` (`None` for an actor's or supervisor's) names a function."""
    # Erlang reads a local call of `is_record` as a record test, whatever the module defines.
    if target_module == caller_module and name != "is_record":
        return function(name)
    return f"{module(target_module)}:{function(name)}"


def helper(owner: str, purpose: str, ordinal: int) -> str:
    """A function that the generator adds for the sake of `owner`."""
    suffix = f"@{ordinal}" if ordinal > 1 else ""
    return atom(_within(_LONGEST_STEM, f"{owner}@{purpose}{suffix}"))


@lru_cache(maxsize=1024)
def module(name: str) -> str:
    """A module's atom, which needs no quotes and is a file name on every system."""
    if _PLAIN_MODULE.fullmatch(name):
        spelling = "@".join(snake(segment) for segment in name.split("."))
    else:
        spelling = f"{re.sub('[^a-z0-9]', '_', snake(name))}@{_digest(name)}"
    return _within(_LONGEST_STEM, f"hird@{spelling}")


def callback_module(decl: DeclId) -> str:
    """The Erlang module of an actor or a supervisor."""
    kind = "actor" if decl.kind == "actor" else "sup"
    return _within(_LONGEST_STEM, f"{module(decl.module)}@{kind}@{snake(decl.name)}")


def tests_module(name: str) -> str:
    """The Erlang module of a Hirð module's tests."""
    return _within(_LONGEST_STEM, f"{module(name)}@@tests")


def test_function(name: str) -> str:
    return f"test@{_digest(name)}"


def distinct_extern(name: str, file: str) -> str:
    """For one of several Erlang externs of the same name. It is not source text."""
    return _within(_LONGEST_STEM, f"{name}@{_digest(file)}")


@lru_cache(maxsize=8192)
def variable_stem(name: str) -> str:
    """`unit_price` as `UnitPrice`. It holds no underscore, which is left for `variable`."""
    stem = "".join(word[:1].upper() + word[1:] for word in name.split("_"))
    return (stem if stem[:1].isalpha() else f"V{stem}")[:_LONGEST_STEM]


def variable(stem: str, ordinal: int) -> str:
    return stem if ordinal == 1 else f"{stem}_{ordinal}"


def _within(limit: int, name: str) -> str:
    if len(name) <= limit:
        return name
    digest = _digest(name)
    return f"{name[: limit - len(digest) - 1]}@{digest}"


def _digest(name: str) -> str:
    return sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:10]
