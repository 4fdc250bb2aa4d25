"""One declaration as source."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import body_typing
from hird_queries.ir.to_source.expressions import BodyPrinter
from hird_queries.ir.to_source.signatures import fullest_signature, written_signature
from hird_queries.ir.to_source.spelling import Need, Speller
from hird_queries.layout import (
    NEWLINE,
    SPACE,
    Doc,
    bracketed,
    cat,
    group,
    hang,
    nest,
    render,
)
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.supervisors import read_supervisor


class Printed(NamedTuple):
    text: str
    needs: frozenset[Need]


@query
def declaration_source(db: Database, decl: DeclId) -> Printed:
    """A declaration of a module without errors, and what the text needs of the module's scope."""
    node, speller = parse(db, decl), Speller(db, decl.module)
    if isinstance(node, tree.ExternModuleDecl):
        return Printed(f"extern module {node.path.text}", frozenset())
    assert isinstance(node, tree.NamedDecl)
    doc = cat("pub " * node.public, _declaration(speller, decl, node))
    return Printed(render(doc), frozenset(speller.needs))


def _declaration(speller: Speller, decl: DeclId, node: tree.NamedDecl) -> Doc:
    name = node.name.text
    match node:
        case tree.TypeDecl():
            head = f"{'opaque ' * node.opaque}type {name}{_type_parameters(node.params)}"
            return cat(head, _constructors(speller, node.ctors))
        case tree.AliasDecl():
            head = f"type alias {name}{_type_parameters(node.params)} = "
            return cat(head, speller.annotation(node.body))
        case tree.EffectDecl():
            return f"effect {name}{_type_parameters(node.params)}"
        case tree.ToolDecl():
            takes = speller.annotation(node.input, enclose_arrow=True)
            gives = cat(speller.annotation(node.output), speller.written_row(node.row))
            head = f"tool {name}{_type_parameters(node.params)} : "
            return cat(head, hang(takes, cat("→ ", gives)))
        case tree.ExternDecl():
            assert node.module is not None and node.function is not None
            signature = written_signature(speller, node.signature)
            target = f"{node.module.text}:{node.function.text}"
            return hang(cat(f"extern fn {name}", signature, " ="), target)
    body = BodyPrinter(speller, body_typing(speller.db, decl))
    if isinstance(node, tree.FnDecl):
        signature = fullest_signature(speller, decl, node)
        return hang(cat(f"fn {name}", signature, " ="), body.expr(node.body))
    if isinstance(node, tree.ActorDecl):
        return _actor(speller, body, node)
    assert isinstance(node, tree.SupervisorDecl)
    return _supervisor(speller, body, node)


def _type_parameters(params: Sequence[tree.Name]) -> str:
    return f"<{', '.join([param.text for param in params])}>" if params else ""


def _constructors(speller: Speller, ctors: Sequence[tree.Ctor]) -> Doc:
    parts: list[Doc] = []
    for ctor in ctors:
        name, fields = ctor.name.text, [speller.annotation(field) for field in ctor.fields]
        parts += [SPACE, "| " if parts else "= "]
        parts.append(bracketed(f"{name}(", fields, ")") if fields else name)
    return group(nest(*parts))


def _actor(speller: Speller, body: BodyPrinter, node: tree.ActorDecl) -> Doc:
    members: list[Doc] = []
    for member in node.members:
        if isinstance(member, tree.HandlerMember):
            patterns = cat(body.pattern(member.message), ", ", body.pattern(member.state))
            head = cat("handle ", patterns, speller.written_row(member.row), " =")
            members.append(body.after(head, member.body))
        elif isinstance(member, tree.FnMember):
            signature = written_signature(speller, member.signature)
            members.append(body.after(cat("init: fn", signature, " ="), member.body))
        else:
            ctors = _constructors(speller, member.ctors or ())
            members.append(cat(f"{member.name.text}: ", speller.annotation(member.type), ctors))
    block = bracketed(f"actor {node.name.text} {{", members, "}", NEWLINE)
    return cat(block, speller.written_row(node.row))


def _supervisor(speller: Speller, body: BodyPrinter, node: tree.SupervisorDecl) -> Doc:
    spec = read_supervisor(node, [])
    children: list[Doc] = []
    for child in spec.children:
        assert child.id and child.actor and child.start_args
        fields = [
            f"id: {child.id.name}",
            f"actor: {speller.name(None, child.actor.name, 'actor')}",
            body.after("start_args:", child.start_args),
            f"restart: {child.restart}",
        ]
        children.append(bracketed("{", fields, "}", SPACE))
    settings = [
        f"strategy: {spec.strategy}",
        f"intensity: {spec.intensity}",
        f"period: {spec.period}",
        bracketed("children: [", children, "]", NEWLINE),
    ]
    return bracketed(f"supervisor {node.name.text} {{", settings, "}", NEWLINE)
