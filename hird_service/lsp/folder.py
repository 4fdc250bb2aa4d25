"""One program as one editor sees it: its buffers, over the files of a directory."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Final

from attrs import define, field

from hird_codegen.files import Stamp, stamp_of
from hird_service.workspace import source_files
from hird_service.workspace.overlay import Overlay
from hird_service.workspace.snapshot import Source, View, in_file_order
from hird_service.workspace.workspace import Workspace

_MODULE_HEADER: Final = re.compile(r"^\ufeff?[ \t]*module[ \t]+(\w+)", re.MULTILINE)
_MAX_BYTES_PER_CHARACTER: Final = 4


@define(eq=False)
class Buffer:
    """An open document."""

    uri: str
    folder: Folder
    file_name: str | None
    """None if it is no module file, and goes by the name in its `module` line."""
    text: str = ""
    version: int | None = None
    source: Source = field(init=False)

    @property
    def module(self) -> str:
        return self.folder.workspace.disk.module_of(self.source.file_name)

    def set_text(self, text: str, version: int | None) -> None:
        self.text, self.version = text, version
        name = self.file_name
        if name is None:
            header = _MODULE_HEADER.search(text)
            name = (header[1] if header else "Untitled") + source_files.SUFFIX
        self.source = Source(name, text)
        if len(text) * _MAX_BYTES_PER_CHARACTER > source_files.MAX_SOURCE_BYTES:
            data = text.encode(errors="replace")
            if len(data) > source_files.MAX_SOURCE_BYTES:
                self.source = Source(name, *source_files.decode(data))


class Folder:
    def __init__(self, workspace: Workspace, directory: Path | None) -> None:
        """`directory` is as the editor spells it. Without one, the program is a lone buffer."""
        self.workspace = workspace
        self.directory = directory
        self.view = Overlay({})
        self.faults: list[str] = []
        """Why some files are not in the view."""
        self.buffers: list[Buffer] = []
        self.shown: dict[str, Buffer] = {}
        """By module. Two buffers can be one module, and then the one used last is in the view."""
        self._disk: View = {}
        self._listing: Stamp | None = None

    def show(self, buffer: Buffer) -> None:
        """Put the buffer's present text in the view."""
        module = buffer.module
        if self.shown.get(module) is not buffer:
            self.buffers = [*(other for other in self.buffers if other is not buffer), buffer]
            self._compose()
        elif self.view[module] is not buffer.source:
            self.view = self.view.with_source(module, buffer.source)

    def drop(self, buffer: Buffer) -> None:
        self.buffers.remove(buffer)
        self._compose()

    def read_disk(self) -> None:
        """Look at every file."""
        if self.directory is not None:
            self._listing = stamp_of(self.workspace.root)
            disk, self.faults = self.workspace.disk.read_what_is_there()
            if disk != self._disk:
                self._disk = disk
                self._compose()

    def glance_at_disk(self) -> None:
        """Notice, by one system call, files that came or went, without waiting for the watcher."""
        if self.directory is not None and self._listing != stamp_of(self.workspace.root):
            self.read_disk()

    def uri_of(self, module: str, file_name: str) -> str:
        if buffer := self.shown.get(module):
            return buffer.uri
        return Path(self.directory or os.sep, file_name).as_uri()

    def _compose(self) -> None:
        self.shown = {buffer.module: buffer for buffer in self.buffers}
        sources = {**self._disk, **{module: it.source for module, it in self.shown.items()}}
        self.view = Overlay(in_file_order(sources))
