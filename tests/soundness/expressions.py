"""Expressions of a wanted type, each with its row and its meaning.

Every expression made here has a type that is known from its text alone.
"""

import operator
from dataclasses import replace

from tests.soundness import model
from tests.soundness.forms import (
    HANDLEABLE,
    PROCESSES,
    application,
    combine,
    conditional,
    listed,
    sequence,
    union_of,
    variable,
)
from tests.soundness.model import BOOL, FLOAT, INT, PURE, STRING, TAIL, UNIT, Effect, Type
from tests.soundness.model import Expression as Expr
from tests.soundness.patterns import LITERALS, constructor_pattern, pattern
from tests.soundness.spelling import LABELS, in_order, record_text, tuple_text

_OPERATORS = {
    INT: {"+": operator.add, "-": operator.sub},
    FLOAT: {"+": operator.add, "-": operator.sub},
    STRING: {"++": operator.add},
}
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}


def expression(scope, type_):
    if type_.head == "fn":
        return _function_value(scope, type_)
    if scope.depth > 0:
        inner = replace(scope, depth=scope.depth - 1)
        for form in scope.chance.sample(_FORMS, 3):
            if made := form(inner, type_):
                return made
    names = [name for name, it in scope.locals.items() if it == type_]
    if names and scope.chance.random() < 0.8:
        return variable(scope.chance.choice(names))
    return _construction(replace(scope, depth=0), type_, smallest=scope.chance.random() < 0.6)


# Data


def _construction(scope, type_, smallest=False):
    chance, head = scope.chance, type_.head
    if type_ in LITERALS:
        text, value = chance.choice(list(LITERALS[type_].items()))
        return Expr(f"({text})" if text[0] == "-" else text, PURE, lambda *_: value)
    if head == "var":
        return variable(chance.choice([name for name, it in scope.locals.items() if it == type_]))
    if head == "record":
        fields = chance.sample(list(zip(type_.detail, type_.args, strict=True)), len(type_.args))
        labels, parts = [it for it, _ in fields], [expression(scope, it) for _, it in fields]
        text = record_text(zip(labels, (it.text for it in parts), strict=True))
        return combine(f"({text})", parts, lambda v, _: dict(zip(labels, v, strict=True)))
    if head == "tuple":
        parts = [expression(scope, it) for it in type_.args]
        return combine(f"({tuple_text([it.text for it in parts])})", parts, lambda v, _: v or None)
    if head == "List":
        parts = [expression(scope, *type_.args) for _ in range(chance.randrange(4 - 2 * smallest))]
        made = combine(f"[{listed(parts)}]", parts, lambda values, _: values)
        return made if parts else _annotated(scope, type_, made)
    item, fields = chance.choice(model.constructors_of(type_)[: 1 if smallest else None])
    parts = [expression(scope, it) for it in fields]
    text = scope.module.spell(item) + (f"({listed(parts)})" if parts else "")
    made = combine(text, parts, lambda values, _: model.constructed(item.name, *values))
    return _annotated(scope, type_, made) if type_.args else made


def _annotated(scope, type_, value):
    name = scope.module.local()
    return value._replace(text=f"(let {name}: {scope.module.type(type_)} = {value.text} in {name})")


def _debug(scope, type_):
    value = expression(scope, type_)
    return value._replace(text=f"debug({value.text})")


def _field(scope, type_):
    label = scope.chance.choice(LABELS)
    record = expression(scope, Type("record", (type_,), (label,)))
    return combine(f"({record.text}.{label})", [record], lambda values, _: values[0][label])


def _update(scope, type_):
    if type_.head != "record" or not type_.args:
        return None
    label, changed = scope.chance.choice(list(zip(type_.detail, type_.args, strict=True)))
    new, base = expression(scope, changed), expression(scope, type_)
    text = f"({{ {label}: {new.text}, ..{base.text} }})"
    return combine(text, [base, new], lambda values, _: values[0] | {label: values[1]})


def _operation(scope, type_):
    if type_ == BOOL:
        return _comparison(scope) if scope.chance.random() < 0.7 else _short_circuit(scope)
    if type_ not in _OPERATORS:
        return None
    sign, apply = scope.chance.choice(list(_OPERATORS[type_].items()))
    left, right = expression(scope, type_), expression(scope, type_)
    return combine(f"({left.text} {sign} {right.text})", [left, right], lambda v, _: apply(*v))


def _comparison(scope):
    type_ = scope.any_type()
    sign, holds = scope.chance.choice(list(_COMPARISONS.items())[: 4 if type_ in LITERALS else 2])
    left, right = expression(scope, type_), expression(scope, type_)
    text = f"({left.text} {sign} {right.text})"
    return combine(text, [left, right], lambda values, _: model.boolean(holds(*values)))


def _short_circuit(scope):
    sign, decisive = scope.chance.choice([("∨", True), ("∧", False)])
    left, right = expression(scope, BOOL), expression(scope, BOOL)

    def run(*where):
        first = left.run(*where)
        return first if first == model.boolean(decisive) else right.run(*where)

    return Expr(f"({left.text} {sign} {right.text})", left.row | right.row, run)


# Control


def _if(scope, type_):
    return conditional(*(expression(scope, it) for it in (BOOL, type_, type_)))


def _semicolon(scope, type_):
    parts = [expression(scope, UNIT), expression(scope, type_)]
    return combine(f"({parts[0].text};\n  {parts[1].text})", parts, lambda values, _: values[1])


def _let(scope, type_):
    """It binds what a call gives more often than chance would."""
    callee = scope.chance.choice([*scope.world.tools, *scope.world.functions])
    bound = callee.output if isinstance(callee, model.Tool) else callee.type.args[-1]
    bound = model.substitute(bound, {it: scope.any_type() for it in model.variables(bound)})
    if isinstance(callee, model.Tool):
        value = tool_call(scope, bound, [callee])
    else:
        value = _call(scope, bound, [callee])
    return _binding(scope, type_, bound, value or expression(scope, bound))


def _let_function(scope, type_):
    bound = scope.world.any_function_type(type_)
    return not model.variables(type_) and _binding(scope, type_, bound, expression(scope, bound))


def _binding(scope, type_, bound, value):
    name = _local(scope)
    body = expression(scope.bind({name: bound}), type_)
    return Expr(
        f"(let {name} = {value.text} in\n  {body.text})",
        value.row | body.row,
        lambda env, context: body.run(env | {name: value.run(env, context)}, context),
    )


def _local(scope):
    """A value of a variable's type cannot be made, so the names that hold one are never hidden."""
    while not _may_hide(scope, [name := scope.module.local()]):
        pass
    return name


def _may_hide(scope, names):
    return all(scope.locals.get(name, UNIT).head != "var" for name in names)


def _match(scope, type_):
    module, matched = scope.module, scope.any_type()
    if scope.chance.random() < 0.25:
        labels = tuple(sorted(scope.chance.sample(LABELS, 2)))
        matched = Type("record", (matched, scope.any_type()), labels)
    subject = expression(scope, matched)
    patterns = [pattern(module, matched, 3) for _ in range(scope.chance.randrange(3))]
    if isinstance(matched.head, model.Adt) and scope.chance.random() < 0.5:
        patterns += [constructor_pattern(module, *it, 1) for it in model.constructors_of(matched)]
    else:
        patterns.append(pattern(module, matched, 0))
    if not all(_may_hide(scope, it.binds) for it in patterns):
        return None
    arms = []
    for it in patterns:
        inner = scope.bind(it.binds)
        if scope.chance.random() < 0.3:  # It covers nothing, so the same pattern follows it.
            arms.append((it, expression(inner, BOOL), expression(inner, type_)))
        arms.append((it, None, expression(inner, type_)))

    def run(env, context):
        value = subject.run(env, context)
        for it, guard, body in arms:
            bound = it.match(value)
            if bound is not None and (not guard or guard.run(env | bound, context) == model.TRUE):
                return body.run(env | bound, context)
        raise AssertionError("the arms cover every value")

    text = "".join(
        f"\n  {it.text}{f' if {guard.text}' if guard else ''} → {body.text},"
        for it, guard, body in arms
    )
    parts = [subject, *(part for _, guard, body in arms for part in (guard, body) if part)]
    return Expr(f"(match {subject.text} {{{text} }})", union_of(parts), run)


def _interpolation(scope, type_):
    spellings = {INT: str, FLOAT: repr, STRING: str, BOOL: lambda value: value["ctor"]}
    types = scope.chance.choices(list(spellings), k=scope.chance.randint(1, 3))
    holes = [expression(scope, it) for it in types]

    def joined(values, _):
        return "".join(f"{spellings[it](v)}}} ð" for it, v in zip(types, values, strict=True))

    text = "".join(f"\\{{{hole.text}}}}} ð" for hole in holes)
    made = combine(f'"{text}"', holes, joined)
    if type_ == STRING:
        return made
    echo = next(it for it in scope.world.tools if it.input == model.A)  # so that the log shows it
    return _binding(scope, type_, STRING, application(_tool_value(scope, echo), [made], echo.row))


def _pipe(scope, type_):
    """The left side runs before the callee is chosen. Its parameters are patterns."""
    types = [scope.any_type(), scope.any_type()]
    first, second = (expression(scope, it) for it in types)
    test, names = expression(scope, BOOL), [_local(scope), _local(scope)]
    if not all(name.strip("_")[:1].isalpha() for name in names):
        return None
    body = expression(scope.bind(dict(zip(names, types, strict=True))), type_)
    hints = [
        f"let _: {scope.module.type(it)} = {n} in " for n, it in zip(names, types, strict=True)
    ]
    callee = f"λ{{ {names[0]} }} ({names[1]},) → {hints[1]}{hints[0] * (names[0] != names[1])}"
    text = (
        f"({first.text} |> (λ{names[0]} → {{ {names[0]} }})\n"
        f"  |> (let _ = {test.text} in {callee}{body.text})(({second.text},)))"
    )

    def run(env, context):
        left, _, right = (it.run(env, context) for it in (first, test, second))
        return body.run(env | {names[0]: left} | {names[1]: right}, context)

    return Expr(text, union_of([first, test, second, body]), run)


# Functions


def lambda_(scope, params, make_body, hinted=True):
    """Return it, and the row of a call. Unless `hinted`, its place must give it its types."""
    names = []
    for param in params:
        names.append(_local(scope))
        while names[-1] in names[:-1]:
            names[-1] = _local(scope)
        scope = scope.bind({names[-1]: param})
    body = make_body(scope)
    typed = zip(names, map(scope.module.type, params), strict=True)
    hints = "".join(f"let _: {type_} = {name} in " for name, type_ in typed if hinted)

    def run(env, _):
        return lambda args, context: body.run(env | dict(zip(names, args, strict=True)), context)

    return Expr(f"(λ{' '.join(names)} → {hints}{body.text})", PURE, run), body.row


def _function_value(scope, type_):
    *params, result = type_.args
    named = [variable(name) for name, it in scope.locals.items() if it == type_]
    if named and scope.chance.random() < 0.5:
        return scope.chance.choice(named)

    def body(inner):
        inner = replace(inner, heads=HANDLEABLE)
        made = expression(inner, result)
        for missing in in_order(type_.detail - made.row):
            made = _performing(inner, missing, made)
        return confined(inner, made, result, type_.detail)

    return lambda_(scope, params, body)[0]


def fitting(scope, type_):
    """An expression for a place that expects the type, where a function's row may be smaller."""
    if type_.head == "fn":
        kept = [it for it in in_order(type_.detail) if scope.chance.random() < 0.6]
        type_ = type_._replace(detail=frozenset(kept))
    return expression(scope, type_)


def _callback(scope, type_):
    """Return a function of any row, and that row."""
    *params, result = type_.args
    for callee in [*scope.world.tools, *scope.world.functions]:
        if isinstance(callee, model.Tool):
            if (callee.input, callee.output) == type_.args and not model.variables(result):
                return _tool_value(scope, callee), callee.row
        elif _is_plain(callee) and callee.type.args == type_.args and scope.allows(row_of(callee)):
            return _named_function(scope, callee), row_of(callee)
    return lambda_(scope, params, lambda inner: expression(inner, result))


def row_of(function):
    return function.type.detail


def _is_plain(function):
    return not model.variables(function.type) and TAIL not in row_of(function)


def _named_function(scope, function):
    return Expr(scope.module.spell(function), PURE, lambda *_: function.call)


def _call(scope, type_, functions=None):
    functions = functions or scope.world.functions
    for function in scope.chance.sample(functions, len(functions)):
        *params, result = function.type.args
        bound, row = {}, row_of(function) - {TAIL}
        if not (model.instantiate(result, type_, bound) and scope.allows(row)):
            continue
        bound = {it: scope.any_type() for it in model.variables(function.type)} | bound
        args = []
        for param in params:
            wanted = model.substitute(param, bound)
            if param.head == "fn" and TAIL in param.detail:
                callback, performed = _callback(scope, wanted)
                args, row = [*args, callback], row | performed
            else:
                args.append(fitting(scope, wanted))
        return application(_named_function(scope, function), args, row)
    return None


def exercised(scope, function):
    """A call that leaves no tool or error, and whose result is logged if a tool can take it."""
    result = function.type.args[-1]
    result = model.substitute(result, {it: scope.any_type() for it in model.variables(result)})
    made = _call(scope, result, [function])
    echoes = [tool for tool in scope.world.tools if tool.input == model.A]
    if echoes and result.head != "fn":
        made = application(_tool_value(scope, echoes[0]), [made], echoes[0].row)
    unit = _construction(scope, UNIT)
    return confined(replace(scope, depth=3), sequence(made, unit), UNIT, PURE)


def local_call(scope, name):
    type_ = scope.locals[name]
    args = [expression(scope, it) for it in type_.args[:-1]]
    return application(variable(name), args, type_.detail)


def _call_local(scope, type_):
    for name, it in scope.locals.items():
        if it.head == "fn" and scope.allows(it.detail):
            return _binding(scope, type_, it.args[-1], local_call(scope, name))
    return None


def _let_polymorphic(scope, type_):
    """One `let` serves two calls, each with its own types and row."""
    calls = []
    for result in (scope.any_type(), type_):
        param = scope.any_type()
        callback, row = _callback(scope, model.function_type([param], result))
        applied = Expr(
            "apply_to", PURE, lambda *_: lambda args, context: args[0](args[1:], context)
        )
        calls.append(application(applied, [callback, expression(scope, param)], row))
    both = sequence(*calls)
    return both._replace(text=f"(let apply_to = λcallee given → callee(given) in\n  {both.text})")


_ONE_OF = "fn one_of(first: Bool, this: a, that: a) → a = if first then this else that"
_IN_TURN = "fn in_turn(this: a → b ! {r}, that: b → c ! {r}) → (a → c ! {r}) = λit → that(this(it))"
_CHOICES = [
    "(if {0} then {1} else {2})",
    "(match {0} {{ False → {2}, True → {1} }})",
    "one_of({0}, {1}, {2})",
    "(one_of({0}, {{ held: {1} }}, {{ held: {2} }}).held)",
    '(match ({0}, [{1}, {2}]) {{ (True, [it, _]) → it, (_, [_, it]) → it, _ → crash!("two") }})',
]


def _joined_functions(scope, type_):
    """A call of one of two functions performs the rows of both."""
    scope.module.helper(_ONE_OF)
    param, test = scope.any_type(), expression(scope, BOOL)
    (this, own), (that, other) = (
        _callback(scope, model.function_type([param], type_)) for _ in "12"
    )
    text = scope.chance.choice(_CHOICES).format(test.text, this.text, that.text)
    chosen = combine(text, [test, this, that], lambda v, _: v[1] if v[0] == model.TRUE else v[2])
    return application(chosen, [expression(scope, param)], own | other)


def _composed(scope, type_):
    """Two functions with rows of their own share one row variable."""
    scope.module.helper(_IN_TURN)
    param, between = scope.any_type(), scope.any_type()
    this, own = _callback(scope, model.function_type([param], between))
    that, other = _callback(scope, model.function_type([between], type_))

    def composition(values, _):
        return lambda args, context: values[1]([values[0](args, context)], context)

    both = combine(f"in_turn({this.text}, {that.text})", [this, that], composition)
    return application(both, [expression(scope, param)], own | other)


def _annotated_function(scope, type_):
    """The annotation gives a lambda its types, and a call its row, which may be a larger one."""
    params = [scope.world.any_type() for _ in range(scope.chance.randint(1, 2))]
    if model.variables(type_):
        return None
    inner = scope.only(HANDLEABLE | PROCESSES)
    value, row = lambda_(inner, params, lambda it: expression(it, type_), hinted=False)
    for function in filter(_is_plain, scope.world.functions):
        if function.type.args == (type_,) and inner.allows(row_of(function)):
            params, row = [UNIT], row_of(function)
            value = Expr(scope.module.spell(function), PURE, _taking_unit(function))
    row |= {scope.chance.choice(scope.world.effects())}
    callee = _annotated(scope, model.function_type(params, type_, row), value)
    return application(callee, [expression(scope, it) for it in params], row)


def _taking_unit(function):
    return lambda *_: lambda _, context: function.call([], context)


_COUNT_DOWN = """\
fn count_down(left: Int, job: Int → a ! {r}) ! {r} =
  let outcome = job(left) in if left == 0 then outcome else count_on(left - 1, job)

fn count_on(left: Int, job: Int → a ! {r}) ! {r} = count_down(left, job)"""


def _recursion(scope, type_):
    scope.module.helper(_COUNT_DOWN)
    job, row = lambda_(scope, [INT], lambda inner: expression(inner, type_))
    start = scope.chance.randrange(2)

    def count_down(values, context):
        return [values[0]([left], context) for left in range(start, -1, -1)][-1]

    return combine(f"count_down({start}, {job.text})", [job], count_down, row)


# Effects

_IDLE = """\
fn idle(left: Int) → (a → b ! {r}) ! {r} =
  if left == 0 then λ_ → (let _ = idle(0) in crash!("idle")) else idle(left - 1)"""


def _thrown_function(scope, type_):
    """An error carries a function, whose row is also one that the `let` of the `raise` performs."""
    function = scope.world.any_function_type(type_)
    if model.variables(type_) or not scope.allows(function.detail):
        return None
    scope.module.helper(_IDLE)
    thrown, params = expression(scope, function), function.args[:-1]
    args = [expression(scope, it) for it in params]
    body = f"raise({thrown.text})"
    if len(params) == 1:
        any_row = scope.module.type(function._replace(detail=frozenset([TAIL])))
        same = f"let _: {any_row} = same in λthrown → let _ = [same, thrown] in raise(thrown)"
        body = f"let hurl = match idle(1) {{ same → {same} }} in hurl({thrown.text})"
    arm = f"Exn<{scope.module.type(function)}> → λcaught → caught({listed(args)})"
    text = f"(handle {{ {arm} }} in\n  {body})"
    return application(thrown, args, function.detail)._replace(text=text)


def single_type_mock(scope, served, called):
    """A call of a generic tool, under a handler of one type. It is sound if the two are equal."""
    tool = next(it for it in scope.world.tools if it.input == model.A)
    mock, _ = lambda_(replace(scope, depth=0), [served], lambda it: expression(it, served))
    call = application(_tool_value(scope, tool), [variable("asked")], tool.row)
    given, effect = expression(scope, called), Effect("Tool", tool)

    def run(env, context):
        inner = env | {"asked": given.run(env, context)}
        arms = [(effect, mock.run(env, context))]
        return model.run_handled(arms, lambda inside: call.run(inner, inside), context)

    text = (
        f"(let asked = {given.text} in handle {arms_text(scope, [(effect, mock)])} in {call.text})"
    )
    return Expr(text, given.row | (tool.row - {effect}), run)


def _wrapped_call(scope, type_):
    """A generic tool's call from generic code, which is passed its type."""
    if model.variables(type_):
        return None
    wrapper = scope.world.wrapper(scope.module)
    args = [expression(scope, type_)]
    return application(_named_function(scope, wrapper), args, row_of(wrapper))


_RESCUE = """\
fn rescue(job: () → a ! {Exn<e>, r}, mend: e → a ! {r}) → a ! {r} =
  handle { Exn<e> → mend } in job(())"""
_GIVE_UP = "fn give_up(reason: e) → a ! {Exn<e>} = raise(reason)"


def _rescued(scope, type_):
    """Generic code catches one error of a job, which need not raise it, and passes on the rest."""
    scope.module.helper(_RESCUE)
    effect = Effect("Exn", scope.chance.choice(scope.world.errors))

    def body(inner):
        made = expression(inner, type_)
        return _performing(inner, effect, made) if inner.chance.random() < 0.8 else made

    job, row = lambda_(scope, [UNIT], body)
    mend, added = lambda_(scope, [effect.argument], lambda inner: expression(inner, type_))

    def rescue(values, context):
        return model.run_handled([(effect, values[0])], lambda it: values[1]([None], it), context)

    text = f"(let mend_it = {mend.text} in\n  rescue({job.text}, mend_it))"
    return combine(text, [mend, job], rescue, (row - {effect}) | added)


def _mocked_call(scope, type_):
    return not model.variables(type_) and single_type_mock(scope, type_, type_)


def _tool_value(scope, tool):
    def call(args, context):
        return model.call_tool(tool, scope.caller, *args, context)

    return Expr(scope.module.spell(tool, tool.function), PURE, lambda *_: call)


def tool_call(scope, type_, tools=None):
    for tool in tools or scope.chance.sample(scope.world.tools, len(scope.world.tools)):
        bound = {}
        if model.instantiate(tool.output, type_, bound) and not model.variables(type_):
            args = expression(scope, model.substitute(tool.input, bound))
            return application(_tool_value(scope, tool), [args], tool.row)
    return None


def _performing(scope, effect, then):
    if effect.head == "Tool":
        tool = effect.argument
        return sequence(
            tool_call(scope, model.substitute(tool.output, {model.A: INT}), [tool]), then
        )
    error = expression(scope, effect.argument)

    def throw(values, _):
        raise model.Raised(effect.argument, *values)

    scope.module.helper(_GIVE_UP)
    word = scope.chance.choice(["raise", "raise", "give_up"])
    raising = combine(f"{word}({error.text})", [error], throw, frozenset([effect]))
    return conditional(expression(scope, BOOL), raising, then)


def _raise(scope, type_):
    effect = Effect("Exn", scope.chance.choice(scope.world.errors))
    return _performing(scope, effect, expression(scope, type_))


def tool_handler(scope, tool, others):
    """Return it, and what it adds to a row. It performs only `others` and the tool's errors."""
    errors = tool.row - {Effect("Tool", tool)}
    # An error that came through a row variable would crash the call.
    scope = scope.only(HANDLEABLE | PROCESSES)
    if model.variables(tool.input):  # the tool's variable is not the enclosing function's
        ground = {name: it for name, it in scope.locals.items() if not model.variables(it)}
        scope = replace(scope, locals=ground)

    def body(inner):
        made = expression(inner, tool.output)
        if errors and inner.chance.random() < 0.6:
            made = _performing(inner, inner.chance.choice(in_order(errors)), made)
        return confined(inner, made, tool.output, others | errors)

    handler, row = lambda_(scope, [tool.input], body)
    return handler, row - errors


def _handled(scope, body, type_, effects, allowed):
    arms, row = [], body.row - set(effects)
    for effect in effects:
        if effect.head == "Tool":
            tools = frozenset(it for it in allowed if it.head == "Tool")
            handler, added = tool_handler(scope, effect.argument, tools)
        else:
            handler, added = lambda_(
                scope,
                [effect.argument],
                lambda it: confined(it, expression(it, type_), type_, allowed),
            )
        arms.append((effect, handler))
        row |= added

    def run(env, context):
        handlers = [(effect, handler.run(env, context)) for effect, handler in arms]
        return model.run_handled(handlers, lambda inside: body.run(env, inside), context)

    return Expr(f"(handle {arms_text(scope, arms)} in\n  {body.text})", row, run)


def arms_text(scope, arms):
    return "{" + "".join(f"\n  {scope.module.effect(it)} → {arm.text}," for it, arm in arms) + " }"


def confined(scope, body, type_, allowed):
    """Handle each tool and error of `body` that is not allowed."""
    surplus = [it for it in in_order(body.row - allowed) if it.head in HANDLEABLE]
    if not surplus:
        return body
    return _handled(replace(scope, depth=max(0, scope.depth - 2)), body, type_, surplus, allowed)


def _handle(scope, type_):
    """Its arms may repeat, be idle, and call the very tools that they serve."""
    body, known = expression(scope, type_), scope.world.effects()
    likely = [it for it in in_order(body.row) if it.head in HANDLEABLE] * 3 + known
    effects = scope.chance.choices(likely, k=scope.chance.randint(1, 3))
    return _handled(scope, body, type_, effects, frozenset(known))


def _ask_actor(scope, type_):
    """The request leaves the actor idle, so the order of all calls is fixed."""
    actors = scope.world.actors
    if not (actors and scope.heads >= PROCESSES):
        return None
    actor, module = scope.chance.choice(actors), scope.module
    if not module.import_by_name(actor):
        return None
    parts = [expression(scope, actor.state), expression(scope, actor.state)]
    text = (
        f"(let (first, news) = ({listed(parts)}) in let pid = spawn({actor.name}, first) in\n  "
        f"send(pid, {module.spell(actor.put)}(news)); "
        f"request(pid, {module.spell(actor.get)}, 60000))"
    )
    row = {
        Effect("Spawn", actor.message),
        Effect("Send", actor.message),
        Effect("Await", actor.state),
    }
    asked = combine(
        text, parts, lambda v, context: actor.step(v, context._replace(handlers={})), row
    )
    return _binding(scope, type_, actor.state, asked)


_FORMS = [
    *[_construction, _field, _update, _operation, _operation, _if, _semicolon, _match, _match],
    *[_let, _let, _let, _let_function, _call, _call_local, _call_local],
    *[tool_call, _raise, _handle, _handle, _ask_actor],
    *[_let_polymorphic, _recursion, _thrown_function, _mocked_call],
    *[_interpolation, _pipe, _debug],
    *[_joined_functions, _composed, _annotated_function, _wrapped_call, _rescued],
]
