"""Edits of several modules, in the protocol's form."""

from __future__ import annotations

from collections.abc import Iterable

from lsprotocol import types

from hird_queries.repairs.model import Edit
from hird_service.lsp.document import Document
from hird_service.lsp.editor import Editor


def workspace_edit(
    editor: Editor, document: Document, edits: Iterable[Edit]
) -> types.WorkspaceEdit:
    """With versions if the editor takes them, so that it can refuse an edit of outdated text."""
    by_file: dict[Document, list[types.TextEdit]] = {}
    for edit in edits:
        file = document.sibling(edit.module)
        span = file.range(edit.start, edit.end)
        by_file.setdefault(file, []).append(types.TextEdit(span, edit.text))
    stated = editor.capabilities.workspace and editor.capabilities.workspace.workspace_edit
    if not (stated and stated.document_changes):
        return types.WorkspaceEdit({file.uri: changes for file, changes in by_file.items()})
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(
                types.OptionalVersionedTextDocumentIdentifier(file.uri, file.version), changes
            )
            for file, changes in by_file.items()
        ]
    )
