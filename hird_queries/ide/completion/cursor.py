"""Where a word is being typed: the declaration is read with a name standing in for that word."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property
from itertools import pairwise
from string import ascii_letters, digits
from typing import Final

from hird_db import Database
from hird_queries.ide.recovery import lenient_typing
from hird_queries.ids import DeclId
from hird_queries.infer.typing_record import Typing
from hird_queries.sources import SourceFile
from hird_queries.syntax import tree
from hird_queries.syntax.lexer import Token, text_start
from hird_queries.syntax.mending import HOLE, attempt, code_tokens, mend
from hird_queries.syntax.stops import Unexpected
from hird_queries.syntax.visit import children
from hird_queries.types.interfaces import value_of
from hird_queries.types.terms import UNKNOWN, Fn, Tuple, Type
from hird_queries.types.walk import find

STAND_IN: Final = "__Cursor"
"""Capitalised, because the grammar takes such a name wherever it takes any."""

_WORD_CHARACTERS: Final = frozenset(ascii_letters + digits + "_")
_REST_OF_WORD: Final = re.compile(r"[A-Za-z0-9_]*")
_NOTHING_FITS: Final = Token("error", "", 0, 0)


class Cursor:
    """Offsets count from the declaration's start, except for `start`."""

    def __init__(self, db: Database, module: str, source: SourceFile, offset: int) -> None:
        self.db = db
        self.module = module
        text, pieces, start = source.text, source.pieces, offset
        while start and text[start - 1] in _WORD_CHARACTERS:
            start -= 1
        self.start = start
        """Of the word, in the file."""
        self.prefix = text[start:offset]
        line = text[max(text.rfind("\n", 0, start) + 1, text_start(text)) : start]
        self.begins_line = not line.strip()
        self.at_margin = not line

        index = bisect_left(pieces.starts, start) - 1
        self.decl = pieces.ids[index] if index >= 0 else DeclId(module, "stray", "")
        base = pieces.starts[index] if index >= 0 else text_start(text)
        if pieces.starts[index + 1 : index + 2] == [start] and not self.at_margin:
            index += 1  # On its way to `user`, the word `use` has cut the declaration in two.
        end = pieces.starts[index] + pieces.lengths[index] if index >= 0 else start
        self._text = text[base:start] + STAND_IN + _REST_OF_WORD.sub("", text[offset:end], 1)
        self.at = start - base
        self._tokens = code_tokens(self._text)
        self.before = [token for token in self._tokens if token.start < self.at]
        """The tokens that the user wrote ahead of the word."""

    @property
    def in_code(self) -> bool:
        """Whether a name could stand here, which it cannot in a comment, a string or a number."""
        return (
            not self.prefix[:1].isdigit()
            and len(self.before) < len(self._tokens)
            and (self._tokens[len(self.before)].start == self.at)
        )

    @cached_property
    def expected(self) -> tuple[str, ...]:
        """What the parser asks for at the word, as in `Unexpected`."""
        return self._expected_in(self._mended)

    @cached_property
    def path(self) -> list[tree.Node]:
        """The nodes from the word out to the declaration; none if no name fits here."""
        path: list[tree.Node] = []
        node: tree.Node | None = None if self._mended is None else self._mended[0]
        while node is not None:
            path.append(node)
            node = next((n for n in children(node) if n.start <= self.at < n.end), None)
        return path[::-1] if path and path[-1].start == self.at else []

    @cached_property
    def typing(self) -> Typing:
        if self._mended is None:
            return Typing()
        root = self._mended[0]
        typing = lenient_typing(self.db, self.decl, root)
        filled = _fill_out(self.db, self.path, typing)
        return lenient_typing(self.db, self.decl, root) if filled else typing

    def type_of(self, node: tree.Node) -> Type:
        return find(self.typing.types.get(node, UNKNOWN))

    @cached_property
    def _mended(self) -> tuple[tree.Decl, list[Token]] | None:
        mended = mend(self._text, self._tokens)
        if self.begins_line and self._expected_in(mended) == (",", "}"):
            # A new line starts the next arm, field or member, though the comma is still missing.
            end, rest = self.before[-1].end, self._tokens[len(self.before) :]
            return mend(self._text, [*self.before, Token(",", ",", end, end), *rest])
        return mended

    def _expected_in(self, mended: tuple[tree.Decl, list[Token]] | None) -> tuple[str, ...]:
        tokens = self.before if mended is None else mended[1]
        ahead = [token for token in tokens if token.end <= self.at]
        while ahead and ahead[-1].start == ahead[-1].end and ahead[-1].kind != ",":
            ahead.pop()  # What was made up just ahead of the word may be the word.
        stop = attempt([*ahead, _NOTHING_FITS])
        return stop.expected if isinstance(stop, Unexpected) and stop.at == len(ahead) else ()


def _fill_out(db: Database, path: list[tree.Node], typing: Typing) -> bool:
    """Give the calls and patterns around the cursor the parts yet to be typed; False if none lack.

    With too few, inference learns nothing about those that are there. The tree is the cursor's own.
    """

    def lacking(typed: tree.Node, given: int) -> int:
        type_ = find(typing.types.get(typed, UNKNOWN))
        parts = type_.params if isinstance(type_, Fn) else ()
        return max(len(type_.elems if isinstance(type_, Tuple) else parts) - given, 0)

    filled = False
    for node, holder in pairwise(path):
        count, end = 0, node.end
        if isinstance(node, tree.Call) and isinstance(holder, tree.Postfix):
            count = lacking(operand_before(holder, node), len(node.args))
            node.args += (tree.Var(end, end, HOLE),) * count
        elif isinstance(node, tree.TuplePat):
            count = lacking(node, len(node.elems))
            node.elems += (tree.WildcardPat(end, end),) * count
        elif isinstance(node, tree.CtorPat) and (symbol := typing.symbols.get(node.name)):
            value = typing.assumed_values.get(symbol) or value_of(db, symbol)
            count = 0 if value is None else max(value.arity - len(node.fields), 0)
            node.fields += (tree.WildcardPat(end, end),) * count
        filled = filled or count > 0
    return filled


def operand_before(node: tree.Postfix, suffix: tree.Node) -> tree.Node:
    """The node that has the type which a call or a label is applied to."""
    parts = (node.base, *node.suffixes)
    return parts[parts.index(suffix) - 1]
