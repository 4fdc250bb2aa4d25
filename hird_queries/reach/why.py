"""Why a function, actor or supervisor performs an effect: the shortest chain of calls."""

from __future__ import annotations

from typing import NamedTuple

from hird_db import Database, query
from hird_queries.ids import DeclId
from hird_queries.infer.groups import is_inferred
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.reach.flow import Scope, Value
from hird_queries.reach.references import bodies, member_rows
from hird_queries.reach.search import Hop, Search, StepKind, Trail
from hird_queries.sources import source_of
from hird_queries.syntax.parse import parse
from hird_queries.types.display import Printer
from hird_queries.types.terms import Effect, Fn


class Step(NamedTuple):
    """One link of a chain. `_asdict()` is its JSON form."""

    file: str
    """The file's name, without a directory."""
    line: int
    column: int
    module: str
    name: str
    """Whose code it is: `f`, `Actor.init`, `Actor.Ctor` or `Supervisor.child`."""
    kind: StepKind
    target: str
    """The function, tool, actor or keyword that the step leads to."""
    text: str


Chain = tuple[Step, ...]


def why(db: Database, decl: DeclId, effect_display: str, member: str | None = None) -> Chain | None:
    """None if the declaration is broken, or if its row (or its member's) lacks the effect."""
    effects = [effect for shown, effect in performed(db, decl, member) if shown == effect_display]
    found = shortest_chain(db, decl, member, effects)
    return None if found is None else found[1]


def shortest_chain(
    db: Database, decl: DeclId, member: str | None, effects: list[Effect]
) -> tuple[Effect, Chain] | None:
    """The one of the effects that the fewest calls explain, with those calls."""
    chains = [(it, hops) for it in effects if (hops := shortest_hops(db, decl, member, it, False))]
    if not chains:
        return None
    effect, hops = min(chains, key=lambda chain: len(chain[1]))
    return effect, placed_steps(db, hops)


def performed(db: Database, decl: DeclId, member: str | None) -> list[tuple[str, Effect]]:
    """The effects in the row of a declaration or an actor's member, as the graph shows them."""
    node = lower(db, decl)
    if isinstance(node, ir.Function):
        inferred = is_inferred(parse(db, decl))
        type_ = Fn(tuple([param.type for param in node.params]), node.result, node.row)
        return Printer([type_], rename_types=inferred, rename_rows=True).effects(node.row)
    row = member_rows(node).get(member)
    return [] if row is None else Printer([row], rename_rows=True).effects(row)


@query
def shortest_hops(
    db: Database, decl: DeclId, member: str | None, effect: Effect, own_tool: bool
) -> tuple[Hop, ...] | None:
    """Moving lines keeps it, and so does editing a body that the search did not enter."""
    starts: list[tuple[Value, Trail | None]] = []
    pending: list[tuple[DeclId, Trail | None]] = [(decl, None)]
    for part, trail in pending:  # It grows on the way.
        starts += [(body, trail) for body in _roots(db, part, None if trail else member)]
        node = lower(db, part)
        for spec in node.children if isinstance(node, ir.Supervisor) else ():
            name = spec.decl.name
            if any(effect == own for _, own in performed(db, spec.decl, None)):
                hop = Hop(part, spec.id, spec.offset, "child", name, f"starts `{name}`")
                pending.append((spec.decl, Trail(hop, trail)))
    return Search(db, effect, own_tool).run(starts)


def _roots(db: Database, decl: DeclId, member: str | None) -> list[Value]:
    return [
        Value(body, Scope(decl, name, {}))
        for name, body in bodies(lower(db, decl))
        if member in (None, name)
    ]


def placed_steps(db: Database, hops: tuple[Hop, ...]) -> Chain:
    steps = []
    for hop in hops:
        module, source = hop.decl.module, source_of(db, hop.decl.module)
        line, column = source.lines.position(source.offset_of(hop.decl) + hop.offset)
        steps.append(
            Step(source.file_name, line, column, module, hop.owner, hop.kind, hop.target, hop.text)
        )
    return tuple(steps)
