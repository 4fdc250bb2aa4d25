"""`hird.toml`. Each table at its top has one reader here, and one field of `Manifest`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Final, NamedTuple

from hird_queries.packages import Rule
from hird_queries.sources import module_name_of
from hird_queries.wording import listed
from hird_service.workspace.projects.toml_file import Key, TomlFile

REFERENCE_KINDS: Final = ("tag", "branch", "rev")
PACKAGE_NAME: Final = re.compile(r"[a-z][a-z0-9_-]{0,63}")

_TABLES: Final = ("package", "dependencies", "rule")
_RULE_KEYS: Final = ("name", "tool", "through", "after")
_DESCRIPTIVE_KEYS: Final = ("version", "description", "license")
_FORMS: Final = 'write `{ path = "../name" }`, or `{ git = "URL", tag = "v1" }`'
# What git allows in no name, and would read as an operator.
_NOT_IN_A_REFERENCE: Final = r"[\0- \x7f~^:?*\[\\]|\.\.|@\{"


class GitSource(NamedTuple):
    url: str
    kind: str = ""
    """One of `REFERENCE_KINDS`, or empty for the repository's default branch."""
    reference: str = ""

    def __str__(self) -> str:
        return f"{self.kind} `{self.reference}` of {self.url}" if self.kind else self.url


class Dependency(NamedTuple):
    name: str
    source: str | GitSource | None
    """A path as written. None if the entry is faulty."""

    @property
    def key(self) -> Key:
        return "dependencies", self.name


class Manifest(NamedTuple):
    file: TomlFile
    name: str | None = None
    dependencies: tuple[Dependency, ...] = ()
    rules: tuple[Rule, ...] = ()


def read_manifest(path: Path, unsaved: str | None = None) -> Manifest:
    """As much of it as is sound. `file.faults` has the rest."""
    file = TomlFile(path, "C0160", unsaved)
    if not file.is_toml:
        return Manifest(file)
    file.allow_only((), _TABLES)
    return Manifest(file, _package(file), _dependencies(file), _rules(file))


def _package(file: TomlFile) -> str | None:
    help = 'write `[package]`, and under it `name = "my_agent"`'
    if file.require(("package",), dict, help) is None:
        return None
    file.allow_only(("package",), ("name", *_DESCRIPTIVE_KEYS))
    for key in _DESCRIPTIVE_KEYS:
        file.get(("package", key), str)
    name = file.require(("package", "name"), str, help)
    return name if name is not None and _is_name(file, ("package", "name"), name) else None


def _is_name(file: TomlFile, key: Key, name: str) -> bool:
    if not PACKAGE_NAME.fullmatch(name):
        help = "use up to 64 lower-case letters, digits, `_` and `-`, starting with a letter"
        file.report(key, f"`{name}` cannot be a package's name", help)
    elif module_name_of(name) == "Std":
        file.report(key, f"`{name}` is the name of the standard modules", "choose another", "C0163")
    else:
        return True
    return False


def _dependencies(file: TomlFile) -> tuple[Dependency, ...]:
    names = file.get(("dependencies",), dict) or ()
    return tuple([Dependency(name, _source(file, ("dependencies", name), name)) for name in names])


def _source(file: TomlFile, key: Key, name: str) -> str | GitSource | None:
    if not _is_name(file, key, name) or (entry := file.get(key, dict, _FORMS)) is None:
        return None
    if not file.allow_only(key, ("path", "git", *REFERENCE_KINDS)):
        return None
    if "git" in entry and "path" not in entry:
        return read_git_source(file, key)
    if list(entry) == ["path"]:
        return _text(file, (*key, "path"))
    found = f"has {listed(entry)}" if entry else "is empty"
    file.report(key, f"`{name}` needs either `path` alone or `git`, but {found}", _FORMS)
    return None


def read_git_source(file: TomlFile, table: Key) -> GitSource | None:
    """The keys that a manifest's entry and a lock's have in common."""
    url = _text(file, (*table, "git"))
    kinds = [kind for kind in REFERENCE_KINDS if file.has((*table, kind))]
    if url is None:
        return None
    if url.startswith("-"):
        file.report((*table, "git"), f"`{url}` is not the address of a repository")
        return None
    if not kinds:
        return GitSource(url)
    kind = kinds[-1]
    if (reference := _text(file, (*table, kind))) is None:
        return None
    if len(kinds) > 1:
        file.report((*table, kind), f"{listed(kinds)} cannot be used together", "keep one")
    elif kind == "rev" and not re.fullmatch("[0-9a-fA-F]{4,64}", reference):
        help = "for a name, use `tag` or `branch`"
        file.report((*table, kind), f"`{reference}` is not a commit's hash", help)
    elif re.search(_NOT_IN_A_REFERENCE, reference):
        file.report((*table, kind), f"`{reference}` cannot be the name of a {kind}")
    else:
        return GitSource(url, kind, reference)
    return None


def _rules(file: TomlFile) -> tuple[Rule, ...]:
    help = 'write `[[rule]]`, and under it `name = "no mail"` and `tool = "Mail.Send"`'
    rules: dict[str, Rule] = {}
    for index in range(len(file.get(("rule",), list, help) or ())):
        table = "rule", index
        if file.get(table, dict, help) is None or not file.allow_only(table, _RULE_KEYS):
            continue
        keys = [key for key in _RULE_KEYS if key in ("name", "tool") or file.has((*table, key))]
        texts = {key: _text(file, (*table, key)) or "" for key in keys}
        if texts["name"] in rules:
            message = f"two rules are named `{texts['name']}`"
            file.report((*table, "name"), message, "rename one", "C0200")
        elif all(texts.values()):
            name, tool, through, after = [texts.get(key, "") for key in _RULE_KEYS]
            spans = tuple([(key, *file.span((*table, key))) for key in keys])
            rules[name] = Rule(name, tool, through, after, spans)
    return tuple(rules.values())


def _text(file: TomlFile, key: Key) -> str | None:
    text = file.require(key, str)
    if text is not None and (not text or re.search(r"[\0-\x1f\x7f]", text)):
        file.report(key, f"`{key[-1]}` is empty, or holds a control character")
        return None
    return text
