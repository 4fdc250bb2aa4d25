"""Types, rows and the meaning of a run, written without the compiler so as to judge it.

A value is kept as the JSON that an audit record gives it, and a function as a Python function of
its arguments and a `Context`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(eq=False)
class Item:
    """A top-level name. A predeclared one has no module."""

    module: str | None
    name: str


@dataclass(eq=False)
class Adt(Item):
    params: tuple = ()
    constructors: dict = field(default_factory=dict)
    """From each constructor's item to its fields. The first is never recursive."""


class Type(NamedTuple):
    head: object
    """An `Adt`, a built-in name, or one of "tuple", "record", "var" and "fn"."""
    args: tuple = ()
    """Of a function, the parameters and then the result."""
    detail: object = None
    """A record's labels, a variable's name or a function's row."""


class Effect(NamedTuple):
    head: str
    argument: object = None
    """A `Tool` or a `Type`."""


@dataclass(eq=False)
class Tool(Item):
    function: str
    input: Type
    output: Type
    errors: tuple

    @property
    def row(self):
        return frozenset([Effect("Tool", self), *(Effect("Exn", it) for it in self.errors)])


@dataclass(eq=False)
class Function(Item):
    type: Type
    call: Callable


@dataclass(eq=False)
class Actor(Item):
    """It takes `put`, which gives it a new state, and `get`, which asks for that."""

    state: Type
    message: Type
    put: Item
    get: Item
    step: Callable


class Expression(NamedTuple):
    text: str
    """Fit to be an operand."""
    row: frozenset
    run: Callable
    """Of the local variables and a `Context`."""


class Context(NamedTuple):
    log: list
    handlers: dict
    """From a tool to its handler, and the handlers that this one runs under."""
    installed: dict


class Raised(Exception):
    def __init__(self, type_, error):
        self.type, self.error = type_, error


def var(name):
    return Type("var", (), name)


def function_type(params, result, row=frozenset()):
    return Type("fn", (*params, result), frozenset(row))


def constructed(name, *args):
    return {"ctor": name, "args": list(args)}


def boolean(truth):
    return constructed(str(truth))


def _adt(module, name, params, **constructors):
    items = {Item(module, name): fields for name, fields in constructors.items()}
    return Adt(module, name, params, items)


PURE = frozenset()
TAIL = Effect("r")
A, B = var("a"), var("b")
INT, FLOAT, STRING, UNIT = Type("Int"), Type("Float"), Type("String"), Type("tuple")
BOOL = Type(_adt(None, "Bool", (), **{"True": (), "False": ()}))
OPTION = _adt(None, "Option", (A,), **{"None": (), "Some": (A,)})
RESULT = _adt("Std.Result", "Result", (A, B), Ok=(A,), Err=(B,))
TRUE = boolean(True)


def variables(type_):
    if type_.head == "var":
        return [type_]
    return list(dict.fromkeys(it for arg in type_.args for it in variables(arg)))


def substitute(type_, bound):
    if type_ in bound:
        return bound[type_]
    return type_._replace(args=tuple(substitute(arg, bound) for arg in type_.args))


def instantiate(general, wanted, bound):
    """Whether `wanted` is an instance of `general`. If so, `bound` says which."""
    if general.head == "var":
        return wanted.head != "fn" and bound.setdefault(general, wanted) == wanted
    shapes = [(it.head, len(it.args), it.detail) for it in (general, wanted)]
    pairs = zip(general.args, wanted.args, strict=False)
    return shapes[0] == shapes[1] and all(instantiate(*pair, bound) for pair in pairs)


def constructors_of(type_):
    bound = dict(zip(type_.head.params, type_.args, strict=True))
    return [
        (item, [substitute(it, bound) for it in fields])
        for item, fields in type_.head.constructors.items()
    ]


def call_tool(tool, caller, args, context):
    handler, outside = context.handlers.get(tool) or (context.installed[tool], {})
    record = {"tool": tool.name, "args": args, "caller": caller}
    try:
        value = handler([args], context._replace(handlers=outside))
    except Raised as raised:
        context.log.append({**record, "result": {"err": raised.error}})
        raise
    context.log.append({**record, "result": {"ok": value}})
    return value


def run_handled(arms, body, context):
    """`arms` holds effects with their handlers, of which the last for each effect serves."""
    tools = {it.argument: (arm, context.handlers) for it, arm in arms if it.head == "Tool"}
    catchers = {it.argument: arm for it, arm in arms if it.head == "Exn"}
    try:
        return body(context._replace(handlers=context.handlers | tools))
    except Raised as raised:
        if raised.type not in catchers:
            raise
        return catchers[raised.type]([raised.error], context)
