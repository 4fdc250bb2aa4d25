"""Hirð names for a server's tools and properties."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Final, NamedTuple

from hird_queries.names import snake
from hird_queries.resolve.symbols import BUILTIN_TYPES
from hird_queries.syntax.lexer import RESERVED
from hird_queries.types.predeclared import PREDECLARED_ADTS, PREDECLARED_VALUES

_LONGEST: Final = 80
_WORD: Final = re.compile(r"[A-Za-z0-9]+")
_LOWER_NAME: Final = re.compile(rf"(?=.{{1,{_LONGEST}}}\Z)(?:_*[a-z]|_+[0-9])[a-z0-9_]*")
_IGNORED: Final = str.maketrans("", "", "_-")
_TAKEN_TYPES: Final = frozenset({*BUILTIN_TYPES, *PREDECLARED_ADTS, "Json"})
_OWN_VALUES: Final = ("body", "clock", "install_all", "main")
# A tool called `debug` keeps its name: to hide that function does no harm.
_TAKEN_VALUES: Final = RESERVED.union(PREDECLARED_VALUES, _OWN_VALUES) - {"debug"}


class ToolNames(NamedTuple):
    tool: str
    extern: str


def labels_of(properties: Collection[str]) -> dict[str, str]:
    """A distinct label for each property, whatever their order. One that is a label stays so."""
    labels = {name: name for name in properties if _LOWER_NAME.fullmatch(name)}
    taken = set(labels)
    tried: Counter[str] = Counter()
    for name in sorted(set(properties) - taken):
        label = stem = re.sub(r"^(?=[0-9])", "_", "_".join(_words(name))) or "field"
        while label in taken:
            tried[stem] += 1
            label = f"{stem}_{tried[stem] + 1}"
        taken.add(label)
        labels[name] = label
    return labels


@lru_cache(maxsize=1024)
def match_labels(labels: tuple[str, ...], properties: frozenset[str]) -> Mapping[str, str]:
    """The property that each label stands for, if any. No two labels get the same one."""
    matched = {label: label for label in labels if label in properties}
    if len(matched) == len(labels):
        return matched
    free = {name: label for name, label in labels_of(properties).items() if name not in matched}
    unmatched = set(labels) - matched.keys()
    for name, label in list(free.items()):
        if label in unmatched:
            matched[label] = name
            del free[name]
    alike = {_folded(name): name for name in sorted(free, reverse=True)}
    for label in labels:
        if label not in matched and _folded(label) in alike:
            matched[label] = alike.pop(_folded(label))
    return matched


def tool_names(tools: Iterable[str]) -> dict[str, ToolNames]:
    """Names that clash neither with each other nor with the language's, whatever their order."""
    named: dict[str, ToolNames] = {}
    taken: set[str] = set()
    tried: Counter[str] = Counter()
    for tool in sorted(tools, key=lambda tool: (not _LOWER_NAME.fullmatch(tool), tool)):
        stem = "".join(map(str.capitalize, _words(tool)))
        if not stem[:1].isalpha():
            stem = f"Tool{stem}"
        if stem in _TAKEN_TYPES or snake(stem) in _TAKEN_VALUES:
            stem += "Tool"
        name = stem
        while not taken.isdisjoint(values := (snake(name), f"mcp_{snake(name)}")):
            tried[stem] += 1
            name = f"{stem}{tried[stem] + 1}"
        taken.update(values)
        named[tool] = ToolNames(name, values[1])
    return named


def _words(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return _WORD.findall(snake(plain)[:_LONGEST])


def _folded(name: str) -> str:
    return name.translate(_IGNORED).lower()
