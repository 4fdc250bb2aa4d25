"""Reading the name and the effect of a "why" question as a person writes them."""

from __future__ import annotations

from difflib import get_close_matches
from typing import NamedTuple

from hird_db import Database
from hird_queries.ids import KINDS_WITH_BODIES, DeclId
from hird_queries.ir import nodes as ir
from hird_queries.ir.lower import lower
from hird_queries.names import snake
from hird_queries.packages import is_dependency
from hird_queries.reach.references import bodies
from hird_queries.reach.why import Chain, performed, shortest_chain
from hird_queries.resolve.import_graph import modules_in_use
from hird_queries.resolve.lookup import lookup, member_of
from hird_queries.sources import module_decls
from hird_queries.types.aliases import alias
from hird_queries.types.display import show, type_key
from hird_queries.types.terms import Effect, RowArg
from hird_queries.wording import listed


class Subject(NamedTuple):
    decl: DeclId
    member: str | None = None

    @property
    def name(self) -> str:
        return self.decl.name if self.member is None else f"{self.decl.name}.{self.member}"

    @property
    def full_name(self) -> str:
        return f"{self.decl.module}.{self.name}"


class Answer(NamedTuple):
    subject: Subject
    effect: str
    """Its display if it is performed, and otherwise as it was written."""
    chain: Chain
    """Empty if the effect is not performed."""
    effects: tuple[str, ...]
    """All that the subject does perform."""


def find_subject(db: Database, name: str) -> Subject | str:
    """What `f`, `Actor` or `Actor.Ctor` means, with or without a module; or else why nothing."""
    decls = [decl for module in modules_in_use(db) for decl in module_decls(db, module) or ()]
    subjects = [Subject(decl) for decl in decls if decl.kind in KINDS_WITH_BODIES]
    for decl in decls:
        if decl.kind == "actor" and decl.name in name.split("."):
            node = lower(db, decl)
            if isinstance(node, ir.Actor):
                subjects += [Subject(decl, member) for member, _ in bodies(node)]
    found = [subject for subject in subjects if subject.full_name == name]
    found = found or [subject for subject in subjects if subject.name == name]
    found = [subject for subject in found if not is_dependency(db, subject.decl.module)] or found
    if len({subject.full_name for subject in found}) > 1:
        return f"`{name}` is ambiguous; write {listed([it.full_name for it in found], 'or')}"
    if found:
        return found[0]
    problem = f"the program has no function, actor, handler or supervisor `{name}`"
    names = {text for subject in subjects for text in (subject.name, subject.full_name)}
    near = get_close_matches(name, sorted(names), 1, 0.7)
    return f"{problem}; did you mean `{near[0]}`?" if near else problem


def answer(db: Database, subject: Subject, effect: str) -> Answer:
    """`effect` has any spacing, may qualify its types, and may be a tool's or an alias's name."""
    row, wanted = performed(db, *subject), _squeezed(effect)
    effects = tuple([shown for shown, _ in row])
    meant = {it: shown for shown, it in row if wanted in (_squeezed(shown), _qualified(it))}
    meant = meant or {it: shown for shown, it in row if wanted in _tool_names(it)}
    if not meant:
        aliased = _alias_effects(db, subject.decl.module, wanted)
        meant = {it: shown for shown, it in row if it in aliased}
    found = shortest_chain(db, *subject, list(meant))
    if found is None:
        return Answer(subject, effect.strip(), (), effects)
    return Answer(subject, meant[found[0]], found[1], effects)


def _alias_effects(db: Database, module: str, written: str) -> tuple[Effect, ...]:
    """What an effect alias stands for, if a module can write its name so."""
    qualifier, _, name = written.rpartition(".")
    owner = lookup(db, module, "qualifier", qualifier)
    symbol = (
        member_of(db, owner, "effect", name) if owner else lookup(db, module, "effect", written)
    )
    decl = None if symbol is None else symbol.decl
    found = alias(db, decl) if decl is not None and decl.kind == "effect_alias" else None
    return found.body.row.effects if found and isinstance(found.body, RowArg) else ()


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("->", "→")


def _qualified(effect: Effect) -> str:
    return _squeezed(f"{effect.head}<{','.join(map(type_key, effect.args))}>")


def _tool_names(effect: Effect) -> tuple[str, ...]:
    if effect.head != "Tool":
        return ()
    marker = effect.args[0]
    return show(marker), type_key(marker), snake(show(marker))
