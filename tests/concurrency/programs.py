"""Whole programs, made of the forms in `forms.py`. The same seed gives the same text.

There are three kinds of actor. A *child* is supervised, a *survivor* is spawned by `main` and
outlives its stand, and both tick for ever. A *worker* is spawned for a few messages, or is a
member of a family. The *farewell* is what `main` does after its stand.

A standing program always has a permanent child that makes a call on each tick. So it either keeps
making calls or ends, and a run that does neither has hung.
"""

import shutil
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from tests.concurrency import forms
from tests.concurrency.forms import Address, Place, code, sequence, some_forms

WORLD = Path(__file__).with_name("world.hird")
_FAULTS = ("bug", "outage", "timeout", "stop")
_STRATEGIES = ("one_for_one", "rest_for_one", "one_for_all")
_FROM_WORLD = (
    "Aux, Fresh, Limiter, LimiterMsg, Op, State, begin, failing_op, flaky_op, limited, mix, "
    "mix_all, mock, number_of, other_mock, pay_debt, real_fresh, retrying, steady_op, step, wrapper"
)


class Program(NamedTuple):
    text: str
    features: frozenset[str]

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "main.hird").write_text(self.text, encoding="utf-8")
        shutil.copy(WORLD, folder)
        shutil.copy(WORLD.with_suffix(".erl"), folder)


def generate(seed):
    return _Generator(Random(seed)).program()


class _Generator:
    def __init__(self, chance):
        self.chance = chance
        self.declarations = []
        self.actors = 0
        roll = chance.random()
        if roll < 0.25:
            faults = []
        elif roll < 0.45:
            faults = ["outage"]  # alone, so that the verdict can tell what ended a run
        else:
            faults = chance.sample(_FAULTS, chance.randint(1, 4))
        self.tight = self.maybe(0.5 if faults == ["outage"] else 0.12)
        self.place = Place(chance, frozenset(faults))
        self.features = self.place.features

    def maybe(self, probability):
        return self.chance.random() < probability

    def program(self):
        stands = self.maybe(0.9)
        for _ in range(self.chance.choice([0, 1, 1, 2])):
            self.add_worker()
        supervisors, survivors = [], []
        if stands or self.maybe(0.5):
            inner = self.supervisor(1) if self.maybe(0.3) else None
            for size in self.chance.choice([[1], [2], [2], [2], [1, 1]]):
                name, children = self.supervisor(size, inner)
                self.place = replace(self.place, peers=self.place.peers + children)
                supervisors.append(name)
                inner = None
            survivors = self.survivors()
        self.main(supervisors, survivors, stands)
        imports = [f"use World.{{{_FROM_WORLD}}}"]
        imports += ["use Std.List", "use Std.Map", "use Std.Sys.{Sleep}", "use Std.Task"]
        text = "\n\n".join(["\n".join(imports), *self.declarations]) + "\n"
        return Program(text, frozenset(self.features))

    def add_worker(self):
        actor = self.actor(self.place, ticks=False)
        self.place = replace(self.place, workers=(*self.place.workers, actor))

    def survivors(self):
        if self.maybe(0.45):
            return []
        self.features.add("survivor")
        # One that needs a supervised peer crashes once the stand has ended, so few do.
        place = self.place if self.maybe(0.2) else replace(self.place, peers=())
        actor = self.actor(replace(place, faults=place.faults - {"stop", "bug"}), ticks=True)
        return [Address(f"survivor{n}", actor) for n in range(self.chance.choice([1, 1, 2]))]

    def supervisor(self, size, inner=None):
        """Declare one with `size` kinds of child, and give its name and its lasting children.

        The supervisor `inner` is another result of this method. It is nested in this one, or the
        first child starts it.
        """
        name, rows, lasting = f"Supervisor{self.actors}", [], ()
        if inner and self.maybe(0.6):
            self.features.add("nested")
            rows.append(f"    {{ id: inner, supervisor: {inner[0]}, restart: permanent }},\n")
            lasting, inner = inner[1], None
        family = self.family(name, replace(self.place, peers=self.place.peers + lasting))
        if family:
            lasting += self.place.members[-1:]
        place = self.place
        last = Address(f"child({name}, child{self.actors + size - 1}_0)", self.actors + size - 1)
        for _ in range(size):
            peers = place.peers + lasting + (inner[1] if inner else ())
            here = replace(place, peers=peers)
            actor = self.actor(here, ticks=True, listener=last, starts=inner and inner[0])
            for copy in range(1 if inner else self.chance.choice([1, 1, 2])):
                address = Address(f"child({name}, child{actor}_{copy})", actor)
                restart = self.chance.choice(["permanent", "transient", "temporary"])
                restart = "permanent" if address == last else restart
                # Whoever asks for a child that has gone for good crashes, time after time.
                if restart == "permanent" or not place.faults or self.maybe(0.3):
                    lasting += (address,)
                self.features.add(restart)
                rows.append(
                    f"    {{ id: child{actor}_{copy}, actor: Actor{actor}, start_args: 0, "
                    f"restart: {restart} }},\n"
                )
            inner = None
        rows.insert(self.chance.randint(0, len(rows)), family)
        strategy = self.chance.choice(_STRATEGIES)
        intensity, period = 1000, 1
        if self.tight:
            intensity, period = self.chance.randint(1, 3), self.chance.choice([1, 60, 60])
        self.features.update([strategy, "tight_budget" if self.tight else "generous_budget"])
        self.declarations.append(
            f"supervisor {name} {{\n  strategy: {strategy},\n  intensity: {intensity},\n"
            f"  period: {period},\n  children: [\n{''.join(rows)}  ],\n}}"
        )
        return name, lasting

    def family(self, supervisor, place):
        """Perhaps declare a family's actor, and give its row among the children."""
        if self.maybe(0.55):
            return ""
        actor = self.actor(place, ticks=False)
        restart = self.chance.choice(["permanent", "transient", "transient", "temporary"])
        self.features.update(["family", f"{restart}_family"])
        address = Address(f"child({supervisor}, family, c.h % 3)", actor)
        self.place = replace(self.place, members=(*self.place.members, address))
        return f"    {{ id: family, actor: Actor{actor}, key: Int, restart: {restart} }},\n"

    def actor(self, place, ticks, listener=None, starts=None):
        n = self.actors
        self.actors += 1
        messages = f"Poke{n}(Int) | Ask{n}(ReplyTo<Int>) | Quiz{n}(Int, ReplyTo<Int>) | Halt{n}"
        messages += f" | Tick{n}" * ticks
        poked = some_forms(place, 1, 2)
        handlers = {
            f"Poke{n}(h), s": code(
                f"let c = mix(s.c, h) in\n    Continue({{ c: {poked.text}, ..s }})", poked
            ),
            f"Ask{n}(asker), s": self.answer(place, may_defer=ticks),
            f"Quiz{n}(h, asker), s": self.share(place),
            # No call here: a resume takes back a step in which a farewell made an actor stop.
            f"Halt{n}, _": code("Stop"),
        }
        if ticks:
            handlers[f"Tick{n}, s"] = self.tick(place, n, listener)
        init = self.init(place, n, ticks, starts)
        lines = [
            f"actor Actor{n} {{\n  state: State,\n  message: Message{n} = {messages},",
            f"  init: fn(unused: Int){_row(init)} =\n    {init.text},",
            *(f"  handle {head}{_row(it)} =\n    {it.text}," for head, it in handlers.items()),
            f"}}{_row(code('', init, *handlers.values()))}",
        ]
        self.declarations.append("\n".join(lines))
        return n

    def init(self, place, n, ticks, starts):
        # An `init` cannot ask its own supervisor for a child.
        steps = [some_forms(replace(place, peers=()), 0, 1)]
        if starts:
            self.features.add("supervisor_in_actor")
            steps.append(code(f"supervise({starts}); c", "Supervise"))
        if ticks:
            steps.append(self.next_tick(n))
        body = sequence(*steps)
        text = f"let c = begin() in\n    {{ c: {body.text}, owed: None }}"
        return code(text, "Tool<Fresh>", body)

    def next_tick(self, n):
        text = f"schedule(clock(), self(), Tick{n}, {self.chance.choice([1, 3, 10, 25])}); c"
        return code(text, "Clock", f"Schedule<Message{n}>")

    def tick(self, place, n, listener):
        listeners = (Address("self()", n), *([listener] if listener else []))
        steps = [forms.call(place), some_forms(replace(place, listeners=listeners), 0, 2)]
        body = sequence(*steps, self.next_tick(n))
        end = "Continue({ c: c, owed: None })"
        if "stop" in place.faults and self.maybe(0.7):
            self.features.add("stop")
            end = f"if c.h % {self.chance.choice([5, 11])} == 0 then Stop else {end}"
        text = f"pay_debt(s);\n    let c = s.c in\n    let c = {body.text} in\n    {end}"
        return code(text, "Send<Int>", body)

    def answer(self, place, may_defer):
        body = some_forms(place, 0, 2)
        end = "(reply(asker, c.h); Continue({ c: c, ..s }))"
        if may_defer and self.maybe(0.4):
            self.features.add("deferred_reply")
            later = "(pay_debt(s); Continue({ c: c, owed: Some(asker) }))"
            end = f"if c.h % 2 == 0 then {later} else {end}"
        text = f"let c = mix(s.c, 1) in\n    let c = {body.text} in\n    {end}"
        return code(text, "Send<Int>", body)

    def share(self, place):
        """Answer a request, perhaps after passing its `ReplyTo` on, so that two answers race."""
        steps = [forms.call(place)] * self.maybe(0.6)
        if place.peers and self.maybe(0.7):
            self.features.add("forwarded_reply")
            peer = self.chance.choice(place.peers)
            steps.insert(0, forms.tell(peer, f"Quiz{peer.actor}(c.h, asker)"))
        body = sequence(*steps)
        end = "reply(asker, c.h); Continue({ c: c, ..s })"
        text = f"let c = mix(s.c, h) in\n    let c = ({body.text}) in\n    {end}"
        return code(text, "Send<Int>", body)

    def main(self, supervisors, survivors, stands):
        place = replace(self.place, in_main=True, peers=(*self.place.peers, *survivors))
        body = self.stand(place, survivors) if stands else some_forms(place, 6, 10)
        for survivor in reversed(survivors):
            body = forms.spawned(survivor, body)
        starts = [code(f"supervise({name}); c", "Supervise") for name in supervisors]
        body = sequence(some_forms(replace(place, peers=()), 0, 1), *starts, body)
        op = "steady_op"
        if "outage" in place.faults:
            op = "flaky_op" if stands and not self.tight else "failing_op"
        aux = self.chance.choice(["mock", "wrapper", "retrying", "limited"])
        self.features.update([op, f"installed_{aux}"])
        effects, first = body.effects | {"Tool<Fresh>", "Install"}, []
        if aux == "limited":
            aux, first = "λc → limited(limiter, c)", ["let limiter = spawn(Limiter) in"]
            effects |= {"Spawn<LimiterMsg>", "Send<LimiterMsg>", "Await<Int>", "Tool<Sleep>"}
        elif "Tool<Aux>" in effects and aux != "mock":
            effects |= {"Tool<Op>"}
        # `main` may leave no tool in its row, and an `install` block removes none.
        own = {"Tool<Fresh>": "real_fresh", "Tool<Op>": op, "Tool<Aux>": aux}
        blocks = [
            *first,
            f"install {{ Tool<Fresh> → real_fresh, Tool<Op> → {op} }} in",
            f"install {{ Tool<Aux> → {aux} }} in",
            *(f"handle {{ {tool} → {own[tool]} }} in" for tool in own if tool in effects),
            f"let c = begin() in\n  let _ = {body.text} in ()",
        ]
        row = _row(code("", *(effects - set(own))))
        self.declarations.append(f"fn main() → (){row} =\n  " + "\n  ".join(blocks))

    def stand(self, place, survivors):
        self.features.add("stand")
        steps = [some_forms(place, 0, 2), code("stand(); c", "Stand")]
        if self.maybe(0.75):
            self.features.add("farewell")
            # A farewell is made anew at every stop, so its calls get new keys.
            after = replace(place, peers=tuple(survivors))
            steps += [code("begin()", "Tool<Fresh>"), some_forms(after, 1, 2)]
            for survivor in survivors:
                words = [forms.poke(survivor), forms.observe(forms.ask(survivor))]
                steps += self.chance.sample(words, self.chance.randint(1, 2))
                if self.maybe(0.3):
                    self.features.add("farewell_stop")
                    steps += [forms.halt(survivor), forms.call(after)]
        return sequence(*steps)


def _row(body):
    return f" ! {{{', '.join(sorted(body.effects))}}}" if body.effects else ""
