"""One editor's state: what it has open, and the programs that those documents belong to."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from operator import attrgetter
from pathlib import Path
from typing import Any, Final, Protocol, TypeVar
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import url2pathname

from lsprotocol import types

from hird_db import Database
from hird_service.link.jsonrpc import Json
from hird_service.lsp.document import Document
from hird_service.lsp.folder import Buffer, Folder
from hird_service.lsp.positions import DEFAULT_ENCODING, apply_changes
from hird_service.workspace import source_files
from hird_service.workspace.heap import Heap
from hird_service.workspace.workspace import Workspace

T = TypeVar("T")

# A program with nothing open keeps its diagnostics until this many others are in the same state.
_MAX_CLOSED_FOLDERS: Final = 8
# Looking at this many files costs less than most answers do.
_FEW_FILES: Final = 16


class Positioned(Protocol):
    text_document: types.TextDocumentIdentifier
    position: types.Position


class UnknownDocumentError(Exception):
    """A request names a document that is neither open nor a module on disk. Its answer is null."""


class Editor:
    def __init__(
        self, open_workspace: Callable[[Path], Workspace], watch: Callable[[list[Path]], None]
    ) -> None:
        self.capabilities = types.ClientCapabilities()
        self.encoding = DEFAULT_ENCODING
        self.roots: list[str] = []
        """The URIs of the editor's workspace folders."""
        self.abandoned: Callable[[], bool] = lambda: False
        """Whether the request in hand was cancelled."""
        self.buffers: dict[str, Buffer] = {}
        self._open_workspace = open_workspace
        self._watch = watch
        self._directories: dict[Path, Folder] = {}

    def document(self, uri: str, *, whole_program: bool = False) -> Document:
        """The document that a request is about, or else `UnknownDocumentError`.

        An answer that lists or edits other files says `whole_program`. Each file is then looked at
        first, where a large program would otherwise rely on the watcher.
        """
        buffer = self.buffers.get(uri)
        if buffer is not None:
            folder, module = buffer.folder, buffer.module
            folder.show(buffer)
        elif path := module_path(uri):
            folder = self.folder_at(path.parent)
            module = folder.workspace.disk.module_of(path.name)
        else:
            raise UnknownDocumentError(uri)
        if whole_program or buffer is None or len(folder.view) <= _FEW_FILES:
            folder.read_disk()
        else:
            folder.glance_at_disk()
        if module not in folder.view:
            raise UnknownDocumentError(uri)
        return Document(folder, module, self.encoding, self.abandoned)

    def ask_at(
        self,
        params: Positioned,
        query: Callable[[Database, str, int], T],
        *,
        whole_program: bool = False,
    ) -> tuple[Document, T]:
        """A request's document, and a query's answer for its module and the request's offset."""
        document = self.document(params.text_document.uri, whole_program=whole_program)
        offset = document.offset(params.position)
        return document, document.ask(lambda db: query(db, document.module, offset))

    def capability(self, path: str) -> Any:
        """What the editor stated under a dotted path, or None."""
        try:
            return attrgetter(path)(self.capabilities)
        except AttributeError:  # It stated nothing of a group on the way.
            return None

    def programs(self) -> list[Document]:
        """One document of each program that is in use, or at the top of a workspace folder."""
        folders = self.folders()
        for root in filter(None, map(_path_of, self.roots)):
            workspace = self._open_workspace(root)
            if root.is_dir() and workspace.root not in self._directories:
                folders.append(Folder(workspace, root))
        for folder in folders:
            folder.read_disk()
        return [
            Document(folder, next(iter(folder.view)), self.encoding, self.abandoned)
            for folder in folders
            if folder.view
        ]

    def folders(self) -> list[Folder]:
        lone = [it.folder for it in self.buffers.values() if it.folder.directory is None]
        return [*self._directories.values(), *lone]

    def open(self, uri: str, text: str, version: int | None) -> Buffer:
        if uri in self.buffers:
            self.close(uri)
        if path := module_path(uri):
            buffer = Buffer(uri, self.folder_at(path.parent), path.name)
        else:
            buffer = Buffer(uri, Folder(Workspace(Path(), Heap()), None), None)
        self.buffers[uri] = buffer
        buffer.set_text(text, version)
        buffer.folder.read_disk()
        buffer.folder.show(buffer)
        return buffer

    def change(self, uri: str, changes: Iterable[Json], version: int | None) -> Buffer:
        buffer = self.buffers[uri]
        buffer.set_text(apply_changes(buffer.text, changes, self.encoding), version)
        buffer.folder.show(buffer)
        buffer.folder.glance_at_disk()
        return buffer

    def close(self, uri: str) -> None:
        buffer = self.buffers.pop(uri)
        buffer.folder.drop(buffer)
        buffer.folder.read_disk()

    def folder_at(self, directory: Path) -> Folder:
        """The directory's program, which is watched from now on. The caller reads it."""
        root = Path(os.path.realpath(directory))
        if root not in self._directories:
            closed = [key for key, folder in self._directories.items() if not folder.buffers]
            for key in closed[:-_MAX_CLOSED_FOLDERS]:
                del self._directories[key]
            self._directories[root] = Folder(self._open_workspace(root), directory)
            self._watch(list(self._directories))
        return self._directories[root]


def module_path(uri: str) -> Path | None:
    """The file that `uri` names, if a module could be there."""
    path = _path_of(uri)
    return path if path and source_files.is_module_file(path.name) else None


def _path_of(uri: str) -> Path | None:
    try:
        parts = urlsplit(uri)
        # Decoded as the file system does it, since a name need not be UTF-8.
        name = os.fsdecode(unquote_to_bytes(parts.path))
    except ValueError:
        return None
    if parts.scheme != "file" or parts.netloc not in ("", "localhost") or "\0" in name:
        return None
    path = Path(url2pathname(parts.path) if os.name == "nt" else name)
    return path if path.is_absolute() else None
