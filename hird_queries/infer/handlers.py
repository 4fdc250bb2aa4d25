"""`handle` and `install` blocks."""

from __future__ import annotations

from functools import partial
from typing import Final, NamedTuple

from hird_queries.diagnostic import Diagnostic
from hird_queries.ids import TEST_LIBRARY
from hird_queries.infer import messages
from hird_queries.infer.context import Context, Installed, Performed
from hird_queries.infer.handler_warnings import (
    captured,
    foreign_label,
    hides_in_tail,
    outlives_install,
)
from hird_queries.infer.type_uses import Demand, Supplier
from hird_queries.infer.values import instantiate, is_lambda_or_name, value_named
from hird_queries.problems import Stop, at
from hird_queries.resolve.import_graph import import_closure
from hird_queries.resolve.lookup import lookup
from hird_queries.resolve.symbols import BUILTIN_HEADS, TASKS, TESTING
from hird_queries.syntax import tree
from hird_queries.types.definitions import declaration_of_type
from hird_queries.types.display import in_display_order
from hird_queries.types.interfaces import tool_signature
from hird_queries.types.predeclared import is_standard_tool
from hird_queries.types.reach import wire_types
from hird_queries.types.terms import (
    UNKNOWN,
    UNKNOWN_ROW,
    UNKNOWN_TAIL,
    Effect,
    Fn,
    Param,
    Row,
    RowVar,
    Type,
    Var,
)
from hird_queries.types.unify import UnifyError
from hird_queries.types.variance import COVARIANT
from hird_queries.types.walk import (
    SOLVED,
    Instantiation,
    Substitution,
    find,
    holds_unknown,
    open_parts,
)

_ANY_TOOL: Final = Effect("Tool", (UNKNOWN,))
"""Stands for the head of an arm that has a fault."""


class _Head(NamedTuple):
    effect: Effect
    tool: Fn | None = None
    """A fresh instance of the tool's function, for a `Tool<…>` head."""
    generic: bool = False


class _Arm(NamedTuple):
    head: _Head
    row: Row
    """The handler's."""
    extern: bool


class Block:
    """A block whose body is being inferred. `close` then checks its arms."""

    def __init__(self, cx: Context, step: tree.HandleStep) -> None:
        self.cx = cx
        self.step = step
        self.outer = cx.performed
        self.result: Type = UNKNOWN
        """What the body and the `Exn` arms so far all fit."""
        self.by_handlers: list[Effect] = []
        """What an `install` block's handlers perform beyond their tools' errors."""
        self.installed_outside = len(cx.installed)
        # A head's faults are reported after the body's, but an inner `install` needs it now.
        self.faults: list[list[Diagnostic]] = [[] for _ in step.arms]
        self.heads = [self._head(*pair) for pair in zip(step.arms, self.faults, strict=True)]
        if step.install:
            cx.installed += [
                Installed(_ANY_TOOL if head is None else head.effect, cx.lambdas)
                for head in self.heads
            ]
        cx.performed = Performed()

    def close(self, result: Type, end: int) -> Type:
        """Give the block's type, from that of its body."""
        cx, step = self.cx, self.step
        self.result = result
        body, cx.performed = cx.performed, self.outer
        installed = cx.installed[self.installed_outside :]
        del cx.installed[self.installed_outside :]
        arms: list[_Arm | None] = []
        for arm, head, faults in zip(step.arms, self.heads, self.faults, strict=True):
            cx.diagnostics += faults
            arms.append(self._arm(arm, head))
        sound = [arm for arm in arms if arm is not None]
        performed = body.row()
        cx.performed = Performed()
        if step.install:
            additions = [performed, Row((Effect("Install"),))]
            cx.by_installed_handlers += self.by_handlers
            if cx.typing is not None:
                cx.typing.by_handlers[step] = tuple(self.by_handlers)
            cx.late_warnings += [
                partial(outlives_install, cx, handler, it.effect, result, performed)
                for it in installed
                for handler in it.needed_by
            ]
        elif len(sound) < len(arms):
            additions = [UNKNOWN_ROW]
        else:
            additions = self._handled(performed, sound)
            for arm, checked in zip(step.arms, sound, strict=True):
                self._warn_of_reach(arm.head, SOLVED.effect(checked.head.effect), body, performed)
        for row in additions:
            cx.perform(row, step.start, end)
        row, cx.performed = cx.performed.row(), self.outer
        cx.perform(row, step.start, end)
        if cx.typing is not None:
            cx.typing.rows[step] = row
        return self.result

    def _warn_of_reach(self, head: tree.Node, effect: Effect, body: Performed, row: Row) -> None:
        cx = self.cx
        if effect.head in BUILTIN_HEADS:
            if isinstance(row.tail, RowVar) and hides_in_tail(cx, self.step, body, effect):
                cx.late_warnings.append(partial(captured, head, effect, row.tail))
        elif effect in row.effects:
            cx.late_warnings.append(partial(foreign_label, cx, head, effect.head))

    def _handled(self, body: Row, arms: list[_Arm]) -> list[Row]:
        """What is left of the body's row, and what each arm adds."""
        heads = {SOLVED.effect(arm.head.effect) for arm in arms}
        rows = [Row(tuple([effect for effect in body.effects if effect not in heads]), body.tail)]
        if self.cx.typing is not None:
            removed = tuple([effect for effect in body.effects if effect in heads])
            self.cx.typing.discharged[self.step] = removed
        for arm in arms:
            row = SOLVED.row(arm.row)
            if arm.head.tool is None:
                invoked = arm.head.effect.head == "Exn" or row.tail is UNKNOWN_TAIL
                rows.append(row if invoked else Row(row.effects))
            elif arm.extern and arm.head.effect not in body.effects:
                rows.append(Row(tuple([e for e in row.effects if e not in heads]), row.tail))
            else:
                rows.append(Row(tuple([e for e in row.effects if e.head != "Exn"]), row.tail))
        return rows

    def _head(self, arm: tree.HandlerArm, faults: list[Diagnostic]) -> _Head | None:
        """The effect that an arm serves. None if the head is faulty or broken."""
        cx, node = self.cx, arm.head
        try:
            written = cx.reader().effect(node)
        except Stop as stop:
            faults.append(stop.diagnostic)
            return None
        if written is None:
            return None
        head, catches = written.head, written.head == "Exn" and not self.step.install
        variables = Substitution(cx.type_variables) if catches else Instantiation(cx.unifier)
        effect = variables.effect(written)
        if cx.typing is not None:
            cx.typing.arm_effects[arm] = effect
        if (head in BUILTIN_HEADS and head != "Tool" and not catches) or self._is_tasks(effect):
            block = "install" if self.step.install else "handle"
            message = f"`{block}` cannot have an arm for `{head}`: the effect would still happen"
            help = "arms serve tools and declared effects; `handle` also catches `Exn<E>`"
            faults.append(at(node, "C0101", message, "a built-in effect", help))
            return None
        if holds_unknown(effect):
            return None
        if catches and not written.ground:
            for part in open_parts(written):
                if not isinstance(part, Param) or part.name not in cx.type_variables:
                    faults.append(messages.open_error_type(node, written.args[0], ""))
                    return None
            cx.uses.add(arm, node, "").demands.append(Demand("tag", effect.args[0]))
        if head != "Tool":
            return _Head(effect)
        marker = written.args[0]
        tool = declaration_of_type(cx.db, marker)
        if tool is None or tool.kind != "tool":
            message = f"`{messages.printer({}, marker).type(marker)}` is not a tool"
            help = "`Tool<…>` takes the name of a `tool` declaration"
            faults.append(at(node, "C0033", message, "no tool to serve", help))
            return None
        signature = tool_signature(cx.db, tool)
        if signature is None:
            return None
        cx.unifier.level += 1  # to tell the handler's own variables from those around it
        function = Instantiation(cx.unifier).function(signature.function)
        cx.unifier.level -= 1
        return _Head(effect, function, bool(signature.params))

    def _is_tasks(self, effect: Effect) -> bool:
        """A program's own `Tasks` keeps its meaning wherever no task can be started."""
        db, module = self.cx.db, self.cx.module
        return effect == TASKS and (
            lookup(db, module, "effect", TASKS.head) is None
            or "Std.Task" in import_closure(db, [module])
        )

    def _is_testing(self, effect: Effect) -> bool:
        cx = self.cx
        return effect == TESTING and TEST_LIBRARY in import_closure(cx.db, [cx.module])

    def _arm(self, arm: tree.HandlerArm, head: _Head | None) -> _Arm | None:
        """Check an arm's handler. None if the arm has a fault that makes the row unknown."""
        cx, node = self.cx, arm.handler
        if head is None:
            cx.unifier.make_unknown(self._extern(node) or cx.infer(node, UNKNOWN))
            return None
        extern = None if head.tool is None else self._extern(node)
        is_generic = head.generic and extern is None
        chooses = is_generic and is_lambda_or_name(cx, node)
        cx.unifier.level += int(chooses)
        wanted: Fn | None = None
        if head.tool is not None:
            wanted = Fn(head.tool.params, head.tool.result, Row((), cx.unifier.fresh_tail()))
        elif head.effect.head == "Exn":
            wanted = Fn(head.effect.args, self.result, Row((), cx.unifier.fresh_tail()))
        found = find(extern or cx.infer(node, wanted))
        cx.unifier.level -= int(chooses)
        if found is UNKNOWN:
            if wanted is not None:
                cx.unifier.make_unknown(wanted)
            return _Arm(head, UNKNOWN_ROW, False)
        if not isinstance(found, Fn):
            text = messages.brief(messages.printer(cx.row_names, found).type(found))
            message = f"a handler must be a function, but this is `{text}`"
            help = "to give a fixed answer, write `λ_ → …`"
            cx.diagnostics.append(at(node, "C0031", message, "not a function", help))
            return None
        if wanted is not None:
            try:
                self._fit(wanted, found, head.tool is None)
            except UnifyError:
                cx.diagnostics.append(self._misfit(node, head, wanted, found))
                return None
        sound = head.tool is None or self._declares_errors(node, head, head.tool, found.row)
        if self.step.install and extern is None:
            self._check_installable(node, head, found.row)
        if is_generic and head.tool is not None:
            self._note_types(arm, head.tool, chooses)
        return _Arm(head, found.row, extern is not None) if sound else None

    def _fit(self, wanted: Fn, found: Fn, catches: bool) -> None:
        """An `Exn` arm is one more branch of the block."""
        fitter = self.cx.fitter
        fitter.fit(
            Fn(wanted.params, found.result if catches else wanted.result, wanted.row), found, False
        )
        if catches:
            self.result = fitter.merge(self.result, found.result, COVARIANT)

    def _note_types(self, arm: tree.HandlerArm, tool: Fn, chooses: bool) -> None:
        """With `chooses`, each call of the tool gives the handler the types that it leaves open."""
        cx = self.cx
        use = cx.uses.add(arm, arm.handler, "")
        use.demands += [Demand("serve", type_) for _, type_ in wire_types(tool)]
        if chooses:
            free = [*open_parts(tool.params[0]), *open_parts(tool.result)]
            variables = [part for part in dict.fromkeys(free) if isinstance(part, Var)]
            cx.uses.suppliers[arm] = Supplier(arm.handler, variables, cx.unifier.level)

    def _extern(self, node: tree.Expr) -> Type | None:
        """The type of the extern that a handler consists of, if it is one."""
        mention = self.cx.names.whole_mention(node)
        if mention is None or mention.symbol is None or mention.symbol.kind != "extern":
            return None
        value = value_named(self.cx, mention.symbol)
        return UNKNOWN if value is None else instantiate(self.cx, mention, value)

    def _misfit(self, node: tree.Expr, head: _Head, wanted: Fn, found: Fn) -> Diagnostic:
        required = Fn(wanted.params, wanted.result, Row(()))
        show = messages.printer(self.cx.row_names, required, found, head.effect)
        needed, given = show.type(required), show.type(found)
        return Diagnostic(
            "C0034",
            node.start,
            node.end,
            f"a handler for `{show.effect(head.effect)}` must be `{messages.brief(needed)}`,"
            f" but this is `{messages.brief(given)}`",
            "does not fit",
            "it takes the tool's input and gives its output"
            if head.tool is not None
            else "it takes the error and gives a value of the same type as the block's body",
            expected=messages.type_fact(show, required),
            actual=messages.type_fact(show, found),
        )

    def _declares_errors(self, node: tree.Expr, head: _Head, tool: Fn, row: Row) -> bool:
        """Whether the tool's row has every error that its handler can raise."""
        cx, allowed = self.cx, SOLVED.row(tool.row)
        if allowed.tail is UNKNOWN_TAIL:
            return True
        sound = True
        for error in in_display_order(SOLVED.row(row).effects):
            if error.head == "Exn" and not any(
                cx.unifier.try_effects(declared, error) for declared in allowed.effects
            ):
                sound = False
                show = messages.printer(cx.row_names, error, head.effect)
                effect, name = show.effect(error), show.type(head.effect.args[0])
                message = f"this handler can raise `{effect}`, which tool `{name}` does not declare"
                help = f"add `{effect}` to the tool's row, or catch it inside the handler"
                cx.diagnostics.append(at(node, "C0068", message, "an undeclared error", help))
        return sound

    def _check_installable(self, node: tree.Expr, head: _Head, row: Row) -> None:
        cx, row = self.cx, SOLVED.row(row)
        nearest = {it.effect: it for it in cx.installed}
        for effect in row.effects:
            if effect in nearest and nearest[effect].lambdas < cx.lambdas:
                nearest[effect].needed_by.append(node)
        own = [
            effect
            for effect in row.effects
            if not (effect.head == "Exn" and head.tool is not None)
            and not (effect.head == "Tool" and (_ANY_TOOL in nearest or effect in nearest))
        ]
        allowed = [
            effect for effect in own if _works_in_any_process(effect) or self._is_testing(effect)
        ]
        self.by_handlers += allowed
        if row.tail is UNKNOWN_TAIL or (row.tail is None and allowed == own):
            return
        refused = Row(tuple([effect for effect in own if effect not in allowed]), row.tail)
        text = messages.printer(cx.row_names, refused).row(refused)
        message = f"an installed handler runs in any process, so it cannot perform `{text}`"
        help = (
            "move that to the code that calls the tool; the handler may raise its tool's errors,"
            " use `Std.Task`, `send` and `request`, and call the tools of `Std` and those that an"
            " enclosing `install` serves"
        )
        cx.diagnostics.append(at(node, "C0051", message, "has effects", help))


def _works_in_any_process(effect: Effect) -> bool:
    return effect.head in ("Send", "Await") or effect == TASKS or is_standard_tool(effect)
