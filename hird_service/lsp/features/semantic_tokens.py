"""Semantic tokens, for a whole document or a range of it."""

from __future__ import annotations

from typing import Final, get_args

from lsprotocol import types

from hird_queries.ide.semantic_tokens import Role, semantic_tokens
from hird_service.lsp.document import Document
from hird_service.lsp.editor import Editor
from hird_service.lsp.features import feature

_ROLES: Final = {role: index for index, role in enumerate(get_args(Role))}
_LEGEND: Final = types.SemanticTokensLegend(list(_ROLES), ["declaration", "defaultLibrary"])


@feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
def on_full(editor: Editor, params: types.SemanticTokensParams) -> types.SemanticTokens:
    document = editor.document(params.text_document.uri)
    return _encoded(document, 0, len(document.text))


@feature(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _LEGEND)
def on_range(editor: Editor, params: types.SemanticTokensRangeParams) -> types.SemanticTokens:
    document = editor.document(params.text_document.uri)
    return _encoded(document, *document.span(params.range))


def _encoded(document: Document, start: int, end: int) -> types.SemanticTokens:
    """Five numbers a token, of which the first two count from the token before."""
    position = document.positions.position
    data: list[int] = []
    last_line = last_column = 0
    for token in document.ask(lambda db: semantic_tokens(db, document.module, start, end)):
        line, column = position(token.start)
        data += (
            line - last_line,
            column - last_column if line == last_line else column,
            position(token.end)[1] - column,
            _ROLES[token.role],
            token.defines | token.predeclared << 1,
        )
        last_line, last_column = line, column
    return types.SemanticTokens(data)
