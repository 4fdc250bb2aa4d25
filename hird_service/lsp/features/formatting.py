"""Formatting. There is one layout, so the editor's options are not read."""

from __future__ import annotations

from lsprotocol import types

from hird_queries.ide.formatting import formatting_edits
from hird_service.lsp.editor import Editor
from hird_service.lsp.features import feature


@feature(types.TEXT_DOCUMENT_FORMATTING)
def on_formatting(editor: Editor, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    document = editor.document(params.text_document.uri)
    edits = document.ask(lambda db: formatting_edits(db, document.module))
    return [types.TextEdit(document.range(edit.start, edit.end), edit.text) for edit in edits]
