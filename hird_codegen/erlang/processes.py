"""Actors and supervisors as OTP callback modules."""

from collections.abc import Mapping, Sequence
from typing import Final

from hird_codegen.erlang import layout, literals, names, patterns, shapes
from hird_codegen.erlang.conditions import plain_handler
from hird_codegen.erlang.frame import SELF, Template, render
from hird_codegen.erlang.source import description, source_text
from hird_codegen.erlang.writer import Writer
from hird_queries.ir import nodes as ir
from hird_queries.types.terms import PURE, UNIT, Fn

_GEN_SERVER: Final = {
    "init": ("Start",),
    "handle_call": ("Request", "From", "State"),
    "handle_cast": ("Message", "State"),
    "handle_info": ("Info", "State"),
}
_SUPERVISOR: Final = {"init": ("Start",)}


def actor_text(writer: Writer, name: str, module: str, actor: ir.Actor) -> str:
    frame = writer.start_clause("start", f"{actor.name}.init")
    params = [frame.bind(param.name) for param in actor.init.params]
    body = _body_with_self(writer, actor.init.body)
    start = layout.function("start", [layout.list_of(map(str, params))], body)
    writer.lines["start"] = writer.line(actor.init.offset)

    clauses = [
        _handler_clause(writer, actor, plain_handler(handler)) for handler in actor.handlers
    ] or [layout.clause("handle(Message, _State)", "erlang:error({unknown_message, Message})")]
    handlers = (
        (
            names.tag(handler.message.name),
            layout.tuple_of(literals.binary(handler.message.name), writer.line(handler.offset)),
        )
        for handler in actor.handlers
    )
    migrate = [] if actor.migrate is None else [_migrate(writer, actor.name, actor.migrate)]
    own = [("handlers", layout.map_of(handlers)), *shapes.held_shapes(actor, module)]
    exports, callbacks = _callbacks(writer, "hird_actor", _GEN_SERVER)
    forms = [
        f"{writer.heading(actor.init.offset)}\n{start}",
        ";\n".join(clauses) + ".",
        *migrate,
        *writer.helpers,
        *callbacks,
        description([*_identity(writer, actor), *own]),
    ]
    exports = ["start/1", "handle/2", *["migrate/1"] * len(migrate), *exports, "'$module'/0"]
    return source_text(name, writer.file_name, exports, forms, "gen_server")


def _migrate(writer: Writer, actor: str, migrate: ir.Migrate) -> str:
    frame = writer.start_clause("migrate", f"{actor}.migrate")
    params = [frame.bind(param.name) for param in migrate.params]
    body = writer.body(migrate.body)
    writer.lines["migrate"] = writer.line(migrate.offset)
    definition = layout.function("migrate", list(map(str, params)), body)
    return f"{writer.heading(migrate.offset)}\n{definition}"


def supervisor_text(writer: Writer, name: str, module: str, supervisor: ir.Supervisor) -> str:
    writer.start_clause("start_args", f"{module}.{supervisor.name}")
    start_args = layout.function("start_args", [], writer.body(_start_values(supervisor)))
    writer.lines["start_args"] = writer.line(0)
    children, families, earlier = [], [], list[str]()
    for child in supervisor.children:
        id_, module_name = names.atom(child.id), names.callback_module(child.decl)
        entries = [("id", id_), (child.decl.kind, module_name), ("restart", child.restart)]
        if child.key is None:
            children.append(layout.map_of(entries))
            earlier.append(id_)
        else:
            families.append(layout.map_of([*entries, ("follows", layout.list_of(earlier))]))
    settings = [
        ("strategy", supervisor.strategy),
        ("intensity", str(supervisor.intensity)),
        ("period", str(supervisor.period)),
        ("children", layout.list_of(children)),
        *([("families", layout.list_of(families))] if families else []),
    ]
    exports, callbacks = _callbacks(writer, "hird_supervisor", _SUPERVISOR)
    forms = [
        f"{writer.heading(0)}\n{start_args}",
        *writer.helpers,
        *callbacks,
        description([*_identity(writer, supervisor), *settings]),
    ]
    exports = ["start_args/0", *exports, "'$module'/0"]
    return source_text(name, writer.file_name, exports, forms, "supervisor")


def _start_values(supervisor: ir.Supervisor) -> ir.Expr:
    """One for each child but the families. That of a nested supervisor is the list of its own."""
    values: list[ir.Expr] = []
    for child in supervisor.children:
        if child.start_args is not None:
            values.append(child.start_args)
        elif child.key is None:
            target = names.callback_module(child.decl), "start_args"
            own = ir.Primitive(child.offset, Fn((), UNIT, PURE), "", "", "erlang", *target)
            values.append(ir.App(child.offset, UNIT, own, ()))
    return ir.List(0, UNIT, tuple(values), None)


def _handler_clause(writer: Writer, actor: ir.Actor, handler: ir.MessageHandler) -> str:
    frame = writer.start_clause("handle", f"{actor.name}.handle_msg/{handler.message.name}")
    tests: list[str] = []
    params: Sequence[Template] = [
        patterns.template(pattern, frame, tests) for pattern in (handler.message, handler.state)
    ]
    body = _body_with_self(writer, handler.body)
    clause = layout.clause(
        layout.call("handle", *map(render, params)) + patterns.guard(tests), body
    )
    return f"{writer.heading(handler.offset)}\n{clause}"


def _body_with_self(writer: Writer, body: ir.Expr) -> str:
    """`self()` is read at the start, because another process may call a lambda that names it."""
    pid = writer.frame.bind(SELF)
    steps = writer.steps(body)
    binding = [layout.match(pid.name, "hird_actor:self()")] if pid.used else []
    return layout.sequence([*binding, *steps])


def _callbacks(
    writer: Writer, library: str, callbacks: Mapping[str, tuple[str, ...]]
) -> tuple[list[str], list[str]]:
    """The exports and the definitions of callbacks that the support library implements."""
    return (
        [f"{name}/{len(params)}" for name, params in callbacks.items()],
        [
            f"{writer.heading(0)}\n"
            + layout.function(name, params, layout.call(f"{library}:{name}", "?MODULE", *params))
            for name, params in callbacks.items()
        ],
    )


def _identity(writer: Writer, decl: ir.Decl) -> list[tuple[str, str]]:
    return [
        ("name", literals.binary(decl.name)),
        ("file", literals.binary(writer.file_name)),
        ("line", writer.line(0)),
        ("lines", layout.map_of(writer.lines.items())),
    ]
