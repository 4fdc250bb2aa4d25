"""Definitions, references, highlights and renaming."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from lsprotocol import types

from hird_db import Database
from hird_queries.ide.jumps import definitions_at, type_definitions_at
from hird_queries.ide.rename import prepare_rename, rename
from hird_queries.repairs.model import Refusal
from hird_queries.resolve.index import Reference, highlights_at, references_at
from hird_queries.resolve.targets import Location
from hird_service.lsp.document import Document
from hird_service.lsp.editor import Editor
from hird_service.lsp.features import RefusedError, feature
from hird_service.lsp.workspace_edit import workspace_edit

_Search = Callable[[Database, str, int], Sequence[Location | Reference]]


@feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(editor: Editor, params: types.DefinitionParams) -> list[types.Location] | None:
    document = editor.document(params.text_document.uri)
    return _locations(document, params.position, definitions_at) or None


@feature(types.TEXT_DOCUMENT_TYPE_DEFINITION)
def type_definition(
    editor: Editor, params: types.TypeDefinitionParams
) -> list[types.Location] | None:
    document = editor.document(params.text_document.uri)
    return _locations(document, params.position, type_definitions_at) or None


@feature(types.TEXT_DOCUMENT_REFERENCES)
def references(editor: Editor, params: types.ReferenceParams) -> list[types.Location]:
    document = editor.document(params.text_document.uri, whole_program=True)
    search = partial(references_at, with_definition=params.context.include_declaration)
    return _locations(document, params.position, search)


@feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def highlights(
    editor: Editor, params: types.DocumentHighlightParams
) -> list[types.DocumentHighlight]:
    document = editor.document(params.text_document.uri)
    offset, kinds = document.offset(params.position), types.DocumentHighlightKind
    return [
        types.DocumentHighlight(
            document.range(found.start, found.end), kinds.Write if found.defines else kinds.Read
        )
        for found in document.ask(lambda db: highlights_at(db, document.module, offset))
    ]


@feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def renamable(
    editor: Editor, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder | None:
    document = editor.document(params.text_document.uri)
    offset = document.offset(params.position)
    found = document.ask(lambda db: prepare_rename(db, document.module, offset))
    if isinstance(found, Refusal):
        raise RefusedError(found.reason)
    if found is None:
        return None
    return types.PrepareRenamePlaceholder(document.range(found.start, found.end), found.target.name)


@feature(types.TEXT_DOCUMENT_RENAME)
def renaming(editor: Editor, params: types.RenameParams) -> types.WorkspaceEdit:
    document = editor.document(params.text_document.uri, whole_program=True)
    offset = document.offset(params.position)
    edits = document.ask(lambda db: rename(db, document.module, offset, params.new_name))
    if isinstance(edits, Refusal):
        raise RefusedError(edits.reason)
    return workspace_edit(editor, document, edits)


def _locations(
    document: Document, position: types.Position, search: _Search
) -> list[types.Location]:
    offset = document.offset(position)
    found = document.ask(lambda db: search(db, document.module, offset))
    return [document.sibling(place.module).location(place.start, place.end) for place in found]
