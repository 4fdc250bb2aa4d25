"""Arranging Erlang text in lines. A piece of text starts at column 0 until it is indented."""

from collections.abc import Iterable, Sequence
from typing import Final

WIDTH: Final = 80
_INDENT: Final = "    "


def indent(text: str) -> str:
    return _INDENT + text.replace("\n", "\n" + _INDENT)


def fits(text: str) -> bool:
    return len(text) <= WIDTH and "\n" not in text


def bracket(opening: str, items: Sequence[str], closing: str) -> str:
    """Comma-separated items: on one line if they fit, else on one each."""
    flat = f"{opening}{', '.join(items)}{closing}"
    if fits(flat) or not items:
        return flat
    if "\n" in items[-1] and opening.endswith("("):
        first_line = flat.partition("\n")[0]
        if fits(first_line) and not any("\n" in item for item in items[:-1]):
            return flat
    return f"{opening}\n{indent(_commas(items))}\n{closing}"


def call(function: str, *args: str) -> str:
    return bracket(f"{function}(", args, ")")


def tuple_of(*items: str) -> str:
    return bracket("{", items, "}")


def list_of(items: Iterable[str], tail: str | None = None) -> str:
    elements = list(items)
    if tail is not None:
        if not elements:
            return tail
        elements[-1] += f" | {tail}"
    return bracket("[", elements, "]")


def map_of(entries: Iterable[tuple[str, str]], base: str = "", arrow: str = "=>") -> str:
    return bracket(f"{base}#{{", [f"{key} {arrow} {value}" for key, value in entries], "}")


def sequence(steps: Sequence[str]) -> str:
    return ",\n".join(steps)


def infix(left: str, operator: str, right: str) -> str:
    last_line = len(left) - left.rfind("\n")
    if last_line + len(right) < WIDTH:
        return f"{left} {operator} {right}"
    return f"{left} {operator}\n{indent(right)}"


def match(pattern: str, value: str) -> str:
    if value.startswith("case ") or ("\n" not in value and not fits(pattern + value)):
        return f"{pattern} =\n{indent(value)}"
    return f"{pattern} = {value}"


def clause(head: str, body: str) -> str:
    return f"{head} ->\n{indent(body)}"


def case(scrutinee: str, arms: Sequence[tuple[str, str]]) -> str:
    clauses = [f"{pattern} -> {body}" for pattern, body in arms]
    if not all(map(fits, clauses)):
        clauses = [clause(pattern, body) for pattern, body in arms]
    body = indent(";\n".join(clauses))
    return f"case {scrutinee} of\n{body}\nend"


def fun(params: Sequence[str], body: str) -> str:
    head = call("fun", *params)
    flat = f"{head} -> {body} end"
    return flat if fits(flat) else f"{clause(head, body)}\nend"


def function(name: str, params: Sequence[str], body: str) -> str:
    return clause(call(name, *params), body) + "."


def _commas(items: Sequence[str]) -> str:
    """One item a line, except that a long run of short ones fills its lines."""
    if len(items) < 12 or any(len(item) > 12 for item in items):
        return sequence(items)
    lines = [items[0]]
    for item in items[1:]:
        if fits(longer := f"{lines[-1]}, {item}"):
            lines[-1] = longer
        else:
            lines.append(item)
    return sequence(lines)
