"""Checking `extern fn` and `extern module` declarations."""

from __future__ import annotations

from hird_db import Database
from hird_queries.diagnostic import Diagnostic, Related
from hird_queries.ids import DeclId
from hird_queries.infer.bodies import checked_signature
from hird_queries.infer.limits import MAX_NAME, name_too_long
from hird_queries.problems import Stop, at
from hird_queries.resolve.extern_modules import ATOM, extern_modules, read_path
from hird_queries.sources import is_standard
from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse
from hird_queries.types.annotations import nothing_to_infer_from
from hird_queries.types.display import show_row
from hird_queries.types.terms import UNKNOWN_TAIL


def check_extern_module(
    db: Database, decl: DeclId, node: tree.ExternModuleDecl
) -> list[Diagnostic]:
    found, path = read_path(decl, node.path), node.path
    if isinstance(found, str):
        return [at(path, "C0065", f"the path {path.text} is malformed: {found}", "malformed")]
    if len(found.name) > MAX_NAME:
        return [name_too_long(path, "this module's name")]
    first = extern_modules(db, decl.module).declared[found.name].decl
    earlier = parse(db, first)
    if first == decl or not isinstance(earlier, tree.ExternModuleDecl):
        return []
    related = (Related("first declared here", earlier.path.start, earlier.path.end, first),)
    message = f"the extern module `{found.name}` is already declared in this file"
    return [at(path, "C0065", message, "a second time", "rename one of the files", related)]


def check_extern(db: Database, decl: DeclId, node: tree.ExternDecl) -> list[Diagnostic]:
    name, written = node.name.text, node.signature
    if written.result is None:
        message = f"the extern `{name}` needs a result type"
        help = "it has no body to infer one from: add `→ Type` after the parameters"
        return [at(node.name, "C0014", message, "no result type", help)]
    problems: list[Diagnostic] = []
    try:
        row = checked_signature(db, decl, written, problems).type.row
    except Stop as stop:
        return [stop.diagnostic]
    if written.row is not None and written.row.inferred:
        problems.append(nothing_to_infer_from(written.row))
    problems += _binding_problems(db, decl, node)
    heads = [effect.head for effect in row.effects]
    allowed = row.tail is UNKNOWN_TAIL or (row.tail is None and heads in ([], ["Exn"]))
    if written.row is not None and not allowed and not is_standard(decl.module):
        message = f"the row of extern `{name}` must be empty or one `Exn<E>`, not `{show_row(row)}`"
        help = "the tool that it serves already accounts for its contact with the world"
        problems.append(at(written.row, "C0067", message, "not allowed for an extern", help))
    return problems


def _binding_problems(db: Database, decl: DeclId, node: tree.ExternDecl) -> list[Diagnostic]:
    name, module, function = node.name.text, node.module, node.function
    if module is None or function is None:
        message = f"the extern `{name}` is not bound to a function"
        return [at(node.name, "C0064", message, "no binding", 'add `= "module":"function"`')]
    if is_standard(decl.module):
        return []  # a primitive, whose module is Erlang's or the support library's
    problems: list[Diagnostic] = []
    modules = extern_modules(db, decl.module)
    target = None if "\\" in module.text else modules.declared.get(module.value)
    if target is None and not modules.broken:
        message = f"the extern module {module.text} is not declared in this file"
        help = 'add a line such as `extern module "name.erl"` (or `.py`, or `.mcp.json`)'
        problems.append(at(module, "C0065", message, "not declared", help))
    erlang = target is not None and target.language == "erlang"
    fault = None
    if "\\" in function.text:
        fault = "it has a backslash"
    elif not function.value:
        fault = "it is empty"
    elif erlang and not (ATOM.fullmatch(function.value) and len(function.value) <= MAX_NAME):
        fault = "an Erlang function's name is a lower-case letter, then letters, digits or `_`"
    if fault is not None:
        message = f"the extern `{name}` cannot be bound to {function.text}: {fault}"
        problems.append(at(function, "C0064", message, "not a function name"))
    return problems
