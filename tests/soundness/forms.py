"""The scope of an expression, and the ways of joining expressions that involve no choice."""

from dataclasses import dataclass, field, replace

from tests.soundness.model import PURE, TRUE
from tests.soundness.model import Expression as Expr
from tests.soundness.spelling import Module

HANDLEABLE = frozenset({"Tool", "Exn"})
PROCESSES = frozenset({"Spawn", "Send", "Await"})


@dataclass(frozen=True)
class Scope:
    world: object
    """What has been declared so far."""
    module: Module
    caller: str
    depth: int
    locals: dict = field(default_factory=dict)
    heads: frozenset = HANDLEABLE | PROCESSES
    """Of the effects that may be performed."""

    @property
    def chance(self):
        return self.module.chance

    def bind(self, variables):
        return replace(self, locals=self.locals | variables)

    def only(self, heads):
        return replace(self, heads=self.heads & heads)

    def allows(self, row):
        return all(effect.head in self.heads for effect in row)

    def any_type(self):
        return self.world.any_type([it for it in self.locals.values() if it.head == "var"])


def variable(name):
    return Expr(name, PURE, lambda env, _: env[name])


def combine(text, parts, meaning, row=PURE):
    """Evaluate `parts` from left to right, and give their values and the context to `meaning`."""
    return Expr(
        text,
        union_of(parts) | row,
        lambda env, context: meaning([part.run(env, context) for part in parts], context),
    )


def sequence(first, then):
    return combine(f"(let _ = {first.text} in\n  {then.text})", [first, then], lambda v, _: v[1])


def conditional(test, yes, no):
    return Expr(
        f"(if {test.text}\n  then {yes.text}\n  else {no.text})",
        union_of([test, yes, no]),
        lambda *where: (yes if test.run(*where) == TRUE else no).run(*where),
    )


def application(callee, args, row):
    text = f"{callee.text}({listed(args)})"
    return combine(text, [callee, *args], lambda v, context: v[0](v[1:], context), row)


def union_of(parts):
    return PURE.union(*(part.row for part in parts))


def listed(parts):
    return ", ".join(part.text for part in parts)
