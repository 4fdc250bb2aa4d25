"""The sizes of a build's files, and the follow-up for externs that only a client may compile."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from hird_codegen.beam.units import BuildError
from hird_service.base.errors import CommandError
from hird_service.base.follow_up import FollowUp
from hird_service.operations.building.deferred import Deferred, compile_deferred
from hird_service.report.envelope import Json, envelope, json_line, report_failure
from hird_service.report.printable import as_lines

_TARGETS: Final = {"erlang": ".erl", "beam": ".beam"}

Write = Callable[[str], None]
Origins = dict[str, tuple[str, str | None]]
"""By Erlang module: its `origin`, and the Hirð module that it comes from."""


class Measure(FollowUp):
    """Its `action` is `finish_measuring`."""

    erl: str
    files: dict[str, bytes]
    externs: list[Deferred]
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
    return as_lines(lines)


def finish_measuring(work: Measure, out: Write, err: Write) -> int:
    try:
        files = work["files"] | _compile_externs(work, err)
    except CommandError as error:
        return report_failure(error, work["as_json"], out, err)
    out(size_report(files, work["origins"], work["diagnostics"], work["as_json"]))
    return 0


def _compile_externs(work: Measure, err: Write) -> dict[str, bytes]:
    try:
        with TemporaryDirectory(prefix="hird-size-") as folder:
            for name, content in work["files"].items():  # One of them may be a parse transform.
                Path(folder, name).write_bytes(content)
            compile_deferred(work["externs"], work["erl"], folder, folder, err)
            beams = [f"{name}.beam" for name, *_ in work["externs"]]
            return {name: Path(folder, name).read_bytes() for name in beams}
    except BuildError as error:
        raise CommandError(str(error)) from None
    except OSError as error:
        raise CommandError(f"cannot build in a temporary folder: {error}") from None
