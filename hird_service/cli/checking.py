"""Loading and checking INPUT, as most commands begin by doing."""

from __future__ import annotations

from typing import NamedTuple

from hird_service.cli.request import Request
from hird_service.errors import CommandError
from hird_service.meter import Meter
from hird_service.report.located import Located, error_count, located_diagnostics
from hird_service.workspace import Workspace


class Checked(NamedTuple):
    workspace: Workspace
    diagnostics: list[Located]
    meter: Meter

    @property
    def ok(self) -> bool:
        return error_count(self.diagnostics) == 0


def check_input(as_typed: str, request: Request) -> Checked:
    if not as_typed:
        raise CommandError("INPUT is empty; name a .hird file or a directory", "invalid_params")
    workspace, meter = request.warm.workspace(request.path(as_typed)), Meter()
    meter.charge("parse")
    with meter.querying("load", workspace.db):
        workspace.sync(as_typed)
    meter.count("modules", len(workspace.modules))
    with meter.querying("check", workspace.db):
        diagnostics = located_diagnostics(workspace)
    return Checked(workspace, diagnostics, meter)


def print_diagnostics(checked: Checked, request: Request) -> None:
    if checked.diagnostics:
        from hird_service.report.diagnostic_text import Style, render_diagnostics

        style = Style(request.colour, request.width) if request.terminal else Style(request.colour)
        request.err(render_diagnostics(checked.diagnostics, style))
