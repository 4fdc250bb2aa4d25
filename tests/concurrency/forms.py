"""The things that a generated process can do.

A form is a function from a `Place` to `Code`, or to None where it does not fit. Its text is an
expression that turns the process's history `c` into the next one, with whatever it observed mixed
in. To add one, write the function and mark it `@form`.

No program can deadlock or flood itself, because an actor asks and spawns only actors that were
generated before it, and sends to others only when its timer ticks.
"""

from dataclasses import dataclass, field, replace
from random import Random
from typing import NamedTuple

# Longer than a test waits, so that a reply that the runtime loses shows as a hang.
PATIENT_MS = 600_000
FORMS = {}


class Code(NamedTuple):
    text: str
    effects: frozenset[str] = frozenset()


class Address(NamedTuple):
    pid: str
    """An expression."""
    actor: int
    """The number in the names of its actor and messages, as in `Actor2` and `Poke2`."""


@dataclass(frozen=True)
class Place:
    """What the code being generated may do."""

    chance: Random
    faults: frozenset[str]
    """Those of `bug`, `outage`, `timeout` and `stop` that the program may have."""
    features: set[str] = field(default_factory=set)
    """Collects the names of the forms, and whatever else the whole program uses."""
    workers: tuple[int, ...] = ()
    """The actors that it may spawn."""
    peers: tuple[Address, ...] = ()
    """Those that it may ask, or send to."""
    listeners: tuple[Address, ...] = ()
    """Those that it may only send to."""
    members: tuple[Address, ...] = ()
    """Those of the peers that are a family's, which it may also stop."""
    in_main: bool = False
    depth: int = 0


def code(text, *parts):
    """`parts` are the effects of `text` itself, and the pieces of `Code` in it."""
    effects = [part.effects if isinstance(part, Code) else {part} for part in parts]
    return Code(text, frozenset().union(*effects))


def sequence(*steps):
    *first, last = [step.text for step in steps if step.text != "c"] or ["c"]
    return code("".join(f"let c = ({text}) in\n    " for text in first) + last, *steps)


def some_forms(place, least, most):
    return sequence(*(any_form(place) for _ in range(place.chance.randint(least, most))))


def any_form(place):
    while True:
        [chosen] = place.chance.choices(list(FORMS), list(FORMS.values()))
        if made := chosen(place):
            place.features.add(chosen.__name__)
            return made


def form(weight):
    def register(function):
        FORMS[function] = weight
        return function

    return register


def ask(address, timeout=PATIENT_MS):
    text = f"request({address.pid}, Ask{address.actor}, {timeout})"
    return code(text, f"Send<Message{address.actor}>", "Await<Int>")


def tell(address, message):
    return code(f"send({address.pid}, {message}); c", f"Send<Message{address.actor}>")


def poke(address):
    return tell(address, f"Poke{address.actor}(c.h)")


def halt(address):
    return tell(address, f"Halt{address.actor}")


def observe(value):
    return code(f"mix(c, {value.text})", value)


def spawned(address, body):
    text = f"let {address.pid} = spawn(Actor{address.actor}, 0) in\n    {body.text}"
    return code(text, f"Spawn<Message{address.actor}>", body)


def _inner(place):
    return any_form(replace(place, depth=place.depth + 1))


@form(6)
def call(place):
    return code("step(c)", "Tool<Op>")


@form(2)
def call_installed(place):
    return code("mix(c, aux(c))", "Tool<Aux>")


@form(1)
def call_wrapped(place):
    wrapper = place.chance.choice(["wrapper", "retrying"])
    return code(f"handle {{ Tool<Aux> → {wrapper} }} in mix(c, aux(c))", "Tool<Op>")


@form(1)
def wrapper_that_asks(place):
    if not place.peers:
        return None
    asking = ask(place.chance.choice(place.peers))
    return code(f"handle {{ Tool<Aux> → λ_ → {asking.text} }} in mix(c, aux(c))", asking)


@form(1)
def install(place):
    if place.depth > 1:
        return None
    body = sequence(_inner(place), place.chance.choice([call, call_installed])(place))
    return code(f"install {{ Tool<Aux> → other_mock }} in {body.text}", "Install", body)


@form(1)
def sleep(place):
    return code("sleep({ ms: c.h % 12 }); c", "Tool<Sleep>")


@form(2)
def branch(place):
    if place.depth > 1:
        return None
    body = _inner(place)
    return code(f"if c.h % {place.chance.randint(2, 4)} == 0 then ({body.text}) else c", body)


@form(3)
def send(place):
    targets = place.peers + place.listeners
    return poke(place.chance.choice(targets)) if targets else None


@form(2)
def timer(place):
    if not (targets := place.peers + place.listeners):
        return None
    pid, actor = place.chance.choice(targets)
    text = f"schedule(clock(), {pid}, Poke{actor}(c.h), c.h % {place.chance.choice([5, 40, 400])})"
    return code(f"{text}; c", "Clock", f"Schedule<Message{actor}>")


@form(4)
def request(place):
    return observe(ask(place.chance.choice(place.peers))) if place.peers else None


@form(2)
def request_with_a_field(place):
    if not place.peers:
        return None
    pid, actor = place.chance.choice(place.peers)
    text = f"request({pid}, Quiz{actor}(c.h), {PATIENT_MS})"
    return observe(code(text, f"Send<Message{actor}>", "Await<Int>"))


@form(2)
def stop_member(place):
    members = [member for member in place.members if member in place.peers]
    return halt(place.chance.choice(members)) if members else None


def _work(place):
    """A lambda that gives an `Int`. A task is another process, so it has a history of its own."""
    body = _inner(place)
    if place.faults and "spawn(" in body.text:
        place.features.add("cancels")  # the actors that a crashed task has spawned
    text = f"λ_ → let c = mix(begin(), c.h) in let c = ({body.text}) in c.h"
    return code(text, "Tool<Fresh>", "Tasks", body)


def _task_timeout(place):
    if "timeout" not in place.faults or place.chance.random() < 0.3:
        return PATIENT_MS
    place.features.add("cancels")
    return place.chance.choice([1, 3, 8, 20])


@form(1.5)
def task_attempt(place):
    if place.depth > 1:
        return None
    work = _work(place)
    return observe(code(f"number_of(Task.attempt({work.text}, {_task_timeout(place)}))", work))


@form(1)
def task_map(place):
    if place.depth > 0:
        return None
    work, limit = _work(place), place.chance.randint(1, 3)
    options = f"{{ limit: {limit}, timeout: {_task_timeout(place)} }}"
    return code(
        f"mix_all(c, List.map(Task.map([1, 2, 3], {work.text}, {options}), number_of))", work
    )


@form(1)
def task_race(place):
    if place.depth > 0 or not place.faults:
        return None
    place.features.add("cancels")
    work = _work(place)
    race = f"Task.race([{work.text}, {work.text}], {_task_timeout(place)})"
    return observe(code(f"number_of({race})", work))


@form(5)
def impatient_request(place):
    """It may time out, and then the reply comes late."""
    if "timeout" not in place.faults or not place.peers or place.in_main:
        return None
    return observe(ask(place.chance.choice(place.peers), place.chance.choice([0, 2, 5, 20])))


@form(3)
def spawn(place):
    if not place.workers:
        return None
    worker = Address("worker", place.chance.choice(place.workers))
    uses = [poke(worker), observe(ask(worker)), call(place)]
    return spawned(worker, sequence(*place.chance.sample(uses, 2), halt(worker)))


@form(0.5)
def map_of_pids(place):
    """The order of pids reaches a call."""

    def in_order(addresses):
        entries = ", ".join(f"({address.pid}, {n})" for n, address in enumerate(addresses))
        return code(f"step(mix_all(c, Map.values(Map.from_list([{entries}]))))", "Tool<Op>")

    twins = [peer for peer in place.peers if peer.actor == place.peers[-1].actor]
    if len(twins) > 1:
        return in_order(twins)
    if not place.workers:
        return None
    actor = place.chance.choice(place.workers)
    first, second = Address("first", actor), Address("second", actor)
    body = sequence(in_order([first, second]), halt(first), halt(second))
    return spawned(first, spawned(second, body))


@form(3)
def crash(place):
    if "bug" not in place.faults:
        return None
    return code(f'if c.h % {place.chance.choice([7, 13, 29])} == 0 then crash!("bug") else c')
