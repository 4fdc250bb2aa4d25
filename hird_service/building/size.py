"""The sizes of a build's files, and the follow-up for externs that only a client may compile."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from hird_codegen.beam.externs import Extern, compile_in_place
from hird_codegen.beam.units import BuildError, Unit
from hird_service.errors import CommandError
from hird_service.follow_up import FollowUp
from hird_service.report.envelope import Json, envelope, failure, json_line
from hird_service.report.printable import printable, printable_lines

_TARGETS: Final = {"erlang": ".erl", "beam": ".beam"}

Write = Callable[[str], None]
Origins = dict[str, tuple[str, str | None]]
"""By Erlang module: its `origin`, and the Hirð module that it comes from."""


class Measure(FollowUp):
    """Its `action` is `finish_measuring`."""

    erl: str
    files: dict[str, bytes]
    externs: list[tuple[str, bytes, str, str]]
    """Still to compile, as in a `BuildFollowUp`."""
    origins: Origins
    diagnostics: list[Json]
    as_json: bool


def size_report(
    files: dict[str, bytes], origins: Origins, diagnostics: list[Json], as_json: bool
) -> str:
    """`files` holds the output directory's contents by name: without Erlang, the sources alone."""
    listed = {
        target: sorted(
            (name + suffix, module, origin, len(files[name + suffix]))
            for name, (origin, module) in origins.items()
            if name + suffix in files
        )
        for target, suffix in _TARGETS.items()
    }
    totals = {target: sum(row[-1] for row in rows) for target, rows in listed.items()}
    total = sum(totals.values())
    if as_json:
        keys = ("name", "module", "origin", "bytes")
        targets = [
            {
                "target": target,
                "available": bool(rows),
                "bytes": totals[target],
                "files": [dict(zip(keys, row, strict=True)) for row in rows],
            }
            for target, rows in listed.items()
        ]
        document = envelope(True, diagnostics=diagnostics, total_bytes=total, targets=targets)
        return json_line(document)
    width, lines = len(f"{total:,}") + 2, []
    for target, rows in listed.items():
        amount = f"{totals[target]:,} bytes" if rows else "not available, as Erlang was not found"
        lines.append(f"{target}: {amount}")
        for name, module, origin, size in rows:
            lines.append(f"{size:{width},}  {origin:7}  {name}{f' ({module})' if module else ''}")
    lines.append(f"total: {total:,} bytes")
    return "".join(f"{printable(line)}\n" for line in lines)


def finish_measuring(work: Measure, out: Write, err: Write) -> int:
    try:
        files = work["files"] | _compile_externs(work, err)
    except CommandError as error:
        if work["as_json"]:
            out(json_line(failure(error)))
            return 2
        err(f"hird: {printable_lines(error.message)}\n")
        return 1
    out(size_report(files, work["origins"], work["diagnostics"], work["as_json"]))
    return 0


def _compile_externs(work: Measure, err: Write) -> dict[str, bytes]:
    def say(text: str) -> None:
        err(printable_lines(text))

    externs = [
        Extern(Unit(name, source), Path(path), shown)
        for name, source, path, shown in work["externs"]
    ]
    try:
        with TemporaryDirectory(prefix="hird-size-") as folder:
            for name, content in work["files"].items():  # One of them may be a parse transform.
                Path(folder, name).write_bytes(content)
            compile_in_place(externs, Path(work["erl"]), os.environ, Path(folder), folder, say)
            beams = [f"{extern.unit.name}.beam" for extern in externs]
            return {name: Path(folder, name).read_bytes() for name in beams}
    except BuildError as error:
        raise CommandError(str(error)) from None
    except OSError as error:
        raise CommandError(f"cannot build in a temporary folder: {error}") from None
