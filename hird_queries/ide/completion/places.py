"""What fits each place of the syntax tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Final

from hird_queries.forms import FORMS
from hird_queries.ide.completion.candidates import (
    Candidate,
    Completion,
    CompletionKind,
    Tier,
    plain,
)
from hird_queries.ide.completion.cursor import STAND_IN, Cursor, operand_before
from hird_queries.ide.completion.expectation import expected_type
from hird_queries.ide.completion.keywords import expression_keywords
from hird_queries.ide.completion.names import constructors_of, is_constructor, is_tool, top_level
from hird_queries.ide.completion.uses import in_use
from hird_queries.names import is_upper
from hird_queries.packages import local_name
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.outline import message_declaration
from hird_queries.resolve.resolver import resolve_bodies
from hird_queries.resolve.symbols import Namespace
from hird_queries.syntax import tree
from hird_queries.syntax.mending import HOLE
from hird_queries.syntax.parens import constructors_at_top
from hird_queries.syntax.visit import descendants
from hird_queries.types import supervisors
from hird_queries.types.display import show
from hird_queries.types.row_parameters import row_parameters, symbol_named
from hird_queries.types.terms import UNKNOWN, Record, Tuple, Type
from hird_queries.types.walk import SOLVED, find

_ACTOR_MEMBERS: Final = ("state", "message", "init")
_SETTING_SPACES: Final[dict[str, Namespace]] = {
    "actor": "actor",
    "supervisor": "supervisor",
    "key": "type",
}
_SETTING_VALUES: Final = {"strategy": supervisors.STRATEGIES, "restart": supervisors.RESTARTS}
_UNWRITTEN: Final = frozenset({STAND_IN, HOLE, "_"})


def names_that_fit(cursor: Cursor) -> Iterable[Candidate]:
    """Every name that the word could become. Where it names something new, there are none."""
    if len(cursor.path) < 2:
        return ()
    word, parent, *_ = cursor.path
    root = cursor.path[-1]
    if isinstance(root, tree.UseDecl):
        return in_use(cursor, root)
    if isinstance(root, tree.ModuleLine):
        return [plain(local_name(cursor.db, cursor.module), "module", Tier.EXPECTED)]
    if isinstance(root, tree.SupervisorDecl) and (setting := _setting(cursor)) is not None:
        return setting
    if isinstance(word, tree.Var):
        return _expression(cursor)
    if isinstance(parent, tree.Postfix):
        return _after_dot(cursor, parent)
    if isinstance(parent, tree.TypeName | tree.CtorPat) and word is parent.qualifier:
        return top_level(cursor, "qualifier")
    if isinstance(parent, tree.TypeName):
        return _type_or_effect(cursor, parent)
    if isinstance(parent, tree.CtorPat):
        return _pattern(cursor, parent)
    if isinstance(parent, tree.Form):
        return _form_name(cursor, parent)
    if isinstance(parent, tree.Entry) and isinstance(record := cursor.path[2], tree.RecordExpr):
        wanted = expected_type(cursor, 1)
        if not isinstance(wanted, Record) and parent.value.start == parent.value.end:
            return _locals(cursor, parent.value, UNKNOWN)  # for `{ name }`
        return _fields(wanted, {entry.label.text for entry in record.entries})
    if isinstance(parent, tree.FieldPat) and isinstance(whole := cursor.path[2], tree.RecordPat):
        return _fields(cursor.type_of(whole), {field.label.text for field in whole.fields})
    if isinstance(parent, tree.TypeMember | tree.FnMember) and isinstance(root, tree.ActorDecl):
        given = {m.name.text for m in root.members if not isinstance(m, tree.HandlerMember)}
        missing = [name for name in _ACTOR_MEMBERS if name not in given]
        words = [*missing, "handle", *(() if missing or "migrate" in given else ["migrate"])]
        return [plain(word, "keyword", Tier.EXPECTED) for word in words]
    return ()


def _locals(cursor: Cursor, place: tree.Node, wanted: Type) -> Iterator[Candidate]:
    root = cursor.path[-1]
    assert isinstance(root, tree.Decl)
    names = resolve_bodies(cursor.db, cursor.module, root)
    visible = {local.name: local.binder for local in names.locals_at(place)}
    for name, binder in reversed(visible.items()):
        if name not in _UNWRITTEN:
            type_ = cursor.type_of(binder)
            fits = wanted is not UNKNOWN and SOLVED.type(type_) == wanted
            tier = Tier.EXPECTED if fits else Tier.LOCAL
            yield Candidate(name, tier, partial(_typed, name, "variable", type_))


def _expression(cursor: Cursor) -> Iterator[Candidate]:
    wanted = SOLVED.type(expected_type(cursor, 0))
    visible = {local.name: local for local in _locals(cursor, cursor.path[0], wanted)}
    yield from visible.values()
    yield from constructors_of(cursor, wanted)
    handles = isinstance(cursor.path[1], tree.HandlerArm)  # the one place for an extern
    for candidate in top_level(cursor, "value", lambda s: handles or s.kind != "extern"):
        if candidate.name not in visible:
            yield candidate
    yield from expression_keywords(cursor)


def _after_dot(cursor: Cursor, node: tree.Postfix) -> Iterable[Candidate]:
    word, base = cursor.path[0], node.base
    name = base.name if isinstance(base, tree.Var) and word is node.suffixes[0] else None
    if name and (is_upper(name) or lookup(cursor.db, cursor.module, "qualifier", name)):
        return top_level(cursor, "value", qualifier=name)
    return _fields(cursor.type_of(operand_before(node, word)), set())


def _fields(record: Type, given: set[str]) -> Iterator[Candidate]:
    if isinstance(record, Record):
        for label, type_ in zip(record.labels, record.fields, strict=True):
            if label not in given:
                yield Candidate(label, Tier.EXPECTED, partial(_typed, label, "field", type_))


def _typed(name: str, kind: CompletionKind, type_: Type) -> Completion:
    return Completion(name, kind, None if type_ is UNKNOWN else show(type_, aliases=True))


def _type_or_effect(cursor: Cursor, node: tree.TypeName) -> Iterable[Candidate]:
    holder, qualifier = cursor.path[2], node.qualifier.text if node.qualifier else None
    in_row = isinstance(holder, tree.RowExpr) or _is_row_argument(cursor, node)
    if isinstance(holder, tree.HandlerArm):
        return top_level(cursor, "effect", lambda symbol: symbol.kind != "alias", qualifier)
    if in_row:
        names = top_level(cursor, "effect", qualifier=qualifier)
    elif isinstance(holder, tree.TypeName) and holder.name.text == "Tool":
        return top_level(cursor, "type", is_tool, qualifier)
    elif isinstance(holder, tree.TypeMember) and holder.name.text in ("message", "init", "migrate"):
        return [plain("fn", "keyword", Tier.EXPECTED)] if holder.name.text != "message" else ()
    else:
        names = top_level(cursor, "type", lambda symbol: not is_tool(symbol), qualifier)
    if qualifier is not None:
        return names
    variables = _variables(cursor.path[-1], in_row)
    return chain([plain(name, "type variable", Tier.LOCAL) for name in variables], names)


def _is_row_argument(cursor: Cursor, node: tree.TypeName) -> bool:
    holder = cursor.path[2]
    if not isinstance(holder, tree.TypeName):
        return False
    space: Namespace = "effect" if isinstance(cursor.path[3], tree.RowExpr) else "type"
    symbol = symbol_named(cursor.db, cursor.module, space, holder)
    return holder.args.index(node) in row_parameters(cursor.db, symbol)


def _variables(root: tree.Node, of_rows: bool) -> list[str]:
    """The row variables, or the type variables, that a declaration has."""
    if isinstance(root, tree.TypeDecl | tree.AliasDecl | tree.ToolDecl):
        return (
            []
            if of_rows and isinstance(root, tree.ToolDecl)
            else [param.text for param in root.params]
        )
    nodes = list(descendants(root))
    in_rows = {entry for node in nodes if isinstance(node, tree.RowExpr) for entry in node.entries}
    names = [
        n.name.text for n in nodes if isinstance(n, tree.TypeName) and (n in in_rows) == of_rows
    ]
    return [name for name in dict.fromkeys(names) if name.islower()]


def _pattern(cursor: Cursor, node: tree.CtorPat) -> Iterable[Candidate]:
    holder, *outer = [it for it in cursor.path[2:] if not isinstance(it, tree.OrPat)]
    root = cursor.path[-1]
    if isinstance(holder, tree.HandlerMember) and node.start < holder.message.end:
        assert isinstance(root, tree.ActorDecl)
        return _unhandled(root)
    if not isinstance(holder, tree.MatchArm) and cursor.prefix[:1].islower():
        return ()  # a new variable
    binds = isinstance(holder, tree.LetStep | tree.HandlerMember)
    if binds and not cursor.prefix and node.qualifier is None:
        return ()
    matched = cursor.type_of(node)
    if isinstance(holder, tree.ParenPat) and isinstance(matched, Tuple) and matched.elems:
        matched = find(matched.elems[0])  # a tuple, before its first comma
    own = list(constructors_of(cursor, matched))
    if node.qualifier is not None:
        names = {candidate.name for candidate in own}
        members = top_level(cursor, "value", is_constructor, node.qualifier.text)
        return [member for member in members if not names or member.name in names]
    if not own:
        return () if SOLVED.type(matched).ground else top_level(cursor, "value", is_constructor)
    arms = outer[0].arms if isinstance(outer[0], tree.Match) else ()
    covered = _named([arm.pattern for arm in arms if arm.guard is None])
    return [c._replace(tier=Tier.DECLARED) if c.name in covered else c for c in own]


def _unhandled(actor: tree.ActorDecl) -> list[Candidate]:
    message = message_declaration(actor)
    handled = _named([m.message for m in actor.members if isinstance(m, tree.HandlerMember)])
    names = [] if message is None else [ctor.name.text for ctor in message.ctors]
    return [
        plain(name, "constructor", Tier.DECLARED if name in handled else Tier.EXPECTED)
        for name in names
        if name not in _UNWRITTEN
    ]


def _named(patterns: list[tree.Pattern]) -> set[str]:
    return {head.name.text for pattern in patterns for head in constructors_at_top(pattern)}


def _form_name(cursor: Cursor, form: tree.Form) -> Iterable[Candidate]:
    if cursor.path[0] is form.names[0] and (owner := FORMS[form.keyword].owner):
        return top_level(cursor, owner)
    symbol = lookup(cursor.db, cursor.module, "supervisor", form.names[0].text)
    if symbol is None or symbol.decl is None:
        return ()
    return [
        plain(id_, "child", Tier.EXPECTED, None if decl is None else f"{kind} {decl.name}")
        for id_, (kind, decl) in supervisors.supervised(cursor.db, symbol.decl).children.items()
        if kind != "supervisor"
    ]


def _setting(cursor: Cursor) -> Iterable[Candidate] | None:
    """A supervisor's fields and their fixed values; None in `start_args`, which is plain code."""
    word, entry, *outer = cursor.path
    if any(isinstance(n, tree.Entry) and n.label.text == "start_args" for n in (entry, *outer)):
        return None
    if not isinstance(entry, tree.Entry):
        return ()
    if word is entry.value:
        if space := _SETTING_SPACES.get(entry.label.text):
            return top_level(cursor, space, lambda symbol: not is_tool(symbol))
        return [
            plain(v, "keyword", Tier.EXPECTED) for v in _SETTING_VALUES.get(entry.label.text, ())
        ]
    holder = outer[0]
    assert isinstance(holder, tree.SupervisorDecl | tree.RecordExpr)
    given = {other.label.text for other in holder.entries if other is not entry}
    shapes: Iterable[tuple[str, ...]] = [supervisors.FIELDS]
    if isinstance(holder, tree.RecordExpr):
        shapes = [shape for shape in supervisors.CHILD_FIELDS.values() if given <= set(shape)]
    labels = dict.fromkeys([label for shape in shapes for label in shape])
    return [plain(label, "field", Tier.EXPECTED) for label in labels if label not in given]
