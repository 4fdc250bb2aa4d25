"""The names that a declaration still binds when it does not parse."""

from __future__ import annotations

from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import DeclKind
from hird_queries.syntax import _parser, tree
from hird_queries.syntax.cut import read_head
from hird_queries.syntax.lexer import NAME_KINDS, Token, Tokens
from hird_queries.syntax.stops import ParseStop


def salvage(tokens: Tokens, kind: DeclKind, error: Diagnostic) -> tree.BrokenDecl:
    kinds = tokens.kinds
    _, head = read_head(map(Token, kinds, tokens.texts, tokens.starts, tokens.ends))
    name = tree.Name(head.start, head.end, head.text) if head and kind != "stray" else None
    signature = message = None
    named: list[int] = []
    if kind == "fn":
        signature = _signature(tokens)
    elif kind == "use":
        named = [at for at, found in enumerate(kinds) if found in NAME_KINDS]
    elif kind == "type":
        named = [at for at, it in enumerate(kinds) if it == "upper" and kinds[at - 1] in ("=", "|")]
    elif kind == "actor":
        named = _later_messages(tokens)
        at = _message_type(tokens)
        if at is not None:
            message = _name(tokens, at)
            if kinds[at + 1] == "=" and kinds[at + 2] in NAME_KINDS:
                named = sorted([at + 2, *named])
    names = tuple(_name(tokens, at) for at in named)
    public = kinds[0] == "pub"
    return tree.BrokenDecl(0, tokens.ends[-1], error, kind, public, name, signature, message, names)


def _name(tokens: Tokens, at: int) -> tree.Name:
    return tree.Name(tokens.starts[at], tokens.ends[at], tokens.texts[at])


def _later_messages(tokens: Tokens) -> list[int]:
    """An actor's constructors that follow a `|`. In `init` and handlers, those are patterns."""
    kinds, found, in_code = tokens.kinds, [], False
    for at, kind in enumerate(kinds):
        if kind in ("handle", "fn") and kinds[at + 1] != ":":
            in_code = True
        elif tokens.texts[at] == "message" and kinds[at + 1 : at + 4] == [":", "upper", "="]:
            in_code = False
        elif kind == "upper" and kinds[at - 1] == "|" and not in_code:
            found.append(at)
    return found


def _signature(tokens: Tokens) -> tree.Signature | None:
    """Return the signature of a `fn` that parses up to and including its `=`."""
    kinds = tokens.kinds
    at = 1 if kinds[0] == "pub" else 0
    if kinds[at] != "fn" or kinds[at + 1] not in NAME_KINDS:
        return None
    try:
        signature = _parser.parse_signature(tokens, at + 2, 0)
    except ParseStop:
        return None
    return signature if kinds[tokens.at] == "=" else None


def _message_type(tokens: Tokens) -> int | None:
    """Find the `M` of `message : M`, preferring a member to a field of some record type."""
    kinds = tokens.kinds
    candidates: list[tuple[bool, int, int]] = []
    depth = 0
    for at, kind in enumerate(kinds):
        depth += (kind in ("(", "{")) - (kind in (")", "}"))
        if tokens.texts[at] == "message" and kinds[at + 1] == ":" and kinds[at + 2] in NAME_KINDS:
            has_ctors = kinds[at + 3] == "="
            if has_ctors or depth <= 1:
                candidates.append((not has_ctors, depth, at + 2))
    return min(candidates)[2] if candidates else None
