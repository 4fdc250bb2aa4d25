"""Awkward names, and how one module spells what another declares."""

from hird_queries.names import snake
from tests.soundness.model import Adt, Tool

_ERLANG_WORDS = "after and andalso band begin case catch cond div end fun maybe not of or rem try"
_ERLANG_FUNCTIONS = "module_info record_info is_record length apply error exit throw init size node"
_ALIKE_AS_VARIABLES = "a_b a__b _a_b a_b_ ab x x1 x_1 x_2 _x _1 __ v1 v handlers state true ok"
LOWER = [*f"{_ERLANG_WORDS} {_ERLANG_FUNCTIONS} {_ALIKE_AS_VARIABLES}".split(), "long" * 48]
LABELS = [*LOWER, "type", "if", "let", "else", "self", "ctor", "args", "Upper"]
_OTP_MODULES = "Lists Maps Erlang Logger GenServer Supervisor Init Code Io Boot Audit Tool Std"
MODULES = [*_OTP_MODULES.split(), "Map", "Sup", "Actor", "End", "AB", "HTTPGet", "S3"]
_ERLANG_ATOMS = "End Fun Receive When Try Of Error Undefined Nil Stop EXIT ModuleInfo IsRecord"
UPPER = [*MODULES, *_ERLANG_ATOMS.split(), "ToPDF", "ToPdf", "HttpGet", "_A", "Long" * 38]


def unused(chance, pool, is_taken):
    name = stem = chance.choice(pool)
    while is_taken(name):
        name = f"{stem}{chance.randrange(10_000)}"
    return name


class Module:
    """One file in the making. It imports each name when that is first spelt."""

    def __init__(self, chance, name):
        self.chance, self.name = chance, name
        self.file = f"{name}.hird"
        self.declarations = []
        self._imports, self._qualifiers, self._listed = [], {}, set()
        self._taken = {"tool", "supervisor", "actor"}  # no tool's function may be a keyword
        self._taken.add("Tool")  # nor an effect alias a built-in effect
        self._locals, self._atoms = set(), set()

    def text(self):
        pieces = [*self._imports, *self.declarations]
        return "\n\n".join(pieces if len(pieces) % 2 else reversed(pieces)) + "\n"

    def helper(self, declaration):
        if declaration not in self.declarations:
            self.declarations.append(declaration)

    def claim(self, kind):
        """Two names may be one atom in Erlang, but the checker refuses two of one kind."""

        def is_taken(name):
            if (kind, name) == ("effect", "Tool"):  # built in
                return True
            return (kind, snake(name)) in self._atoms or not self._are_free(_names(name, kind))

        name = unused(self.chance, LOWER if kind == "function" else UPPER, is_taken)
        self._taken |= _names(name, kind)
        self._atoms.add((kind, snake(name)))
        return name

    def local(self):
        """It may hide another local, but never a top-level name."""
        name = unused(self.chance, LOWER, self._taken.__contains__)
        self._locals.add(name)
        return name

    def spell(self, item, name=None):
        name = name or item.name
        if item.module in (None, self.name) or item in self._listed:
            return name
        if self.chance.random() < 0.4 and self.import_by_name(item):
            return name
        return f"{self._qualifier(item.module)}.{name}"

    def import_by_name(self, item):
        """Make the bare name mean `item`, unless it is in use."""
        if item.module == self.name or item in self._listed:
            return True
        names = _names(item.name, "tool" if isinstance(item, Tool) else None)
        if not self._are_free(names):
            return False
        self._taken |= names
        self._listed.add(item)
        self._imports.append(f"use {item.module}.{{{item.name}}}")
        return True

    def type(self, type_):
        head, args = type_.head, [self.type(it) for it in type_.args]
        match head:
            case "var":
                return type_.detail
            case "tuple":
                return tuple_text(args)
            case "record":
                return record_text(zip(type_.detail, args, strict=True))
            case "fn" if len(args) == 2 and self.chance.random() < 0.3:
                self.helper("type alias Arrow<a, b, r> = a → b ! {r}")
                return f"Arrow<{', '.join(args)}, {{{', '.join(self.effects(type_.detail))}}}>"
            case "fn":
                return f"({' → '.join(args)} {row_text(self.effects(type_.detail))})"
        name = self.spell(head) if isinstance(head, Adt) else head
        return f"{name}<{', '.join(args)}>" if args else name

    def effect(self, effect):
        head, argument = effect
        if argument is None:
            return head
        spell = self.spell if isinstance(argument, Tool) else self.type
        return f"{head}<{spell(argument)}>"

    def effects(self, row):
        return [self.effect(it) for it in in_order(row)]

    def _are_free(self, names):
        return names.isdisjoint(self._taken) and names.isdisjoint(self._locals)

    def _qualifier(self, module):
        if module not in self._qualifiers:
            qualifier, alias = module.split(".")[-1], ""
            if qualifier in self._qualifiers.values() or self.chance.random() < 0.5:
                qualifier = unused(self.chance, UPPER, lambda it: it in self._qualifiers.values())
                alias = f" as {qualifier}"
            self._qualifiers[module] = qualifier
            self._imports.append(f"use {module}{alias}")
        return self._qualifiers[module]


def _names(name, kind):
    return {name, snake(name)} if kind == "tool" else {name}


def in_order(row):
    """A set's own order would differ between runs of one seed."""
    return sorted(row, key=_identity)


def _identity(value):
    if isinstance(value, tuple):
        return f"({','.join(map(_identity, value))})"
    return f"{value.module}.{value.name}" if isinstance(value, Adt | Tool) else str(value)


def row_text(effects):
    return f"! {{{', '.join(effects)}}}"


def tuple_text(parts):
    return f"({', '.join(parts)}{',' * (len(parts) == 1)})"


def record_text(fields):
    return f"{{ {', '.join(f'{label}: {text}' for label, text in fields)} }}"
