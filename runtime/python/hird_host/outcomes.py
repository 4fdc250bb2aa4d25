"""What a call returned or raised, as the protocol's `Outcome`."""

from __future__ import annotations

import os
import sys
import traceback
from contextlib import suppress

from hird_host.backend import Crash
from hird_host.results import FromPython
from hird_host.shapes import Shape, Signature
from hird_host.terms import Term
from hird_host.walk import Mismatch
from hird_tools import ToolError
from hird_tools._mismatch import brief

_SUMMARY_CHARACTERS = 2000


def of_result(reader: FromPython, signature: Signature, result: object) -> Term:
    return _converted("ok", reader, signature.output, result)


def of_failure(reader: FromPython, signature: Signature, failure: BaseException) -> Term:
    if not isinstance(failure, ToolError):
        return ("crash", explain(failure))
    if not signature.errors:
        explain(failure)
        return _mismatch("err", Mismatch("no error", brief(failure.value)))
    for shape in signature.errors:
        outcome = _converted("err", reader, shape, failure.value)
        if outcome[0] != "mismatch":
            break
    return outcome


def explain(failure: BaseException) -> bytes:
    """Print the traceback from the user's first frame, and return a summary for the report."""
    if isinstance(failure, Crash):
        return _utf8(str(failure))
    report = traceback.TracebackException.from_exception(failure)
    home = os.path.dirname(__file__)
    own = [index for index, frame in enumerate(report.stack) if frame.filename.startswith(home)]
    del report.stack[: max(own, default=-1) + 1]
    flush_output()
    with suppress(OSError), open(2, "wb", closefd=False) as stderr:
        stderr.write(_utf8("".join(report.format())))
    return _utf8(f"{type(failure).__name__}: {report}"[:_SUMMARY_CHARACTERS].removesuffix(": "))


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        try:  # noqa: SIM105  # `suppress` costs more than the flush, and this runs for every call
            stream.flush()
        except Exception:  # a tool may have closed or replaced it
            pass


def _converted(kind: str, reader: FromPython, shape: Shape, value: object) -> Term:
    try:
        return (kind, reader.convert(shape, value))
    except Mismatch as mismatch:
        return _mismatch(kind, mismatch)
    except BaseException as failure:  # reading an attribute can run the user's code
        return ("crash", explain(failure))


def _mismatch(kind: str, mismatch: Mismatch) -> Term:
    path = [step if isinstance(step, int) else _utf8(step) for step in mismatch.path]
    return ("mismatch", kind, _utf8(mismatch.expected), _utf8(mismatch.found), path)


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
