"""Running a routine, a handler or a process on what is known of its values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, assert_never

from hird_queries.gate import operations as op
from hird_queries.gate import serving, values
from hird_queries.gate.solver import Context, Solver, Steps
from hird_queries.gate.summaries import NO_TRAIL, Block, Cause, Event, Frame, Summary, Trail
from hird_queries.gate.values import EMPTY, ITEM, Body, Process, Value, anywhere, part, top, under
from hird_queries.ids import DeclId

_MOMENT: Final = Event("moment")
_OK: Final = values.field_step("Std.Result", "Result", "Ok", 0)


def evaluate(solver: Solver, context: Context) -> Steps[Summary]:
    run, (subject, given) = _Run(solver, context), context.key
    if isinstance(subject, Body):
        result = yield from run.routine(subject, given)
    elif isinstance(subject, Process):
        result = yield from run.process(subject)
    else:
        result = yield from run.apply(values.just(subject), given, NO_TRAIL)
    run.summary.result, run.summary.done = result, run.past
    return run.summary


class _Run:
    def __init__(self, solver: Solver, context: Context) -> None:
        self.solver, self.context = solver, context
        self.summary = Summary(solver.focus)
        self.past = 0
        """The causes that can precede the operation in hand."""

    def read(self, *name: object) -> Value:
        return self.solver.read(name, self.context)

    def note(self, event: Event, trail: Trail, *causes: Cause) -> None:
        self.summary.add(event, self.past, trail)
        self.follow(*causes)

    def follow(self, *causes: Cause) -> None:
        for cause in causes:
            self.past |= self.solver.bit(cause)
        self.summary.add(_MOMENT, self.past, NO_TRAIL)

    def include(self, summary: Summary, trail: Trail) -> Value:
        past, add = self.past, self.summary.add
        for event, (before, rest) in summary.events.items():
            add(event, past | before, trail.then(rest))
        self.past |= summary.done
        return summary.result

    def enter(self, body: Body, given: tuple[Value, ...]) -> Steps[Summary]:
        return self.solver.summary((body, given), self.context)

    def process(self, process: Process) -> Steps[Value]:
        decl, member = process
        if (code := self.solver.code(decl)) is None:
            return EMPTY
        body = Body(decl, code.members[member] if member else 0)
        if member in ("", "init"):
            count = len(code.routines[body.number].params)
            args = [self.read("argument", decl, index) for index in range(count)]
        else:
            args = [self.read("message", process), self.read("state", decl)]
        result = yield from self.call(values.Closure(body), args, NO_TRAIL)
        if member == "init" and "migrate" in code.members:
            # A deploy starts it from a stored state instead, which can hold any data.
            migrate = values.Closure(Body(decl, code.members["migrate"]))
            result |= yield from self.call(migrate, [self.solver.outside], NO_TRAIL)
        if member:
            self.solver.write(("state", decl), result)
        elif users := self.read("user", decl):
            yield from self.hand_over(result, anywhere(users), NO_TRAIL)
        return EMPTY

    def routine(self, body: Body, given: tuple[Value, ...]) -> Steps[Value]:
        solver, decl = self.solver, body.decl
        code = solver.code(decl)
        assert code is not None
        routine = code.routines[body.number]
        held = [EMPTY] * routine.registers
        for index, register in enumerate((*routine.captured, *routine.params)):
            if register:
                held[register] = self.read("given", body, index) if solver.coarse else given[index]
        branches: list[list[int]] = []  # the past of each arm's start, and of the arms' ends
        for index, it in enumerate(routine.operations):
            match it:
                case op.Constant():
                    is_data = isinstance(it.leaf, values.Outside)
                    held[it.out] = solver.outside if is_data else solver.value_of(it.leaf)
                case op.Apply():
                    args, trail = [held[arg] for arg in it.args], Trail(1, (decl, it.site))
                    held[it.out] = yield from self.apply(held[it.callee], args, trail)
                case op.Branch():
                    self.branch(it, branches)
                case op.Build():
                    parts = [under(step, held[at]) if step else held[at] for step, at in it.parts]
                    held[it.out] = EMPTY.union(*parts)
                case op.Take():
                    held[it.out] = part(held[it.whole], it.step)
                case op.Drop():
                    held[it.out] = values.without(held[it.whole], it.steps)
                case op.Close():
                    captured = tuple([held[at] for at in it.captured])
                    held[it.out] = solver.closure(Body(decl, it.routine), captured)
                case op.Serve():
                    held[it.out] = yield from self.serve(decl, it, held)
                case op.Start():
                    self.start(it, [held[arg] for arg in it.args], Trail(1, (decl, it.site)))
                case op.Send():
                    self.send(held[it.to], held[it.message], Trail(1, (decl, it.site)))
                case op.Await():
                    self.follow(Cause("heard", it.handler))
                    held[it.out] = self.read("answer", it.handler)
                case op.Reply():
                    yield from self.reply(held[it.to], held[it.answer], Trail(1, (decl, it.site)))
                case op.Stand():
                    self.follow()
                case _:
                    assert_never(it)
            held[0] = EMPTY
            # An `install` in it has ended. In tail position, that waits for the block around it.
            if isinstance(it, op.Apply | op.Serve) and index not in routine.tails:
                self.follow()
        return held[routine.result]

    def branch(self, branch: op.Branch, branches: list[list[int]]) -> None:
        match branch.at:
            case "open":
                branches.append([self.past, self.past])
            case "guard":
                branches[-1][0] = self.past
            case "next":
                branches[-1][1] |= self.past
                self.past = branches[-1][0]
            case "close":
                self.past = branches.pop()[1]
            case _:
                assert_never(branch.at)

    def apply(self, callee: Value, args: Sequence[Value], trail: Trail) -> Steps[Value]:
        """Call whichever function the value is."""
        start, end, result = self.past, self.past, EMPTY
        for leaf in top(callee):
            self.past = start
            result |= yield from self.call(self.solver.leaf(leaf), args, trail)
            end |= self.past
        self.past = end
        return result

    def call(self, leaf: values.Leaf, args: Sequence[Value], trail: Trail) -> Steps[Value]:
        solver = self.solver
        match leaf:
            case values.Closure():
                code = solver.code(leaf.body.decl)
                params = None if code is None else code.routines[leaf.body.number].params
                if params is None or (len(params) or 1) != (len(args) or 1):
                    return EMPTY  # Where places were forgotten, it can be of another type.
                kept = [
                    arg if at else EMPTY for at, arg in zip(params, [*args, EMPTY], strict=False)
                ]
                given = (*solver.captured(leaf, self.context), *kept)
                return self.include((yield from self.enter(leaf.body, given)), trail)
            case values.ToolFunction():
                self.call_tool(Event("call", leaf.tool), trail)
                return solver.outside
            case values.Primitive():
                return (yield from self.primitive(leaf, anywhere(EMPTY.union(*args)), trail))
            case values.Tasks(maps=True) if len(args) == 3:
                results = yield from self.tasks(args[1], part(args[0], ITEM), True, trail)
                return under(ITEM, under(_OK, results))
            case values.Tasks():
                works = part(args[0], ITEM) if args else EMPTY
                return under(_OK, (yield from self.tasks(works, EMPTY, False, trail)))
            case values.Maker():
                own = EMPTY if leaf.message is None else solver.value_of(leaf.message)
                return own.union(*map(under, leaf.fields, args))
            case values.Raise():
                solver.write(("raised",), EMPTY.union(*args))
            case values.Callback():
                return (yield from self.call_back(leaf, args, trail))
            case values.ExternFunction() | values.Message() | values.Address() | values.Asker():
                pass
            case values.Outside():
                pass
            case _:
                assert_never(leaf)
        return EMPTY

    def call_tool(self, call: Event, trail: Trail) -> None:
        self.note(call, trail, Cause("called", call.subject), Cause("unserved", call.subject))

    def primitive(self, leaf: values.Primitive, given: Value, trail: Trail) -> Steps[Value]:
        if leaf.invents:
            given |= self.solver.outside | self.read("kept")
        if leaf.calls:
            run = _Run(self.solver, self.context)
            for tool in leaf.tools:
                run.call_tool(Event("call", tool), NO_TRAIL)
            given = yield from run.call_all(given, EMPTY, NO_TRAIL)
            self.solver.write(("kept",), given)
            if leaf.in_task:
                self.join(run, True, trail)
            else:
                run.summary.done = run.past
                for _ in range(2):
                    self.include(run.summary, trail)
                self.follow()
        return given

    def tasks(self, work: Value, item: Value, in_turn: bool, trail: Trail) -> Steps[Value]:
        run = _Run(self.solver, self.context)
        result = yield from run.apply(work, [item], NO_TRAIL)
        self.join(run, in_turn, trail)
        return result

    def join(self, run: _Run, in_turn: bool, trail: Trail) -> None:
        """Take in the work of tasks. With `in_turn`, one may start after another has ended."""
        done = run.past
        for event in run.summary.events:
            if event.kind == "start":  # If its `init` crashes, the reason is the task's result.
                done |= self.solver.bit(Cause("heard", event.target))
        self.past |= done if in_turn else 0
        for event, (before, rest) in run.summary.events.items():
            event = event if event.kind == "moment" else event._replace(task=True)
            self.summary.add(event, self.past | before, trail.then(rest))
        self.past |= done
        self.follow()

    def serve(self, decl: DeclId, block: op.Serve, held: list[Value]) -> Steps[Value]:
        solver = self.solver
        captured = tuple([held[at] for at in block.captured])
        summary = yield from self.enter(Body(decl, block.routine), captured)
        arms = [(tool, self.functions(held[at]), (decl, site)) for tool, at, site in block.arms]
        frame = Frame(tuple(arms))
        for tool, _, _ in arms:
            solver.write(("served",), solver.value_of(values.ToolFunction(tool)))
        if block.install:
            summary = serving.installed(solver, summary, Block(frame, block.kept))
        elif arms:
            handlers: dict[int, Summary] = {}
            # Solving a handler can add to the body's summary, if the two are recursive.
            body, called = Summary(solver.focus), serving.open_tools(summary)
            body.absorb(summary)
            for leaf in [leaf for tool, leaves, _ in arms if tool in called for leaf in leaves]:
                key = leaf, (solver.outside,)
                handlers[leaf] = yield from solver.summary(key, self.context)
            summary = serving.handled(solver, body, frame, handlers)
        result = self.include(summary, NO_TRAIL)
        if block.catchers:  # Its body is not in tail position.
            self.follow()
        start = end = self.past
        for catcher, site in block.catchers:
            self.past, error = start, self.read("raised") | solver.outside
            result |= yield from self.apply(held[catcher], [error], Trail(1, (decl, site)))
            end |= self.past
        self.past = end
        if block.catchers:
            self.follow()
        return result

    def functions(self, value: Value) -> tuple[int, ...]:
        data = values.Message, values.Address, values.Asker, values.Outside
        return tuple([it for it in top(value) if not isinstance(self.solver.leaf(it), data)])

    def start(self, start: op.Start, args: Sequence[Value], trail: Trail) -> None:
        target = start.target
        if target.kind == "supervisor":
            self.note(Event("start", target, supervisor=start.supervisor), trail)
            return
        for index, arg in enumerate(args):
            self.solver.write(("argument", target, index), arg)
        if start.family:
            self.solver.families.add(target)
        event = Event("start", target, "init", supervisor=start.supervisor)
        self.solver.start(event.target)
        self.note(event, trail, Cause("sent", event.target))

    def send(self, to: Value, message: Value, trail: Trail) -> None:
        solver = self.solver
        addresses = [solver.leaf(leaf) for leaf in top(to)]
        actors = [it.actor for it in addresses if isinstance(it, values.Address)]
        targets: list[Process] = []
        for leaf in map(solver.leaf, top(message)):
            if isinstance(leaf, values.Outside):
                targets += [it for actor in actors for it in handlers_of(solver, actor)]
            elif isinstance(leaf, values.Message) and (
                leaf.handler.decl in actors or values.Outside() in addresses
            ):
                targets.append(leaf.handler)
        for target in targets:
            solver.write(("message", target), message)
            solver.start(target)
            self.summary.add(Event("send", *target), self.past, trail)
        self.follow(*[Cause("sent", target) for target in targets])

    def reply(self, to: Value, answer: Value, trail: Trail) -> Steps[None]:
        for number in top(to):
            leaf = self.solver.leaf(number)
            if isinstance(leaf, values.Asker):
                self.solver.write(("answer", leaf.handler), answer)
                self.note(Event("reply", *leaf.handler), trail)
            elif isinstance(leaf, values.Callback):
                user = anywhere(values.just(number)) | self.solver.outside
                yield from self.hand_over(answer, user, trail)

    def call_back(self, leaf: values.Callback, args: Sequence[Value], trail: Trail) -> Steps[Value]:
        """It may call its tools, and what it is given, any number of times and in any order."""
        calls = [Event("call", tool) for tool in leaf.tools]
        for number in values.leaves(self.read("served") if leaf.open else EMPTY):
            function = self.solver.leaf(number)
            assert isinstance(function, values.ToolFunction)
            calls.append(Event("callback", function.tool))
        own = anywhere(self.solver.value_of(leaf)) | self.solver.outside
        given = EMPTY
        for _ in range(2):
            for call in calls:
                self.call_tool(call, trail)
            given = yield from self.hand_over(EMPTY.union(*args), own, trail)
        self.follow()
        return own | given

    def hand_over(self, value: Value, user: Value, trail: Trail) -> Steps[Value]:
        """Give a value to a library's user, who may use all of it and all that this gives."""
        whole = yield from self.call_all(value, user, trail)
        self.send(whole, user, trail)
        return whole

    def call_all(self, value: Value, other: Value, trail: Trail) -> Steps[Value]:
        """Call each function in a value with anything at hand. Return it, with all they give."""
        solver, name = self.solver, ("at hand", self.context)
        solver.write(name, anywhere(value))
        whole = self.read(*name)
        for leaf in map(solver.leaf, values.leaves(whole)):
            if isinstance(leaf, values.Closure) and (code := solver.code(leaf.body.decl)):
                args = [other | whole] * len(code.routines[leaf.body.number].params)
                solver.write(name, anywhere((yield from self.call(leaf, args, trail))))
            elif isinstance(leaf, values.ToolFunction):
                self.call_tool(Event("call", leaf.tool), trail)
                solver.write(name, solver.outside)
            elif isinstance(leaf, values.Raise | values.Maker):
                made = yield from self.call(leaf, [other | whole], trail)
                solver.write(name, anywhere(made))
        return whole


def handlers_of(solver: Solver, actor: DeclId) -> list[Process]:
    code = solver.code(actor)
    names = sorted(code.members if code else ())
    return [Process(actor, name) for name in names if name not in ("init", "migrate")]
