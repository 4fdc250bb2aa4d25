"""The registers of one routine as it is written, and the names that stand for them."""

from __future__ import annotations

from hird_queries.gate import operations as op
from hird_queries.ir import nodes as ir


class Registers:
    def __init__(self, outer: Registers | None) -> None:
        self.outer = outer
        self.names: dict[str, int] = {}
        self.hidden: list[tuple[str, int | None]] = []
        self.captured: dict[int, int] = {}
        """From a register of `outer` to its copy here."""
        self.operations: list[op.Operation] = []
        self.registers = 1
        self.calls: dict[ir.Expr, int] = {}
        """The index of the operation of each call and block."""

    def fresh(self) -> int:
        self.registers += 1
        return self.registers - 1

    def bind(self, name: str, register: int) -> None:
        self.hidden.append((name, self.names.get(name)))
        self.names[name] = register

    def unbind(self, count: int) -> None:
        """Forget all but the first `count` bindings."""
        while len(self.hidden) > count:
            name, register = self.hidden.pop()
            if register is None:
                del self.names[name]
            else:
                self.names[name] = register

    def find(self, name: str) -> int:
        if name in self.names or self.outer is None:
            return self.names[name]
        outside = self.outer.find(name)
        if outside and outside not in self.captured:
            self.captured[outside] = self.fresh()
        return self.captured.get(outside, 0)
