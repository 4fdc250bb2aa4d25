"""Well-typed programs of several modules, each with the audit records that it must produce."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from hypothesis import strategies as st

from hird_queries.names import snake
from tests.soundness import expressions as make
from tests.soundness import model
from tests.soundness.forms import HANDLEABLE, Scope, sequence
from tests.soundness.model import BOOL, FLOAT, INT, PURE, STRING, TAIL, UNIT, A, Effect, Item, Type
from tests.soundness.spelling import LABELS, MODULES, Module, in_order, row_text, unused
from tests.soundness.standard import STANDARD_FUNCTIONS

_WRAPPINGS = [
    "{}(given)",
    "let named = {} in named(given)",
    "let local = λit → {}(it) in local(given)",
    "let kept = {{ call: {} }} in kept.call(given)",
    "let later = λ_ → {}(given) in let got = later(()) in got",
]


class Row(NamedTuple):
    """A row as it is written."""

    module: str
    before: str
    """Text that stands just before the row, and nowhere else in the module."""
    effects: list


class Program(NamedTuple):
    files: dict
    entry: str
    """The module whose `start()` runs it."""
    entry_row: frozenset
    rows: list
    records: list

    def __repr__(self):
        return "".join(f"\n// {name}\n{text}" for name, text in self.files.items())


def programs():
    seeds = st.integers(0, 2**32).map(Random)
    return st.builds(lambda chance, depth: World(chance, depth).program(), seeds, st.integers(1, 3))


def batch(seed, size):
    """Programs that share a directory, and the files of that, whose `main` runs each in turn."""
    chance, taken = Random(seed), set()
    members = [World(chance, chance.randint(2, 3), taken).program() for _ in range(size)]
    main = Module(chance, "Main")
    starts = [f"{main.spell(Item(it.entry, 'start'))}()" for it in members]
    row = row_text(main.effects(PURE.union(*(it.entry_row for it in members))))
    main.declarations.append(f"fn main() → () {row} =\n  " + ";\n  ".join(starts))
    files = {name: text for it in members for name, text in it.files.items()}
    return members, files | {main.file: main.text()}


def mistyped_mock(seed):
    """The files of a program that calls a generic tool at another type than its handler's."""
    world = World(Random(seed), 0)
    main = Module(world.chance, "Main")
    main.declarations += [world._adt(main), world._tool(main)]
    served = called = world.any_type()
    while called == served:
        called = world.any_type()
    call = make.single_type_mock(Scope(world, main, "Main.main", 0), served, called)
    row = row_text(main.effects(call.row))
    main.declarations.append(f"fn main() → () {row} = let _ = {call.text} in ()")
    return {main.file: main.text()}


class World:
    """Declarations use only earlier ones, so imports form no cycle and every run ends."""

    def __init__(self, chance, depth, module_names=None):
        self.chance, self.depth = chance, depth
        self.module_names = set() if module_names is None else module_names
        self.adts, self.errors = [model.OPTION, model.RESULT], [STRING]
        self.functions = chance.sample(STANDARD_FUNCTIONS, 3)
        self.tools, self.actors, self.rows, self.wrappers = [], [], [], []

    def program(self):
        modules = [self._module() for _ in range(self.chance.randint(1, 3))]
        start = self._start(modules[-1])
        start.run({}, context := model.Context([], {}, {}))
        files = {it.file: it.text() for it in modules}
        return Program(files, modules[-1].name, start.row, self.rows, context.log)

    def any_type(self, variables=(), depth=2):
        chance = self.chance
        if depth == 0 or chance.random() < 0.5:
            return chance.choice([INT, INT, STRING, FLOAT, BOOL, UNIT, *variables, *variables])
        head = chance.choice(["List", "tuple", "record", *chance.choices(self.adts, k=3)])
        sizes = {"List": 1, "tuple": chance.randint(1, 3), "record": chance.randrange(4)}
        size = sizes[head] if head in sizes else len(head.params)
        args = tuple(self.any_type(variables, depth - 1) for _ in range(size))
        labels = tuple(sorted(chance.sample(LABELS, size))) if head == "record" else None
        return Type(head, args, labels)

    def any_function_type(self, result, variables=(), row=None):
        params = [self.any_type(variables, 1) for _ in range(self.chance.randint(1, 2))]
        row = row or self.chance.sample(self.effects(), self.chance.randrange(3))
        return model.function_type(params, result, row)

    def effects(self):
        return [Effect("Tool", it) for it in self.tools] + [Effect("Exn", it) for it in self.errors]

    def wrapper(self, module):
        """A function `a → a` that calls the generic tool, by itself or through an earlier one."""
        chance, tool = self.chance, self.tools[0]
        if self.wrappers and chance.random() < 0.5:
            return chance.choice(self.wrappers)
        name, inner = module.claim("function"), chance.choice([None, *self.wrappers])

        def call(args, context):
            if inner is not None:
                return inner.call(args, context)
            return model.call_tool(tool, f"{module.name}.{name}", *args, context)

        callee = module.spell(inner) if inner else module.spell(tool, tool.function)
        head = f"pub fn {name}(given: a) " + chance.choice(["", "→ a "])
        body = chance.choice(_WRAPPINGS).format(callee)
        module.declarations.append(f"{self._with_row(module, head, tool.row)} = {body}")
        type_ = model.function_type([A], A, tool.row)
        self.wrappers.append(model.Function(module.name, name, type_, call))
        return self.wrappers[-1]

    def _module(self):
        name = unused(self.chance, MODULES, lambda it: snake(it) in self.module_names)
        self.module_names.add(snake(name))
        module = Module(self.chance, name)
        counts = {
            self._adt: (1, 2),
            self._tool: (1, 2),
            self._function: (1, 3),
            self._actor: (0, 1),
        }
        for declare, count in counts.items():
            for _ in range(self.chance.randint(*count)):
                module.declarations.append(declare(module))
        return module

    def _adt(self, module):
        adt = model.Adt(module.name, module.claim("type"), self.chance.choice([(), (A,)]))
        for index in range(self.chance.randint(1, 3)):
            fields = [self.any_type(adt.params, 1) for _ in range(self.chance.randrange(3))]
            if index and self.chance.random() < 0.4:
                fields.append(Type(adt, adt.params))
            adt.constructors[Item(module.name, module.claim("constructor"))] = fields
        self.adts.append(adt)
        self.errors.append(Type(adt, tuple(self.any_type(depth=1) for _ in adt.params)))
        written = [
            f"{item.name}({', '.join(map(module.type, fields))})".removesuffix("()")
            for item, fields in adt.constructors.items()
        ]
        return f"pub type {module.type(Type(adt, adt.params))} = {' | '.join(written)}"

    def _tool(self, module):
        name, is_generic = module.claim("tool"), self.chance.random() < 0.15
        is_generic |= not self.tools  # so that every function's result can be logged
        takes, gives = (A, A) if is_generic else (self.any_type(), self.any_type())
        # A record does not name its error's type, so no two of a tool's may be spelt alike.
        errors = self.chance.sample(
            [STRING, self.chance.choice(self.errors[1:])], self.chance.randrange(3)
        )
        self.tools.append(model.Tool(module.name, name, snake(name), takes, gives, tuple(errors)))
        row = row_text(module.effects({Effect("Exn", it) for it in errors}))
        types = f"{module.type(takes)} → {module.type(gives)}"
        return f"pub tool {name}{'<a>' * is_generic} : {types} {row}"

    def _function(self, module):
        chance, name = self.chance, module.claim("function")
        variables = chance.choice([[], [], [A]])
        params = [*variables, *(self.any_type(variables) for _ in range(chance.randrange(3)))]
        result, tail = self.any_type(variables), chance.choice([[], [TAIL]])
        if tail or chance.random() < 0.3:
            params.append(self.any_function_type(self.any_type(variables), variables, tail))
        if not variables and chance.random() < 0.15:
            result = self.any_function_type(result)
        names = self._distinct_locals(module, len(params))
        owner = module.claim("function") if chance.random() < 0.3 else name
        scope = Scope(self, module, f"{module.name}.{owner}", self.depth)
        scope = replace(scope, heads=scope.heads | {it.head for it in tail})
        scope = scope.bind(dict(zip(names, params, strict=True)))
        is_inferred = not variables and not tail and chance.random() < 0.3
        body = (make.expression if is_inferred else make.fitting)(scope, result)
        if tail:
            body = sequence(make.local_call(replace(scope, depth=1), names[-1]), body)

        def call(args, context):
            return body.run(dict(zip(names, args, strict=True)), context)

        type_ = model.function_type(params, result, body.row)
        self.functions.append(model.Function(module.name, name, type_, call))
        written = ", ".join(f"{it}: {module.type(scope.locals[it])}" for it in names)
        signature = f"({written}) " + ("" if is_inferred else f"→ {module.type(result)} ")
        head = self._with_row(module, f"pub fn {name}{signature}", body.row)
        if owner == name:
            return f"{head} =\n  {body.text}"
        # The row is inferred, and reaches the declared one through a type's row parameter.
        module.helper("type Held<a, r> = Held(() → a ! {r})")
        module.declarations.append(f"fn {owner}{signature}! {{..}} =\n  {body.text}")
        held = f"Held(λ_ → {owner}({', '.join(names)}))"
        return f"{head} =\n  match {held} {{ Held(held_call) → held_call(()) }}"

    def _actor(self, module):
        name, message, put, get = map(module.claim, ["actor", "type", *["constructor"] * 2])
        state, names = self.any_type(), self._distinct_locals(module, 2)
        scope = Scope(self, module, f"{name}.handle_msg/{put}", self.depth)
        scope = scope.bind(dict.fromkeys(names, state))
        tools = frozenset(Effect("Tool", it) for it in self.tools)
        body = make.confined(scope, make.expression(scope, state), state, tools)

        def step(args, context):
            return body.run(dict(zip(names, args, strict=True)), context)

        items = (
            Type(model.Adt(module.name, message)),
            Item(module.name, put),
            Item(module.name, get),
        )
        self.actors.append(model.Actor(module.name, name, state, *items, step))
        replies, written = {Effect("Send", state)}, module.type(state)
        handler = self._with_row(module, f"handle {put}({names[1]}), {names[0]} ", body.row)
        return (
            f"pub actor {name} {{\n  state: {written},\n"
            f"  message: {message} = {put}({written}) | {get}(ReplyTo<{written}>),\n"
            f"  init: fn(first: {written}) = first,\n"
            f"  {handler} = Continue({body.text}),\n"
            f"  handle {get}(asker), last {row_text(module.effects(replies))} =\n"
            f"    reply(asker, last); Continue(last),\n"
            f"}} {row_text(module.effects(body.row | replies))}"
        )

    def _start(self, module):
        """It calls every function, handles all it can, and installs the tools for actors."""
        scope = Scope(self, module, f"{module.name}.start", 1)
        body = model.Expression("()", PURE, lambda *_: None)
        for function in self.functions:
            body = sequence(make.exercised(scope, function), body)
        plain = replace(scope, depth=0).only(HANDLEABLE)
        arms = [(Effect("Tool", it), make.tool_handler(plain, it, PURE)[0]) for it in self.tools]

        def run(env, context):
            installed = {effect.argument: arm.run(env, context) for effect, arm in arms}
            return body.run(env, context._replace(installed=installed))

        text = f"install {make.arms_text(scope, arms)} in\n  {body.text}"
        start = model.Expression(text, body.row | {Effect("Install")}, run)
        head = self._with_row(module, "pub fn start() → () ", start.row)
        module.declarations.append(f"{head} =\n  {text}")
        return start

    def _with_row(self, module, before, row):
        fixed = [it for it in in_order(row) if it != TAIL]
        named = self.chance.sample(fixed, self.chance.randint(0, len(fixed)))
        entries = module.effects(row.difference(named))
        if named:
            entries.insert(0, module.claim("effect"))
            listed = ", ".join(module.effects(named))
            module.declarations.append(f"effect alias {entries[0]} = {{{listed}}}")
        self.rows.append(Row(module.name, before, entries))
        return before + row_text(self.rows[-1].effects)

    @staticmethod
    def _distinct_locals(module, count):
        names = {}
        while len(names) < count:
            names[module.local()] = None
        return list(names)
