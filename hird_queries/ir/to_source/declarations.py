"""One declaration as source: its own text, with its types spelled out and no spare parentheses."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, assert_never

from hird_db import Database, query
from hird_queries.format import lay_out
from hird_queries.forms import FORMS
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import body_typing, real_rows
from hird_queries.infer.typing_record import Typing
from hird_queries.ir.to_source import precedence
from hird_queries.ir.to_source.signatures import inferred_signature
from hird_queries.ir.to_source.spelling import Need, Speller
from hird_queries.names import is_upper, is_variable
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.symbols import Namespace
from hird_queries.sources import decl_text
from hird_queries.syntax import tree
from hird_queries.syntax.lexer import lex
from hird_queries.syntax.parens import bare_expr, bare_type
from hird_queries.syntax.parse import parse
from hird_queries.syntax.sugar import is_shorthand, written_arguments
from hird_queries.syntax.visit import children
from hird_queries.types.display import in_display_order
from hird_queries.types.row_parameters import row_parameters, symbol_named
from hird_queries.types.supervisors import read_supervisor
from hird_queries.types.terms import Row


class Printed(NamedTuple):
    text: str
    needs: frozenset[Need]


@query
def declaration_source(db: Database, decl: DeclId) -> Printed:
    """A declaration of a module without errors, and what the text needs of the module's scope."""
    node, speller = parse(db, decl), Speller(db, decl.module)
    assert node is not None
    text = _Rewriting(speller, decl).node(node)
    return Printed(lay_out(text, decl.kind), frozenset(speller.needs))


class _Rewriting:
    """Gives each node's new text. What has no case here keeps its own, around its new parts."""

    def __init__(self, speller: Speller, decl: DeclId) -> None:
        self._speller = speller
        self._decl = decl
        self._text = decl_text(speller.db, decl) or ""

    @cached_property
    def _typing(self) -> Typing:
        return body_typing(self._speller.db, self._decl)

    @cached_property
    def _inferred_rows(self) -> dict[tree.RowExpr, Row]:
        return real_rows(self._speller.db, self._decl)

    def node(self, node: tree.Node) -> str:
        if isinstance(node, tree.Expr):
            return self._expr(node, precedence.DELIMITED)
        if isinstance(node, tree.RowExpr):
            return self._row(node)
        if isinstance(node, tree.TypeExpr):
            return self._type(node)
        match node:
            case tree.SeqStep():
                return self._expr(node.value, precedence.BEFORE_SEMICOLON) + ";"
            case tree.HandlerArm():
                return f"{self._effect(node.head)} → {self.node(node.handler)}"
            case tree.Entry() if is_shorthand(node):
                return self.node(node.value)
            case tree.FieldPat() if is_shorthand(node):
                return node.label.text
            case tree.ParenPat() if not isinstance(node.inner, tree.OrPat):
                return self.node(node.inner)
            case tree.CtorPat():
                name = self._name(node.qualifier, node.name.text, "value")
                return self._parts(node) if node.fields else name
            case tree.Ctor() if not node.fields:
                return node.name.text
            case tree.AliasDecl(body=tree.RowExpr()):
                return self._splice(node, [(node.body, self._row_argument(node.body))])
            case tree.Signature():
                return self._signature(node)
            case tree.FnDecl() if signature := inferred_signature(self._speller, self._decl, node):
                body = self.node(node.body)
                return self._splice(node, [(node.signature, signature), (node.body, body)])
            case tree.ToolDecl():
                rest = [(it, self.node(it)) for it in (node.output, node.row) if it]
                return self._splice(node, [(node.input, self._type(node.input, True)), *rest])
            case tree.SupervisorDecl():
                specs = read_supervisor(node, []).children
                self._speller.needs += [Need(it.space, it.name.name) for it in specs if it.name]
                for key in [it.key for it in specs if it.key]:
                    self.node(key)  # It needs the names in it.
        return self._parts(node)

    def _parts(self, node: tree.Node) -> str:
        written = [child for child in children(node) if not isinstance(child, tree.Piped)]
        return self._splice(node, [(child, self.node(child)) for child in written])

    def _splice(self, node: tree.Node, replaced: Iterable[tuple[tree.Node, str]]) -> str:
        pieces, at = [], node.start
        for part, text in sorted(replaced, key=lambda pair: pair[0].start):
            pieces += [self._text[at : part.start], text]
            at = part.end
        return " ".join([*pieces, self._text[at : node.end]])

    def _name(self, qualifier: tree.Name | None, name: str, namespace: Namespace) -> str:
        """A top-level name, reached as the source reaches it."""
        if qualifier is None:
            self._speller.needs.append(Need(namespace, name))
            return name
        self._speller.needs.append(Need("qualifier", qualifier.text))
        return f"{qualifier.text}.{name}"

    def _expr(self, node: tree.Expr, place: precedence.Place) -> str:
        node = bare_expr(node)
        if precedence.needs_parentheses(node, place):
            return f"({self._expr(node, precedence.DELIMITED)})"
        match node:
            case tree.Var() if node in self._typing.symbols:
                return self._name(None, node.name, "value")
            case tree.Postfix():
                return self._base(node) + "".join(map(self._suffix, node.suffixes))
            case tree.Operators() | tree.Negate():
                places = precedence.operand_places(node, place.last)
                return self._splice(node, [(it, self._expr(it, at)) for it, at in places])
            case tree.Form() if owner := FORMS[node.keyword].owner:
                self._name(None, node.names[0].text, owner)
            case tree.Var() | tree.IntLit() | tree.FloatLit() | tree.StringLit() | tree.Form():
                pass
            case tree.Paren() | tree.TupleExpr() | tree.ListExpr() | tree.RecordExpr():
                pass
            case tree.Pipeline():
                first = self._expr(node.first, precedence.BEFORE_PIPE)
                stages = [
                    self._stage(it, place.last and it is node.stages[-1]) for it in node.stages
                ]
                return " |> ".join([first, *stages])
            case tree.Lambda():
                return f"λ{' '.join(map(self._parameter, node.params))} → {self.node(node.body)}"
            case tree.Match() | tree.Chain() | tree.Interpolation() | tree.Piped():
                pass
            case _:
                assert_never(node)
        return self._parts(node)

    def _suffix(self, node: tree.Call | tree.Name) -> str:
        if isinstance(node, tree.Name):
            return f".{node.text}"
        return f"({', '.join(map(self.node, written_arguments(node)))})"

    def _stage(self, node: tree.Postfix | tree.Form, last: bool) -> str:
        if isinstance(node, tree.Form):
            return self.node(node)
        *others, call = map(self._suffix, node.suffixes)
        if call == "()" and not others and isinstance(bare_expr(node.base), tree.Lambda):
            return self._expr(node.base, precedence.BEFORE_SUFFIX._replace(last=last))
        callee = self._base(node) + "".join(others)
        if lex(callee).kinds[0] in FORMS:  # Bare, the form would take the left side.
            callee = f"({callee})"
        return callee if call == "()" and callee[-1] != ")" else callee + call

    def _parameter(self, node: tree.Name | tree.Pattern) -> str:
        """Its own parentheses stay: bare, a constructor's name would be a variable."""
        if isinstance(node, tree.CtorPat):
            self._name(node.qualifier, node.name.text, "value")
        return self._parts(node)

    def _base(self, node: tree.Postfix) -> str:
        base, first, speller = bare_expr(node.base), node.suffixes[0], self._speller
        if isinstance(base, tree.Var) and first in self._typing.symbols:
            return self._name(None, base.name, "qualifier")
        text = self._expr(base, precedence.BEFORE_SUFFIX)
        if not isinstance(base, tree.Var):
            return text
        if isinstance(first, tree.Call):  # Bare, `clock()` would be the form.
            return f"({text})" if base.name == "clock" and not first.args else text
        if is_upper(base.name) or lookup(speller.db, speller.module, "qualifier", base.name):
            # Bare, it would be a qualifier. That one stays, so that printing again agrees.
            return f"({self._name(None, base.name, 'qualifier')})"
        return text

    def _signature(self, node: tree.Signature) -> str:
        reader, params = self._speller.reader, []
        for param in node.params:
            params.append(self.node(param))
            reader.params((param,))
        row = self._row(node.row)
        result = "" if node.result is None else f" → {self._type(node.result, bool(row))}"
        reader.capabilities.clear()
        return f"({', '.join(params)}){result}{row}"

    def _type(self, node: tree.TypeExpr, is_operand: bool = False) -> str:
        """With aliases expanded. One that is the only way to name a type stays."""
        speller = self._speller
        type_, node = speller.reader.type(node), bare_type(node)
        if text := speller.attempt(
            lambda: (speller.operand if is_operand else speller.write)(type_)
        ):
            return text
        if isinstance(node, tree.TypeArrow):
            text = " → ".join([self._type(it, True) for it in (*node.params, node.result)])
            text += self._row(node.rows[0] if node.rows else None)
            return f"({text})" if is_operand else text
        if isinstance(node, tree.TypeName):
            return self._applied(node, "type")
        return self._parts(node)

    def _applied(self, node: tree.TypeName, namespace: Namespace) -> str:
        """A type's or an effect's name as it is written, with its arguments."""
        speller = self._speller
        name = self._name(node.qualifier, node.name.text, namespace)
        rows = row_parameters(speller.db, symbol_named(speller.db, speller.module, namespace, node))
        args = [
            self._row_argument(arg) if index in rows else self._type(arg)
            for index, arg in enumerate(node.args)
        ]
        return f"{name}<{', '.join(args)}>" if args else name

    def _row_argument(self, node: tree.TypeExpr) -> str:
        speller, node = self._speller, bare_type(node)
        if text := speller.attempt(lambda: speller.write_row(speller.reader.row_argument(node))):
            return text
        entries = node.entries if isinstance(node, tree.RowExpr) else (node,)
        return f"{{{', '.join(map(self._effect, entries))}}}"

    def _row(self, node: tree.RowExpr | None) -> str:
        if node is None:
            return ""
        speller = self._speller
        row = self._inferred_rows[node] if node.inferred else speller.reader.row(node)
        text = speller.attempt(lambda: speller.trailing_row(row))
        if text is not None:
            return text
        return " ! {..}" if node.inferred else f" ! {self._row_argument(node)}"

    def _effect(self, entry: tree.TypeExpr) -> str:
        node, speller = bare_type(entry), self._speller
        assert isinstance(node, tree.TypeName)
        if node.qualifier is None and is_variable(node.name.text):
            return node.name.text
        effects = in_display_order((row := speller.reader.entry(node)).effects)
        text = speller.attempt(lambda: ", ".join(map(speller.write_effect, effects)))
        return text if text and row.tail is None else self._applied(node, "effect")
