"""Reading a module's entries out of a database."""

from __future__ import annotations

from hashlib import sha256
from typing import NamedTuple

from hird_db import Database
from hird_queries.check import module_diagnostics
from hird_queries.ids import DeclId
from hird_queries.infer.declarations import check_declaration
from hird_queries.infer.functions import inferred_type
from hird_queries.infer.groups import group_of
from hird_queries.resolve.imports import imported_modules
from hird_queries.sources import decl_text, file_name, module_decls
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_service.workspace.cache.entries import Detail, Details, Outcome
from hird_service.workspace.cache.plain import Plain, digest, flatten
from hird_service.workspace.cache.plain_types import flatten_type


class Findings(NamedTuple):
    """A module's entries before they are keyed, which takes the interfaces of its imports."""

    imports: tuple[str, ...]
    shape: str
    diagnostics: list[Plain]
    details: Details

    def in_context(self, context: str) -> tuple[Outcome, Details]:
        key = _key(self.shape, context)
        return Outcome(interface_of(key, self.details), self.diagnostics, key), self.details

    def flattened(self) -> Plain:
        return self.imports, self.shape, self.diagnostics, [*map(tuple, self.details)]

    @staticmethod
    def restored(plain: Plain) -> Findings:
        imports, shape, diagnostics, details = plain
        return Findings(imports, shape, diagnostics, [*map(Detail._make, details)])


def examine(db: Database, module: str, context: str) -> tuple[Outcome, Details]:
    return findings_of(db, module).in_context(context)


def findings_of(db: Database, module: str) -> Findings:
    decls = module_decls(db, module) or ()
    positions = {decl: position for position, decl in enumerate(decls)}
    details = [_detail(db, decl, positions) for decl in decls]
    diagnostics = [flatten(placed.diagnostic) for placed in module_diagnostics(db, module)]
    return Findings(imported_modules(db, module), _shape(db, module), diagnostics, details)


def interface_of(key: str, details: Details) -> str:
    """Of a body, others see only the type that is inferred from it."""
    return digest([key, [detail.type for detail in details]])


def details_key(db: Database, module: str, context: str) -> str:
    """A digest of all but the bodies. Editing one, or moving lines, leaves it equal."""
    return _key(_shape(db, module), context)


def text_digest(db: Database, decl: DeclId) -> str:
    return sha256((decl_text(db, decl) or "").encode(errors="surrogatepass")).hexdigest()[:32]


def _key(shape: str, context: str) -> str:
    return digest(["details", shape, context])


def _shape(db: Database, module: str) -> str:
    shapes = [_without_bodies(db, decl) for decl in module_decls(db, module) or ()]
    return digest([module, file_name(db, module), shapes])


def _detail(db: Database, decl: DeclId, positions: dict[DeclId, int]) -> Detail:
    found = check_declaration(db, decl)
    targets = {place.decl for each in found for place in each.related} - {decl}
    may_shift = any(target is not None and target.kind in ("fn", "actor") for target in targets)
    text, diagnostics = text_digest(db, decl), None if may_shift else flatten(found)
    node = parse(db, decl)
    if not isinstance(node, tree.FnDecl) or node.signature.result is not None:
        return Detail(text, diagnostics, None, [])
    group = [positions[member] for member in group_of(db, decl)]
    return Detail(text, diagnostics, flatten_type(inferred_type(db, decl)), group)


def _without_bodies(db: Database, decl: DeclId) -> list[str]:
    """The stretches of a declaration's text that other declarations can depend on."""
    text, node = decl_text(db, decl) or "", parse(db, decl)
    if isinstance(node, tree.FnDecl):
        return [decl.kind, text[: node.signature.end], ""]
    stretches: list[str] = [decl.kind]
    start = 0
    for member in node.members if isinstance(node, tree.ActorDecl) else ():
        if not isinstance(member, tree.TypeMember):
            stretches.append(text[start : member.body.start])
            start = member.body.end
    return [*stretches, text[start:]]
