"""Two sets of facts to the changes of a report."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Set
from typing import Final

from hird_queries.effects.diff.compare import Change
from hird_queries.effects.diff.findings import Severity
from hird_queries.gate.facts import ARROW
from hird_queries.gate.lock import FACT
from hird_queries.reach.why import Chain

_DIGEST: Final = re.compile(r"#[0-9a-f]+")
_ORDER: Final = ("widened", "narrowed", "changed")


def fact_changes(old: Set[str], new: Set[str], chain_of: Callable[[str], Chain]) -> list[Change]:
    """What widens comes first. `chain_of` gives the calls behind one of the new facts."""
    found = [
        _change(severity, before, after, chain_of(after) if after else ())
        for severity, before, after in _differences(old, new)
    ]
    return sorted(found, key=lambda change: _ORDER.index(change["severity"]))


def _differences(old: Set[str], new: Set[str]) -> Iterator[tuple[Severity, str | None, str | None]]:
    gone: defaultdict[str, list[str]] = defaultdict(list)
    for fact in sorted(old - new, reverse=True):
        gone[_subject(fact)].append(fact)
    added = []
    for fact in sorted(new - old):
        if edited := gone[_subject(fact)]:
            yield "widened" if fact.startswith("server ") else "changed", edited.pop(), fact
        else:
            added.append(fact)
    calls: defaultdict[str, list[str]] = defaultdict(list)
    for fact in sorted(new):
        calls[fact.partition(ARROW)[0]].append(fact)
    replacing = set()
    for fact in sorted([fact for facts in gone.values() for fact in facts]):
        rivals = calls[fact.partition(ARROW)[0]] if ARROW in fact else []
        if bypass := next((it for it in rivals if _lacks_a_wrapper(it, fact)), None):
            replacing.add(bypass)
            yield "widened", fact, bypass
        else:
            yield "narrowed", fact, None
    for fact in added:
        if fact not in replacing:
            yield "widened", None, fact


def _subject(fact: str) -> str:
    """What two facts share if one is an edit of the other."""
    if found := re.match(r'(?:source|server) (?:"(?:\\.|[^"\\])*"|\S+) (?!variable|header)', fact):
        return found[0]
    return _DIGEST.sub("#", fact)


def _lacks_a_wrapper(fact: str, earlier: str) -> bool:
    """Whether the call reaches the same end as before, through only some of the same handlers."""
    now, before = fact.split(ARROW), earlier.split(ARROW)
    rest = iter(before)
    return len(now) < len(before) and now[-1] == before[-1] and all(it in rest for it in now)


def _change(severity: Severity, before: str | None, after: str | None, chain: Chain) -> Change:
    found = FACT.fullmatch(after or before or "")
    name = (found["decl"] or found["name"]) if found else ""
    module, own = "", name
    if found and found["kind"] not in ("source", "server"):
        module, _, own = name.rpartition(".")
    steps = [step._asdict() for step in chain]
    detail = {"change": "fact", "before": before, "after": after, "chain": steps}
    return Change(module=module, kind="reach", name=own, severity=severity, detail=detail)
