"""Repairs as code actions: each by itself, and all the safe ones of a file at once."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from lsprotocol import types

from hird_queries.check import module_diagnostics
from hird_queries.ide.quick_fixes import quick_fixes
from hird_service.link.jsonrpc import Json
from hird_service.lsp.diagnostics import diagnostic_json
from hird_service.lsp.document import Document
from hird_service.lsp.editor import Editor
from hird_service.lsp.features import feature
from hird_service.lsp.workspace_edit import workspace_edit
from hird_service.operations.fixing.rounds import safe_edits
from hird_service.report.brevity import brief

_QUICK_FIX: Final = "quickfix"
_FIX_ALL: Final = "source.fixAll"


@feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([_QUICK_FIX, _FIX_ALL]))
def on_code_action(editor: Editor, params: types.CodeActionParams) -> list[Json]:
    uri, context = params.text_document.uri, params.context
    document = editor.document(uri)
    # Editors ask at every move of the cursor, and mostly there is nothing to repair.
    if not document.ask(lambda db: module_diagnostics(db, document.module)):
        return []
    document = editor.document(uri, whole_program=True)
    actions = list(_quick_fixes(editor, document, params)) if _wants(context, _QUICK_FIX) else []
    # Trying repairs out checks the whole program, which is too much for a passing cursor.
    passing = context.trigger_kind == types.CodeActionTriggerKind.Automatic and not context.only
    if _wants(context, _FIX_ALL) and not passing:
        actions += _fix_all(editor, document)
    return actions


def _wants(context: types.CodeActionContext, kind: str) -> bool:
    """Kinds form a hierarchy: `source` asks for `source.fixAll` too, and the empty kind for all."""
    return not context.only or any(
        asked in ("", kind, kind.partition(".")[0]) for asked in context.only
    )


def _quick_fixes(
    editor: Editor, document: Document, params: types.CodeActionParams
) -> Iterator[Json]:
    ranges = [params.range, *[diagnostic.range for diagnostic in params.context.diagnostics]]
    spans = [document.span(range_) for range_ in ranges]
    for plan, mends in document.ask(lambda db: quick_fixes(db, document.module, spans)):
        safe = plan.safety == "safe"
        yield {
            "title": brief(plan.summary) + ("" if safe else f" [{plan.safety}]"),
            "kind": _QUICK_FIX,
            "isPreferred": safe,
            "diagnostics": [diagnostic_json(document, placed.diagnostic) for placed in mends],
            "edit": workspace_edit(editor, document, plan.edits),
            "data": {"id": plan.id, "safety": plan.safety},
        }


def _fix_all(editor: Editor, document: Document) -> Iterator[Json]:
    if edits := safe_edits(document.program, document.module):
        edit = workspace_edit(editor, document, edits)
        yield {"title": "Apply all safe repairs in this file.", "kind": _FIX_ALL, "edit": edit}
