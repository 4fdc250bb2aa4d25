"""The variables and statements of one Erlang function clause while it is being written.

Erlang has one scope per clause, in which a bound name compares instead of binding. So every binding
gets a name of its own, and only the arms of one `case` share names.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from hird_codegen.erlang import layout, names

# Hirð's reserved words, so that no variable of the program hides them.
HANDLERS: Final = "handle"
SELF: Final = "self"

_STEMS: Final = {HANDLERS: "Handlers", SELF: "Self"}
_ENV: Final = "Env"


class Variable:
    """A binding. Whether it is used is known only once all its scope has been written."""

    __slots__ = ("name", "used")

    def __init__(self, name: str) -> None:
        self.name = name
        self.used = False

    def __str__(self) -> str:
        """How it is written where it is bound."""
        return self.name if self.used else f"_{self.name}"


Template = Sequence[str | Variable]
"""A pattern whose variables may yet turn out to be used."""


def render(template: Template) -> str:
    return "".join(map(str, template))


class Frame:
    """A name that is not in scope belongs to the frame that this one was split from.

    Such variables arrive in a map, `Env`, under their Hirð names.
    """

    def __init__(self, split_from: Frame | None = None) -> None:
        self.split_from = split_from
        self.scope: dict[str, Variable] = {}
        self.inherited: set[str] = set()
        self.ordinals = {_ENV: 1}
        self.statements_written = 0
        self.depth = 0
        self.operator_depth = 0
        self._hidden: list[tuple[str, Variable | None]] = []
        self._statements: list[tuple[Template, str]] = []

    def fresh(self, stem: str) -> Variable:
        ordinal = self.ordinals[stem] = self.ordinals.get(stem, 0) + 1
        return Variable(names.variable(stem, ordinal))

    def bind(self, name: str, stem: str = "") -> Variable:
        variable = self.fresh(stem or _STEMS.get(name) or names.variable_stem(name))
        self._hidden.append((name, self.scope.get(name)))
        self.scope[name] = variable
        return variable

    def start_without_handlers(self) -> None:
        self.scope[HANDLERS] = Variable("#{}")

    def use(self, name: str) -> str:
        variable = self.scope.get(name)
        if variable is None:
            self.inherited.add(name)
            return f"erlang:map_get({names.atom(name)}, {_ENV})"
        variable.used = True
        return variable.name

    def open_scope(self) -> int:
        return len(self._hidden)

    def close_scope(self, opened: int) -> None:
        while len(self._hidden) > opened:
            name, outer = self._hidden.pop()
            if outer is None:
                del self.scope[name]
            else:
                self.scope[name] = outer

    def emit(self, pattern: Template, value: str) -> None:
        """Add `pattern = value`, or just `value` if the pattern is empty, to the open body."""
        self.statements_written += 1
        self._statements.append((pattern, value))

    def store(self, stem: str, value: str) -> str:
        """Evaluate `value` now, and return the variable that holds it."""
        variable = self.fresh(stem)
        self.emit([variable.name], value)
        return variable.name

    def open_body(self) -> int:
        self.depth += 1
        return len(self._statements)

    def close_body(self, opened: int) -> list[str]:
        self.depth -= 1
        steps = [
            layout.match(render(pattern), value) if pattern else value
            for pattern, value in self._statements[opened:]
        ]
        del self._statements[opened:]
        return steps

    def environment_for(self, part: Frame) -> tuple[list[str], list[str]]:
        """The arguments by which this frame calls a part split from it, and their parameters."""
        if not part.inherited:
            return [], []
        own = sorted(part.inherited & self.scope.keys())
        passed_on = part.inherited.difference(own)
        self.inherited |= passed_on
        if not own:
            return [_ENV], [_ENV]
        entries = [(names.atom(name), self.use(name)) for name in own]
        return [layout.map_of(entries, _ENV if passed_on else "")], [_ENV]
