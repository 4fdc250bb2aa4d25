"""The errors of the manifest's rules, each placed at its rule.

They are in no module's diagnostics, so a keystroke never waits for them.
"""

from __future__ import annotations

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Final, NamedTuple

from hird_db import Database, query
from hird_queries.diagnostic import Diagnostic
from hird_queries.gate.code import keep_code
from hird_queries.gate.facts import ARROW, Describer, Evidence, chain_of, process_name
from hird_queries.gate.guards import full_name, handler_names, rules_of
from hird_queries.gate.influence import Influence
from hird_queries.gate.processes import Entries, Reach, is_main, programs, reach_of
from hird_queries.gate.summaries import NO_TRAIL, Event, Trail
from hird_queries.gate.values import Process
from hird_queries.ids import DeclId, DeclKind
from hird_queries.packages import RULES_MODULE, Rule, package_of
from hird_queries.sources import is_standard, module_decls, program_modules, standard_modules

_KINDS: Final[dict[str, tuple[DeclKind, ...]]] = {
    "tool": ("tool",),
    "through": ("fn", "extern"),
    "after": ("tool",),
}
_MOST_BREACHES: Final = 10


class _Breach(NamedTuple):
    process: Process
    event: Event
    trail: Trail
    carriers: list[str] | None
    """How the influence comes, if it is the `after` that is broken."""


def rule_diagnostics(db: Database, program_is_sound: bool) -> list[Diagnostic]:
    """Breaches are sought only in a program without errors, whose reach is known."""
    found: list[Diagnostic] = []
    if not program_is_sound:
        keep_code(db, [entry for entries in programs(db) for entry in entries])
    is_part = bool(package_of(db, RULES_MODULE).unseen)
    for rule in rules_of(db):
        unknown = list(_unknown_names(db, rule))
        found += unknown
        for entries in programs(db) if program_is_sound and not unknown else ():
            if is_main(entries) or not is_part:  # One file of a project is not a library.
                found += _diagnostics(db, entries, rule)
    return found


def _declared(db: Database, name: str, key: str) -> DeclId | None:
    module, _, own = name.rpartition(".")
    decls = module_decls(db, module) or ()
    return next((it for it in decls if it.name == own and it.kind in _KINDS[key]), None)


def _unknown_names(db: Database, rule: Rule) -> Iterator[Diagnostic]:
    unseen = package_of(db, RULES_MODULE).unseen
    for key, name in (("tool", rule.tool), ("through", rule.through), ("after", rule.after)):
        if not name or name.rpartition(".")[0] in unseen or _declared(db, name, key):
            continue
        modules = (*program_modules(db), *standard_modules(db))
        decls = [it for module in modules for it in module_decls(db, module) or ()]
        names = sorted([full_name(it) for it in decls if it.kind in _KINDS[key]])
        near = [it for it in names if it.endswith(f".{name}")] or get_close_matches(name, names, 1)
        noun = "function" if key == "through" else "tool"
        help = f"did you mean `{near[0]}`?" if near else f"write the {noun}'s module, `.` and name"
        message = f"the rule `{rule.name}` names `{name}`, but the program has no such {noun}"
        yield Diagnostic("C0201", *rule.span(key), message, f"no such {noun}", help)


@query
def _breaches(db: Database, entries: Entries, rule: Rule) -> tuple[Reach, list[_Breach]]:
    """The nearest for each process. An edit that leaves the reach alone does not repeat this."""
    reach, tool = reach_of(db, entries, ()), _declared(db, rule.tool, "tool")
    source = _declared(db, rule.after, "after") if rule.after else None
    influence = None if source is None else Influence(reach, source)
    found = _search(db, reach, rule, tool, influence)
    if source and influence and any(it.carriers is not None for it in found):
        # The shortest chain may be of a call that comes before the influence.
        reach = reach_of(db, entries, influence.causes)
        found = _search(db, reach, rule, tool, Influence(reach, source))
    nearest: dict[Process, _Breach] = {}
    for breach in sorted(found, key=lambda it: (it.trail.length, process_name(it.process))):
        nearest.setdefault(breach.process, breach)
    return reach, list(nearest.values())[:_MOST_BREACHES]


def _search(
    db: Database, reach: Reach, rule: Rule, tool: DeclId | None, influence: Influence | None
) -> list[_Breach]:
    found = []
    for process, event, before, trail in reach.calls():
        if event.subject != tool:
            continue
        carriers = None if influence is None else influence.carriers(process, before)
        is_banned = not rule.through and not rule.after
        if carriers is not None or is_banned or _bypasses(db, reach, rule, event):
            whole = reach.trails.get(process, NO_TRAIL).then(trail)
            found.append(_Breach(process, event, whole, carriers))
    return found


def _bypasses(db: Database, reach: Reach, rule: Rule, call: Event) -> bool:
    """A call that crashes for want of a handler, or is left to a library's user, does not."""
    assert call.subject is not None
    if not rule.through or (call.kind == "call" and not is_standard(call.subject.module)):
        return False
    return not any(rule.through in handler_names(db, reach.solver.leaf(it)) for it in call.chain)


def _diagnostics(db: Database, entries: Entries, rule: Rule) -> Iterator[Diagnostic]:
    reach, breaches = _breaches(db, entries, rule)
    for process, event, trail, carriers in breaches:
        doer = ("a task of " if event.task else "") + process_name(process)
        message = f"the rule `{rule.name}` is broken: {doer} can call `{rule.tool}`"
        steps = chain_of(db, Evidence(trail))
        lines = ["the calls:", *[f"  {it.file}:{it.line}  {it.text}" for it in steps]]
        if carriers is not None:
            code, key, message = "C0204", "after", f"{message} after `{rule.after}`"
            lines += _influence_lines(db, reach, rule, carriers)
        elif rule.through:
            code, key, message = "C0203", "through", f"{message} without `{rule.through}`"
            lines.append(f"the handlers: {ARROW.join(Describer(db, reach).handlers(event))}")
            if process.member:
                lines.append(
                    "an actor uses the `install` blocks that are open when it makes a call"
                )
        else:
            code, key = "C0202", "tool"
        yield Diagnostic(code, *rule.span(key), message, "broken", "\n".join(lines))


def _influence_lines(db: Database, reach: Reach, rule: Rule, carriers: list[str]) -> list[str]:
    way = ", then ".join(carriers) or "the order of the process's own steps"
    trails = [
        trail
        for _, event, _, trail in reach.calls()
        if event.subject and full_name(event.subject) == rule.after
    ]
    chains = [chain_of(db, Evidence(trail)) for trail in trails]
    before_handlers = [[it for it in chain if it.kind != "handler"] for chain in chains]
    steps = [chain[-1] for chain in before_handlers if chain]
    places = sorted({(it.file, it.line) for it in steps})
    shown = ", ".join([f"{file}:{line}" for file, line in places[:_MOST_BREACHES]])
    called = [f"`{rule.after}` is called at {shown}"] if shown else []
    return [*called, f"its influence comes by {way}"]
