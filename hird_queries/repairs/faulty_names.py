"""Which name a diagnostic is about, and what its place calls for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, Literal, NamedTuple

from hird_db import Database, query
from hird_queries.forms import FORMS
from hird_queries.ids import DeclId
from hird_queries.names import is_upper
from hird_queries.repairs.site import Site, nodes_from
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.symbols import Namespace, Symbol
from hird_queries.syntax import tree
from hird_queries.syntax.parens import bare_type
from hird_queries.syntax.parse import parse
from hird_queries.syntax.visit import descendants
from hird_queries.types.supervisors import read_supervisor

Role = Literal[
    "value", "constructor", "message", "type", "tool", "effect", "actor", "supervisor", "qualifier"
]
"""A `message` is what a handler's first pattern names, and a `tool` what an arm serves."""

_NAMESPACES: Final[dict[Role, Namespace]] = {
    "value": "value",
    "constructor": "value",
    "message": "value",
    "type": "type",
    "tool": "type",
    "effect": "effect",
    "actor": "actor",
    "supervisor": "supervisor",
    "qualifier": "qualifier",
}
_KINDS: Final = {"constructor": "constructor", "message": "constructor", "tool": "tool"}
_ROLE_OF_CODE: Final = {"C0027": "effect", "C0042": "constructor"}
"""These codes are also given to what is no name at all, but may start with one."""


class WrittenName(NamedTuple):
    """A name as written. Its span counts from its declaration."""

    role: Role
    name: tree.Name
    qualifier: tree.Name | None = None
    serves: bool = False
    """Whether it is the whole handler of an arm."""

    @property
    def namespace(self) -> Namespace:
        return _NAMESPACES[self.role]

    def admits(self, symbol: Symbol) -> bool:
        """Whether a definition of its namespace can stand here."""
        return symbol.kind in (_KINDS.get(self.role, symbol.kind), "broken")

    def could_mean(self, symbol: Symbol) -> bool:
        """As `admits`, for a guess: an extern is valid as a handler and nowhere else."""
        return self.admits(symbol) and (self.serves or symbol.kind != "extern")


def faulty_mention(db: Database, site: Site) -> WrittenName | None:
    """The name that a diagnostic finds fault with. Of `Q.x`, that is `Q` if it is not bound."""
    code = site.diagnostic.code
    mention = _mentions_by_start(db, site.decl).get(site.start)
    if mention is None or mention.role != _ROLE_OF_CODE.get(code, mention.role):
        return None
    if code == "C0033":
        return _served_tool(db, site.decl, mention)
    qualifier = mention.qualifier
    if qualifier is None or lookup(db, site.module, "qualifier", qualifier.text):
        return mention if code != "C0003" or qualifier is None else None
    if is_upper(qualifier.text) or mention.role != "value":
        return WrittenName("qualifier", qualifier)
    return WrittenName("value", qualifier)  # `x.label` reads a field


def _served_tool(db: Database, decl: DeclId, head: WrittenName) -> WrittenName | None:
    for node in nodes_from(db, decl, head.name.start):
        if isinstance(node, tree.TypeName) and node.args:
            return _mentions_by_start(db, decl).get(node.args[0].start)
    return None


@query
def _mentions_by_start(db: Database, decl: DeclId) -> dict[int, WrittenName]:
    """Each mention by where it starts, and by where any parentheses around it do."""
    root = parse(db, decl)
    found: dict[int, WrittenName] = {}
    # A parent comes first, and knows more of its child's role than the child does.
    for node in () if root is None else descendants(root):
        for part, role in _roles(node):
            mention = _as_mention(part, role)
            if mention is not None:
                if isinstance(node, tree.HandlerArm) and part is node.handler:
                    mention = mention._replace(serves=True)
                found.setdefault(part.start, mention)
                found.setdefault((mention.qualifier or mention.name).start, mention)
    return found


def _roles(node: tree.Node) -> Iterator[tuple[tree.Node, Role]]:
    if isinstance(node, tree.Var | tree.Postfix):
        yield node, "value"
    elif isinstance(node, tree.TypeName):
        yield node, "type"
    elif isinstance(node, tree.CtorPat):
        yield node, "constructor"
    elif isinstance(node, tree.HandlerMember):
        yield node.message, "message"
    elif isinstance(node, tree.RowExpr):
        yield from ((entry, "effect") for entry in node.entries)
    elif isinstance(node, tree.HandlerArm):
        yield node.head, "effect"
        yield node.handler, "value"
        head = bare_type(node.head)
        if isinstance(head, tree.TypeName) and head.name.text == "Tool":
            yield from ((arg, "tool") for arg in head.args)
    elif isinstance(node, tree.Form):
        spec = FORMS[node.keyword]
        if spec.owner is not None:
            yield node.names[0], spec.owner
        pairs = zip(spec.arguments, node.args, strict=False)
        for arg in [arg for argument, arg in pairs if argument.is_constructor]:
            applied = isinstance(arg, tree.Postfix) and isinstance(arg.suffixes[0], tree.Call)
            yield arg.base if isinstance(arg, tree.Postfix) and applied else arg, "constructor"
    elif isinstance(node, tree.SupervisorDecl):
        for child in read_supervisor(node, []).children:
            yield from [(child.name, child.space)] if child.name else []
            if child.key is not None:
                yield child.key, "type"


def _as_mention(node: tree.Node, role: Role) -> WrittenName | None:
    while isinstance(node, tree.Paren | tree.TypeParen | tree.ParenPat):
        node = node.inner
    if isinstance(node, tree.TypeName | tree.CtorPat):
        return WrittenName(role, node.name, node.qualifier)
    if isinstance(node, tree.Postfix) and isinstance(base := node.base, tree.Var):
        if not isinstance(label := node.suffixes[0], tree.Name):
            return None
        return WrittenName(role, label, tree.Name(base.start, base.end, base.name))
    if isinstance(node, tree.Var | tree.BindPat):
        return WrittenName(role, tree.Name(node.start, node.end, node.name))
    return WrittenName(role, node) if isinstance(node, tree.Name) else None
