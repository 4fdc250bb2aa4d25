"""Which calls can come after a call of some tool has influenced their process.

Influence follows a process's own order, an actor's state, messages, replies, task results and
installed handlers. All the actors of one kind count as one.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Final, NamedTuple

from hird_queries.gate.processes import Reach
from hird_queries.gate.summaries import Cause, bits_of
from hird_queries.gate.values import Process
from hird_queries.ids import DeclId

_CARRIED: Final = ("heard", "installed")
_Node = Cause | Process | DeclId
"""A cause, a process from its start, or an actor's state."""


class _Edge(NamedTuple):
    to: _Node
    carrier: str = ""


class Influence:
    def __init__(self, reach: Reach, tool: DeclId) -> None:
        self._causes, self._source = reach.solver.causes, Cause("called", tool)
        self._from: dict[_Node, tuple[_Node, str] | None] = {self._source: None}
        edges, pending = self._edges(reach), list[_Node]([self._source])
        for node in pending:  # It grows on the way.
            for to, carrier in edges[node]:
                if to not in self._from:
                    self._from[to] = node, carrier
                    pending.append(to)
        self.causes = tuple([it for it in self._causes.items if it in self._from])
        self._mask = sum([1 << self._causes.numbers[it] for it in self.causes])

    def carriers(self, process: Process, before: int) -> list[str] | None:
        """What brings the influence to an event, in order, or None if nothing does."""
        causes = [self._causes.items[at] for at in bits_of(before & self._mask)]
        nodes = [it for it in (*causes, process) if it in self._from]
        return min(map(self._way_to, nodes), key=len, default=None)

    def _way_to(self, node: _Node) -> list[str]:
        found = []
        while step := self._from[node]:
            node = step[0]
            found.append(step[1])
        return [carrier for carrier in reversed(found) if carrier]

    def _edges(self, reach: Reach) -> defaultdict[_Node, list[_Edge]]:
        causes, edges = self._causes.items, defaultdict[_Node, list[_Edge]](list)
        carried = [at for at, it in enumerate(causes) if it.kind in _CARRIED or it == self._source]
        mask = sum([1 << at for at in carried])

        def lead(process: Process, before: int, edge: _Edge) -> None:
            edges[process].append(edge)
            for at in bits_of(before & mask):
                edges[causes[at]].append(edge)

        for process, summary in reach.processes.items():
            actor, member = process
            if member:
                lead(process, summary.done, _Edge(actor))
                # Even without an answer, the asker learns why the actor crashed.
                heard = _Edge(Cause("heard", process), f"the answer of `{actor.name}`")
                edges[actor].append(heard)
                if member != "init" or actor in reach.solver.families:
                    edges[actor].append(_Edge(process, f"the state of `{actor.name}`"))
            for event, (before, _) in summary.events.items():
                if event.kind == "open":
                    for _, _, site in reach.solver.blocks.items[event.stack[-1]].frame.arms:
                        lead(process, before, _Edge(Cause("installed", site), "an `install`"))
                if event.kind == "reply":
                    edge = _Edge(Cause("heard", event.target), f"the answer to `{event.member}`")
                elif event.kind == "send":
                    edge = _Edge(event.target, f"the message `{event.member}`")
                elif event.kind == "start" and event.member:
                    edge = _Edge(event.target, f"the start of `{event.target.decl.name}`")
                else:
                    continue
                lead(process, before, edge)
        return edges
