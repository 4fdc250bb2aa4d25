"""Calling compiled Hirð functions in one emulator that stays up for many cases.

Python's values stand for the terms of the same shape. A `str` is a binary, a `dict` a record,
`None` is `None`, and `ctor("some", 1)` is `Some(1)`.
"""

import ast
import struct
import subprocess
from pathlib import Path

SERVER = Path(__file__).with_name("std_server.erl")


class Atom(str):
    pass


def ctor(tag, *fields):
    return (Atom(tag), *fields) if fields else Atom(tag)


def some(value):
    return ctor("some", value)


class Emulator:
    """`emulator.module("std@list").take([1, 2], 1)` calls a pure function of a build."""

    def __init__(self, erl, build):
        start = f'{{ok, M}} = compile:file("{SERVER}"), M:serve().'
        self._process = subprocess.Popen(
            [erl, "-noinput", "-boot", "no_dot_erlang", "-eval", start],
            cwd=build,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def module(self, name):
        return _Module(self, Atom(f"hird@{name}"))

    def call(self, module, function, arguments):
        request = b"\x83" + _external((module, function, arguments))
        self._process.stdin.write(struct.pack(">I", len(request)) + request)
        self._process.stdin.flush()
        (size,) = struct.unpack(">I", self._process.stdout.read(4))
        outcome, value = ast.literal_eval(self._process.stdout.read(size).decode())
        assert outcome == "returned", value
        return value

    def close(self):
        with self._process:
            self._process.kill()


class _Module:
    def __init__(self, emulator, name):
        self._emulator, self._name = emulator, name

    def __getattr__(self, function):
        if function.startswith("_"):  # Hypothesis probes for its printing hooks.
            raise AttributeError(function)
        return lambda *arguments: self._emulator.call(self._name, Atom(function), list(arguments))


def _external(value):
    """Erlang's external term format."""
    match value:
        case None | bool():
            return _external(Atom(str(value).lower()))
        case Atom():
            return struct.pack(">BH", 118, len(value)) + value.encode()
        case str():
            return struct.pack(">BI", 109, len(value.encode())) + value.encode()
        case int():
            digits = abs(value).to_bytes(value.bit_length() // 8 + 1, "little")
            return struct.pack(">BIB", 111, len(digits), value < 0) + digits
        case float():
            return struct.pack(">Bd", 70, value)
        case tuple():
            return struct.pack(">BI", 105, len(value)) + b"".join(map(_external, value))
        case list():
            return struct.pack(">BI", 108, len(value)) + b"".join(map(_external, value)) + b"j"
        case dict():
            fields = (_external(Atom(label)) + _external(item) for label, item in value.items())
            return struct.pack(">BI", 116, len(value)) + b"".join(fields)
    raise TypeError(value)
