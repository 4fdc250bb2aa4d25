"""The forms that go through the support library: tools, handlers, errors and processes."""

from typing import Final, assert_never

from hird_codegen.erlang import layout, literals, names, shapes
from hird_codegen.erlang.extern_names import placed_extern
from hird_codegen.erlang.frame import HANDLERS, SELF
from hird_codegen.erlang.mocks import is_mock
from hird_codegen.erlang.ordering import Weight
from hird_codegen.erlang.type_arguments import checked_tool
from hird_codegen.erlang.writer import Writer
from hird_db import Database
from hird_queries.ir import nodes as ir
from hird_queries.ir.walk import children
from hird_queries.types.reach import error_types
from hird_queries.types.terms import Fn

_DEFAULT_TIMEOUT_MS: Final = "5000"


def signature(expr: ir.Expr) -> Fn:
    assert isinstance(expr.type, Fn)
    return expr.type


def tool_call(writer: Writer, tool: ir.ToolRef, argument: str, handlers: str) -> str:
    """The call's description is long, so it stands apart, in a function that returns it."""
    type_ = signature(tool)
    entries = shapes.tool_entries(
        tool.module, tool.tool, type_.params[0], type_.result, tool.errors, tool.generic
    )
    entries += [("caller", literals.binary(writer.caller)), ("at", writer.at(tool))]
    site = writer.helper_name(f"calls@{tool.name}")
    definition = layout.function(site, [], layout.map_of(entries))
    writer.helpers.append(f"{writer.heading(tool.offset)}\n{definition}")
    return layout.call("hird_tool:call", f"{site}()", argument, handlers)


def raising(writer: Writer, mention: ir.Builtin, error: str) -> str:
    key = shapes.error_key(signature(mention).params[0])
    return layout.call("hird_error:raise", key, error, writer.at(mention))


def handler_block(writer: Writer, block: ir.Handle) -> str:
    frame = writer.frame
    tools, errors = _arms(writer, block)
    if block.install:
        body = layout.fun([], writer.body(block.body))
        return layout.call("hird_registry:install", layout.list_of(tools), body)
    outer = frame.use(HANDLERS) if tools or errors else ""
    scope = frame.open_scope()
    if tools:
        inner = layout.call("hird_tool:handle", layout.list_of(tools), outer)
        frame.emit([frame.bind(HANDLERS)], inner)
    if errors:
        body = layout.fun([], writer.body(block.body))
        value = layout.call("hird_error:catching", layout.list_of(errors), outer, body)
    else:
        value = writer.expression(block.body)
    frame.close_scope(scope)
    return value


def _arms(writer: Writer, block: ir.Handle) -> tuple[list[str], list[str]]:
    """Evaluate the handlers in order, and return the entries for tools and for errors."""
    tools, errors = [], []
    handlers = writer.operands([arm.handler for arm in block.arms])
    for arm, handler in zip(block.arms, handlers, strict=True):
        if writer.weights.of(arm.handler) is Weight.ORDERED:
            handler = writer.variable(handler, "Handler")
        if tool := ir.tool_of(arm):
            if not isinstance(arm.handler, ir.ExternRef):
                kind = "mock" if is_mock(writer.db, arm.handler) else "wrapper"
                handler = layout.tuple_of(kind, _with_type(writer, block, arm, handler))
            tools.append(layout.tuple_of(shapes.tool_key(tool.module, tool.name), handler))
        elif arm.effect.head == "Exn":
            errors.append(layout.tuple_of(shapes.error_key(arm.effect.args[0]), handler))
        else:
            writer.frame.emit(["_"], handler)
    return tools, errors


def _with_type(writer: Writer, block: ir.Handle, arm: ir.HandlerArm, handler: str) -> str:
    """A generic tool's handler comes with its type, which the dispatcher holds each call to."""
    tool = checked_tool(writer.db, arm)
    if tool is None:
        return handler
    type_ = signature(arm.handler)
    # An error that the block's own row shows may be one that the tool lacks.
    shown = () if block.install else error_types(block.row)
    errors = () if tool.row.ground else error_types(type_.row)
    failures = layout.list_of(writer.shape(error) for error in errors if error not in shown)
    served = layout.tuple_of(writer.shape(type_.params[0]), writer.shape(type_.result), failures)
    return layout.tuple_of(served, handler)


def extern(db: Database, ref: ir.ExternRef) -> str:
    placed = placed_extern(db, ref.module, ref.target_module)
    # Only an Erlang function's name is sure to be an atom.
    spell = names.atom if ref.language == "erlang" else literals.binary
    target = names.atom(placed.name), spell(ref.target_function)
    return layout.tuple_of("extern", placed.host, *target)


def process_form(writer: Writer, expr: ir.Form) -> str:
    args, at, keyword = writer.operands(children(expr)), writer.at(expr), expr.keyword
    owner = "" if expr.owner is None else names.callback_module(expr.owner)
    match keyword:
        case "self":
            return writer.frame.use(SELF)
        case "send" | "reply" | "clock":
            return layout.call(f"hird_actor:{keyword}", *args)
        case "request":
            message, timeout = expr.args[1], args[1] if args[1:] else _DEFAULT_TIMEOUT_MS
            assert isinstance(message, ir.Constructor)
            return layout.call("hird_actor:request", args[0], names.tag(message.name), timeout, at)
        case "spawn":
            return layout.call("hird_actor:spawn", owner, layout.list_of(args), at)
        case "schedule":
            return layout.call("hird_actor:schedule", *args, at)
        case "supervise":
            return layout.call("hird_supervisor:supervise", owner, at)
        case "child":
            return layout.call("hird_supervisor:child", owner, names.atom(expr.child_id), at)
        case "stand":
            return layout.call("hird_supervisor:stand", at)
        case "crash" | "panic":
            return layout.call("hird_error:crash", *args, at)
        case _:
            assert_never(keyword)
