"""Completion and signature help."""

from __future__ import annotations

from typing import Final

from lsprotocol import types

from hird_queries.ide.completion import completions
from hird_queries.ide.completion.candidates import Completion, CompletionKind
from hird_queries.ide.signature_help import signature_help
from hird_service.lsp.document import Document
from hird_service.lsp.editor import Editor
from hird_service.lsp.features import feature
from hird_service.report.brevity import brief

_LABEL_OFFSETS: Final = (
    "text_document.signature_help.signature_information.parameter_information.label_offset_support"
)
_KINDS: Final[dict[CompletionKind, types.CompletionItemKind]] = {
    "variable": types.CompletionItemKind.Variable,
    "function": types.CompletionItemKind.Function,
    "constructor": types.CompletionItemKind.Constructor,
    "field": types.CompletionItemKind.Field,
    "type": types.CompletionItemKind.Struct,
    "type variable": types.CompletionItemKind.TypeParameter,
    "effect": types.CompletionItemKind.Event,
    "tool": types.CompletionItemKind.Interface,
    "actor": types.CompletionItemKind.Class,
    "supervisor": types.CompletionItemKind.Class,
    "child": types.CompletionItemKind.Property,
    "module": types.CompletionItemKind.Module,
    "keyword": types.CompletionItemKind.Keyword,
}


@feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["."]))
def completion(editor: Editor, params: types.CompletionParams) -> dict[str, object]:
    document, found = editor.ask_at(params, completions)
    word = document.plain_range(found.start, found.end)
    items = [_item(document, item, word, rank) for rank, item in enumerate(found.items)]
    return {"isIncomplete": found.incomplete, "items": items}


@feature(
    types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(trigger_characters=["(", ","])
)
def signature(editor: Editor, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    _, found = editor.ask_at(params, signature_help)
    if found is None:
        return None
    # Only offsets tell apart the parameters of `Pair(Int, Int)`, but not every editor takes them.
    as_spans = editor.capability(_LABEL_OFFSETS)
    parameters = [
        types.ParameterInformation((start, end) if as_spans else found.label[start:end])
        for start, end in found.parameters
    ]
    information = types.SignatureInformation(found.label, found.doc, parameters)
    return types.SignatureHelp([information], active_signature=0, active_parameter=found.active)


def _item(document: Document, item: Completion, word: object, rank: int) -> dict[str, object]:
    """As plain JSON, since hundreds are sent for a keystroke."""
    converted: dict[str, object] = {
        "label": item.label,
        "kind": _KINDS[item.kind].value,
        "sortText": f"{rank:04}",
        "textEdit": {"range": word, "newText": item.text or item.label},
    }
    if item.detail is not None:
        converted["detail"] = brief(item.detail)
    if item.doc is not None:
        converted["documentation"] = item.doc
    if item.edits:
        converted["labelDetails"] = {"description": f"use {item.origin}"}
        converted["additionalTextEdits"] = [
            {"range": document.plain_range(edit.start, edit.end), "newText": edit.text}
            for edit in item.edits
        ]
    return converted
