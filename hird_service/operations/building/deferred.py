"""Externs whose compiling may run the user's code, and so is left to the user's own process."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from hird_codegen.beam.externs import Extern, compile_in_place
from hird_codegen.beam.units import Unit
from hird_service.report.printable import printable_lines

Deferred = tuple[str, bytes, str, str]
"""An extern as plain data: its name, source, absolute path, and path as the user knows it."""


def defer(externs: Iterable[Extern]) -> list[Deferred]:
    return [(*extern.unit, str(extern.path), extern.shown) for extern in externs]


def compile_deferred(
    deferred: list[Deferred], erl: str, out_dir: str, shown: str, err: Callable[[str], None]
) -> None:
    """Add their BEAM files to `out_dir`, or raise `BuildError`."""

    def say(text: str) -> None:
        err(printable_lines(text))

    externs = [Extern(Unit(name, source), Path(path), at) for name, source, path, at in deferred]
    compile_in_place(externs, Path(erl), os.environ, Path(out_dir), shown, say)
