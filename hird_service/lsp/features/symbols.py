"""Document and workspace symbols, and the call hierarchy."""

from __future__ import annotations

from functools import partial
from typing import Final

from lsprotocol import types

from hird_queries.ide.calls import Routine, incoming_calls, outgoing_calls, routine_at
from hird_queries.ide.symbols import OutlineItem, OutlineKind, document_symbols, workspace_symbols
from hird_queries.sources import is_standard
from hird_service.lsp.document import Document
from hird_service.lsp.editor import Editor
from hird_service.lsp.features import feature
from hird_service.workspace.standard import standard_files

_KINDS: Final[dict[OutlineKind, types.SymbolKind]] = {
    "function": types.SymbolKind.Function,
    "extern": types.SymbolKind.Function,
    "type": types.SymbolKind.Enum,
    "constructor": types.SymbolKind.EnumMember,
    "type alias": types.SymbolKind.Struct,
    "effect alias": types.SymbolKind.Event,
    "effect": types.SymbolKind.Event,
    "tool": types.SymbolKind.Interface,
    "tool_function": types.SymbolKind.Function,
    "actor": types.SymbolKind.Class,
    "message_type": types.SymbolKind.Enum,
    "message_constructor": types.SymbolKind.EnumMember,
    "supervisor": types.SymbolKind.Namespace,
    "state": types.SymbolKind.Field,
    "init": types.SymbolKind.Constructor,
    "handler": types.SymbolKind.Method,
    "test": types.SymbolKind.Function,
    "child": types.SymbolKind.Field,
}


@feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(
    editor: Editor, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    document = editor.document(params.text_document.uri)
    items = document.ask(lambda db: document_symbols(db, document.module))
    if editor.capability("text_document.document_symbol.hierarchical_document_symbol_support"):
        return [_nested(document, item) for item in items]
    return [
        types.SymbolInformation(
            location=document.location(*part.span),
            name=part.name,
            kind=_KINDS[part.kind],
            container_name=None if part is item else item.name,
        )
        for item in items
        for part in (item, *item.children)
    ]


@feature(types.WORKSPACE_SYMBOL)
def search(editor: Editor, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    return [
        types.SymbolInformation(
            location=program.sibling(match.module).location(match.start, match.end),
            name=match.name,
            kind=_KINDS[match.kind],
            container_name=match.module,
        )
        for program in editor.programs()
        for match in program.ask(partial(workspace_symbols, wanted=params.query))
    ]


@feature(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
def hierarchy(
    editor: Editor, params: types.CallHierarchyPrepareParams
) -> list[types.CallHierarchyItem] | None:
    document, found = editor.ask_at(params, routine_at)
    return None if found is None else [_item(document, found)]


@feature(types.CALL_HIERARCHY_INCOMING_CALLS)
def incoming(
    editor: Editor, params: types.CallHierarchyIncomingCallsParams
) -> list[types.CallHierarchyIncomingCall]:
    origin, document = _documents_of(editor, params.item, whole_program=True)
    offset = document.offset(params.item.selection_range.start)
    return [
        types.CallHierarchyIncomingCall(
            _item(origin, caller),
            [document.sibling(caller.definition.decl.module).range(*span) for span in spans],
        )
        for caller, spans in document.ask(lambda db: incoming_calls(db, document.module, offset))
    ]


@feature(types.CALL_HIERARCHY_OUTGOING_CALLS)
def outgoing(
    editor: Editor, params: types.CallHierarchyOutgoingCallsParams
) -> list[types.CallHierarchyOutgoingCall]:
    origin, document = _documents_of(editor, params.item)
    offset = document.offset(params.item.selection_range.start)
    return [
        types.CallHierarchyOutgoingCall(
            _item(origin, callee), [document.range(*span) for span in spans]
        )
        for callee, spans in document.ask(lambda db: outgoing_calls(db, document.module, offset))
    ]


def _nested(document: Document, item: OutlineItem) -> types.DocumentSymbol:
    return types.DocumentSymbol(
        name=item.name,
        kind=_KINDS[item.kind],
        range=document.range(*item.span),
        selection_range=document.range(*item.name_span),
        detail=item.detail or None,
        children=[_nested(document, child) for child in item.children] or None,
    )


def _documents_of(
    editor: Editor, item: types.CallHierarchyItem, *, whole_program: bool = False
) -> tuple[Document, Document]:
    """A document of the program in which the hierarchy began, and the item's own."""
    match item.data:
        case {"origin": str(uri), "module": str(module)} if module in standard_files():
            origin = editor.document(uri, whole_program=whole_program)
            return origin, origin.sibling(module)
    document = editor.document(item.uri, whole_program=whole_program)
    return document, document


def _item(document: Document, routine: Routine) -> types.CallHierarchyItem:
    definition = routine.definition
    home = document.sibling(definition.decl.module)
    return types.CallHierarchyItem(
        name=definition.name,
        kind=_KINDS[definition.kind],
        uri=home.uri,
        range=home.range(routine.start, routine.end),
        selection_range=home.range(definition.start, definition.end),
        detail=definition.signature,
        # All programs share a standard module, so its URI does not say whose calls are wanted.
        data={"origin": document.uri, "module": home.module} if is_standard(home.module) else None,
    )
