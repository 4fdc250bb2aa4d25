"""The host's side of the protocol, which runtime/README.md describes."""

from __future__ import annotations

import atexit
import importlib
import io
import os
import sys
import threading
import traceback
from contextlib import suppress
from functools import partial

from hird_host import terms
from hird_host.backend import Backend, Crash, Function, Source
from hird_host.keeper import REPLIES, REQUESTS
from hird_host.shapes import Shape, Signature, read_signature
from hird_host.terms import Term
from hird_host.walk import Mismatch
from hird_host.workers import Workers
from hird_tools import ToolError
from hird_tools._mismatch import brief

_SAVED = "HIRD_SAVED_"
_SUMMARY_CHARACTERS = 2000


def serve(backend_name: str) -> None:
    """Serve calls until the run ends. The backend is the module `hird_host.NAME_backend`."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    _restore_environment()
    _Host(importlib.import_module(f"hird_host.{backend_name}_backend").backend()).run()


class _Host:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._functions: dict[tuple[str, bytes], Function] = {}
        self._workers = Workers(self._send)
        self._sending = threading.Lock()
        for descriptor in (REQUESTS, REPLIES):
            os.set_inheritable(descriptor, False)

    def run(self) -> None:
        self._workers.submit(partial(self._load, self._receive()))
        threading.Thread(target=self._listen, name="hird-requests", daemon=True).start()
        self._workers.lend_main_thread()

    def _listen(self) -> None:
        with suppress(EOFError):
            while (request := self._receive()) != "stop":
                try:
                    self._workers.submit(partial(self._answer, *request))
                except RuntimeError as failure:
                    self._send(_reply(request[0], ("crash", _explain(failure))))
        try:
            self._backend.close()
        finally:
            if not self._workers.release_main_thread():
                atexit._run_exitfuncs()
                _flush()
                os._exit(0)

    def _receive(self) -> Term:
        return terms.decode(self._read(int.from_bytes(self._read(4), "big")))

    def _read(self, size: int) -> bytes:
        chunks = []
        while size:
            if not (chunk := os.read(REQUESTS, min(size, 1 << 16))):
                raise EOFError
            chunks.append(chunk)
            size -= len(chunk)
        return b"".join(chunks)

    def _send(self, reply: bytearray) -> None:
        _flush()
        rest = memoryview(len(reply).to_bytes(4, "big") + reply)
        with self._sending, suppress(BrokenPipeError):  # `_listen` hears of the run's end too
            while rest:
                rest = rest[os.write(REPLIES, rest) :]

    def _load(self, sources: list[Term]) -> bytearray:
        problems = []
        for module, path, shown, externs in sources:
            try:
                self._backend.load(Source(module, os.fsdecode(path)))
            except BaseException as failure:
                names = b", ".join(name for name, _ in externs) or module.encode()
                problems.append(b"%s (%s): %s" % (names, shown, _explain(failure)))
                continue
            for name, function in externs:
                try:
                    bound = self._backend.bind(module, function.decode())
                    self._functions[module, function] = bound
                except BaseException as failure:
                    problems.append(b"%s (%s): %s" % (name, shown, _explain(failure)))
        return terms.encode(("loaded", problems))

    def _answer(
        self, number: int, target: tuple[str, bytes], types: bytes, args: Term
    ) -> bytearray:
        try:
            outcome = self._call(self._functions[target], read_signature(types), args)
        except BaseException as failure:  # `sys.exit` in a tool is that call's failure alone
            outcome = ("crash", _explain(failure))
        return _reply(number, outcome)

    def _call(self, function: Function, signature: Signature, args: Term) -> Term:
        try:
            result = function(signature, args)
        except ToolError as error:
            outcome = _mismatch("err", Mismatch("no error", brief(error.value)))
            for shape in signature.errors:
                outcome = self._outcome("err", signature, shape, error.value)
                if outcome[0] == "err":
                    break
            if not signature.errors:
                _explain(error)
            return outcome
        return self._outcome("ok", signature, signature.output, result)

    def _outcome(self, kind: str, signature: Signature, shape: Shape, value: object) -> Term:
        try:
            return (kind, self._backend.reader(signature).convert(shape, value))
        except Mismatch as mismatch:
            return _mismatch(kind, mismatch)


def _restore_environment() -> None:
    """Undo what starting Erlang changed. The launcher saves `=` and the value, or `-` if unset."""
    for name in [name for name in os.environ if name.startswith(_SAVED)]:
        saved = os.environ.pop(name)
        original = os.fsdecode(bytes.fromhex(name.removeprefix(_SAVED)))
        if saved.startswith("="):
            os.environ[original] = saved[1:]
        else:
            os.environ.pop(original, None)


def _reply(number: int, outcome: Term) -> bytearray:
    """The caller decodes its own outcome, so one that Erlang cannot hold fails only that call."""
    return terms.encode((number, bytes(terms.encode(outcome))))


def _mismatch(kind: str, mismatch: Mismatch) -> Term:
    path = [step if isinstance(step, int) else _utf8(step) for step in mismatch.path]
    return ("mismatch", kind, _utf8(mismatch.expected), _utf8(mismatch.found), path)


def _explain(failure: BaseException) -> bytes:
    """Print the traceback from the user's first frame, and return a summary for the report."""
    if isinstance(failure, Crash):
        return _utf8(str(failure))
    report = traceback.TracebackException.from_exception(failure)
    home = os.path.dirname(__file__)
    own = [index for index, frame in enumerate(report.stack) if frame.filename.startswith(home)]
    del report.stack[: max(own, default=-1) + 1]
    _flush()
    with suppress(OSError), open(2, "wb", closefd=False) as stderr:
        stderr.write(_utf8("".join(report.format())))
    return _utf8(f"{type(failure).__name__}: {report}"[:_SUMMARY_CHARACTERS].removesuffix(": "))


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):  # a tool may have closed or replaced it
            stream.flush()
