"""The types that the source leaves to inference: results, rows, and what a `let` binds."""

from __future__ import annotations

from typing import Literal, NamedTuple

from hird_db import Database, query
from hird_queries.ide.body_display import in_place_printer
from hird_queries.ide.recovery import recovered
from hird_queries.ide.types_at import solved
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import real_rows
from hird_queries.infer.messages import brief, source_row
from hird_queries.sources import decl_text, source_file
from hird_queries.syntax import tree
from hird_queries.syntax.lexer import lex
from hird_queries.syntax.visit import descendants
from hird_queries.types.alias_names import abbreviated
from hird_queries.types.display import Printer
from hird_queries.types.terms import UNKNOWN, UNKNOWN_TAIL, Fn


class InlayHint(NamedTuple):
    offset: int
    """Where the annotation would be written."""
    label: str
    kind: Literal["result", "row", "let"]


def inlay_hints(db: Database, module: str, start: int, end: int) -> list[InlayHint]:
    """Those from `start` up to and including `end`, in source order."""
    source = source_file(db, module)
    if source is None:
        return []
    return [
        hint._replace(offset=base + hint.offset)
        for decl, base in source.decls_between(start, end)
        for hint in _hints_in(db, decl)
        if start <= base + hint.offset <= end
    ]


@query
def _hints_in(db: Database, decl: DeclId) -> tuple[InlayHint, ...]:
    found = recovered(db, decl)
    if found is None:
        return ()
    root, types = found.node, found.typing.types
    hints: list[InlayHint] = []
    if isinstance(root, tree.FnDecl) and root.signature.result is None:
        result = solved(types.get(root.body, UNKNOWN))
        offset = _end_of_parameters(decl_text(db, decl) or "", root.signature)
        if result is not UNKNOWN and offset is not None:
            text = brief(in_place_printer(db, decl, result).type(result))
            label = (
                f"→ ({text})" if isinstance(result, Fn) and not abbreviated(result) else f"→ {text}"
            )
            hints.append(InlayHint(offset, label, "result"))
    for written, row in real_rows(db, decl).items():
        if row.tail is not UNKNOWN_TAIL and written.start < written.end:
            text = source_row(Printer([row], qualify=True), row).removeprefix("! ")
            hints.append(InlayHint(written.end, brief(text), "row"))
    for node in descendants(root):
        if isinstance(node, tree.LetStep) and node.annotation is None and _binds(node.pattern):
            bound = solved(types.get(node.value, UNKNOWN))
            if bound is not UNKNOWN:
                text = brief(in_place_printer(db, decl, bound).type(bound))
                hints.append(InlayHint(node.pattern.end, f": {text}", "let"))
    return tuple(sorted(hints))


def _binds(pattern: tree.Pattern) -> bool:
    """Whether it has a variable that is written, rather than made up by recovery."""
    return any(isinstance(it, tree.BindPat) and it.start < it.end for it in descendants(pattern))


def _end_of_parameters(text: str, signature: tree.Signature) -> int | None:
    """None while their closing parenthesis is missing."""
    tokens = lex(text[: signature.row.start if signature.row else signature.end])
    return tokens.ends[-2] if tokens.kinds[-2:] == [")", "end"] else None
