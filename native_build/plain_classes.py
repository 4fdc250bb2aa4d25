"""Writing out the constructors that attrs would generate for the syntax tree.

attrs makes them at import time, out of mypyc's sight, so every node would be built by the
interpreter and every field read through a look-up by name.
"""

from __future__ import annotations

import ast
from typing import Final

# Any other option would generate more than is written out here.
_DECORATOR: Final = "define(eq=False, weakref_slot=False)"


def without_attrs(source: str) -> str:
    """Return the module with each `@define` replaced by an `__init__` and `__match_args__`."""
    module = ast.parse(source)
    fields_of: dict[str, list[ast.AnnAssign]] = {}
    for node in module.body:
        if not isinstance(node, ast.ClassDef):
            continue
        if list(map(ast.unparse, node.decorator_list)) != [_DECORATOR]:
            raise ValueError(f"the class {node.name} must be declared with @{_DECORATOR}")
        inherited = [field for base in node.bases for field in fields_of[ast.unparse(base)]]
        own = [member for member in node.body if isinstance(member, ast.AnnAssign)]
        fields_of[node.name] = inherited + own
        node.decorator_list = []
        node.body = [member for member in node.body if member not in own]
        node.body += _members(inherited + own, own)
    module.body.insert(2, ast.parse("from typing import ClassVar").body[0])  # after __future__
    return ast.unparse(module)


def _members(fields: list[ast.AnnAssign], own: list[ast.AnnAssign]) -> list[ast.stmt]:
    names = tuple(ast.unparse(field.target) for field in fields)
    lines = [
        *(f"{ast.unparse(field.target)}: {ast.unparse(field.annotation)}" for field in own),
        f"__match_args__: ClassVar[tuple[str, ...]] = {names!r}",
        f"def __init__(self, {', '.join(map(ast.unparse, fields))}) -> None:",
        *(f"    self.{name} = {name}" for name in names),
    ]
    return ast.parse("\n".join(lines)).body
