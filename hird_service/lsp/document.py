"""What a feature works with: one module of a program, as the editor sees it now."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from lsprotocol import types

from hird_db import Database
from hird_queries.sources import source_of
from hird_service.lsp.folder import Folder
from hird_service.lsp.positions import Positions
from hird_service.workspace.meter import Meter
from hird_service.workspace.program import Program
from hird_service.workspace.view import Source

T = TypeVar("T")


class Document:
    """A module, open or not. It lasts for one request."""

    def __init__(
        self,
        folder: Folder,
        module: str,
        encoding: str,
        abandoned: Callable[[], bool],
    ) -> None:
        self.module = module
        self._folder = folder
        self._encoding = encoding
        self._abandoned = abandoned
        self._view = folder.view
        self._buffer = folder.shown.get(module)
        self._siblings: dict[str, Document] = {}

    @cached_property
    def uri(self) -> str:
        """In the editor's own spelling."""
        return self._folder.uri_of(self.module, self._source.file_name)

    @property
    def version(self) -> int | None:
        """None unless it is open."""
        return self._buffer.version if self._buffer else None

    @property
    def text(self) -> str:
        return self._source.text

    @property
    def program(self) -> Program:
        """For work that takes a `Program`, such as trying repairs."""
        workspace, shown = self._folder.workspace, str(self._folder.directory or "")
        return Program(workspace, self._view, workspace.root, shown, Meter(), self._abandoned)

    def ask(self, question: Callable[[Database], T]) -> T:
        """Answer a pure question, as `Workspace.ask` does. Convert its offsets afterwards."""
        # The check of the whole program, which follows every edit, does the collecting.
        workspace = self._folder.workspace
        return workspace.ask(self._view, question, abandoned=self._abandoned, collect_later=True)

    def sibling(self, module: str) -> Document:
        """Any module in the same database. Never call it from inside a question."""
        if module == self.module:
            return self
        if module not in self._siblings:
            self._siblings[module] = Document(self._folder, module, self._encoding, self._abandoned)
        return self._siblings[module]

    def offset(self, position: types.Position) -> int:
        return self.positions.offset(position.line, position.character)

    def span(self, range_: types.Range) -> tuple[int, int]:
        return self.offset(range_.start), self.offset(range_.end)

    def position(self, offset: int) -> types.Position:
        return types.Position(*self.positions.position(offset))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def plain_range(self, start: int, end: int) -> dict[str, object]:
        """`range` as JSON values, which cost a keystroke less."""
        ends = {"start": self.positions.position(start), "end": self.positions.position(end)}
        return {key: {"line": line, "character": column} for key, (line, column) in ends.items()}

    def location(self, start: int, end: int) -> types.Location:
        return types.Location(self.uri, self.range(start, end))

    @cached_property
    def positions(self) -> Positions:
        """The same conversions on plain integers, for long lists."""
        return Positions(self.text, self._encoding, from_editor=self._buffer is not None)

    @cached_property
    def _source(self) -> Source:
        if self.module in self._view:
            return self._view[self.module]
        # In the database but not of the program: its file name is a whole path.
        found = self.ask(lambda db: source_of(db, self.module))
        return Source(found.file_name, found.text)
