"""Checking a value against the part of JSON Schema that result schemas use."""

from __future__ import annotations

import math
import re
import reprlib
import sys
from collections.abc import Generator, Mapping
from typing import Any, NamedTuple, Optional, Union

Schema = Union[Mapping[str, Any], bool]

_SURROGATE = re.compile("[\ud800-\udfff]")


class _Violation(NamedTuple):
    expected: str
    found: str
    path: list[str | int]
    """From the offending part outwards."""


# A check yields the parts that it needs checked, so that a deep value needs no deep stack.
_Check = Generator[tuple[Any, Schema], Optional[_Violation], Optional[_Violation]]


def mismatch(value: object, schema: Schema) -> str | None:
    """Describe the first place where `value` violates a `result_schema`, or return None.

    What JSON cannot hold (NaN, a lone surrogate, a set, a cycle) violates every schema.
    """
    checks = {(id(value), id(schema)): _check(value, schema, schema)}
    open_checks = list(checks.values())
    violation: _Violation | None = None
    while open_checks:
        try:
            part, rule = open_checks[-1].send(violation)
        except StopIteration as done:
            violation = done.value
            open_checks.pop()
            checks.popitem()
            continue
        if (id(part), id(rule)) in checks:
            violation = _Violation("JSON", "a value that contains itself", [])
        else:
            violation = None
            open_checks.append(_check(part, rule, schema))
            checks[id(part), id(rule)] = open_checks[-1]
    if violation is None:
        return None
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in violation.path[::-1])
    return f"expected {violation.expected} at ${''.join(steps)}, found {violation.found}"


def is_text(value: object) -> bool:
    """Whether `value` is a string that UTF-8 can hold."""
    return isinstance(value, str) and (value.isascii() or not _SURROGATE.search(value))


def brief(value: object) -> str:
    """A short `repr` that cannot fail."""
    try:
        return reprlib.repr(value)
    except ValueError:  # an integer with more digits than Python will print
        return f"a huge {type(value).__name__}"


def _check(value: Any, schema: Schema, root: Schema) -> _Check:
    rules = {} if isinstance(schema, bool) else schema
    if schema is False or rules.get("not") == {}:
        return _Violation("nothing", brief(value), [])
    if expected := _unmet(value, rules):
        return _Violation(expected, brief(value), [])
    if "$ref" in rules and (violation := (yield value, _resolve(rules["$ref"], root))):
        return violation
    if "anyOf" in rules:
        return (yield from _check_choices(value, rules["anyOf"]))
    if "$ref" in rules:
        return None
    if isinstance(value, Mapping):
        return (yield from _check_object(value, rules))
    if isinstance(value, (list, tuple)):
        prefix, rest = rules.get("prefixItems", ()), rules.get("items", True)
        for index, item in enumerate(value):
            if violation := (yield item, prefix[index] if index < len(prefix) else rest):
                violation.path.append(index)
                return violation
    return None


def _unmet(value: Any, rules: Mapping[str, Any]) -> str | None:
    """What the rules expect of the value itself, if it is something else."""
    kinds = _kinds(value)
    wanted = rules.get("type", [])
    wanted = [wanted] if isinstance(wanted, str) else wanted
    allowed = [rules["const"]] if "const" in rules else rules.get("enum")
    if allowed is not None and not any(value == one and kinds == _kinds(one) for one in allowed):
        return " or ".join(map(repr, allowed)) or "nothing"
    if not kinds or (wanted and not any(kind in wanted for kind in kinds)):
        return " or ".join(wanted) or "JSON"
    if "array" in kinds:
        if len(value) < rules.get("minItems", 0):
            return f"at least {rules['minItems']} item(s)"
        if len(value) > rules.get("maxItems", len(value)):
            return f"at most {rules['maxItems']} item(s)"
    return None


def _kinds(value: object) -> tuple[str, ...]:
    if value is None:
        return ("null",)
    if isinstance(value, bool):
        return ("boolean",)
    if isinstance(value, int):
        return ("integer", "number") if abs(value) <= sys.float_info.max else ("integer",)
    if isinstance(value, float) and math.isfinite(value):
        return ("integer", "number") if value.is_integer() else ("number",)
    if isinstance(value, (list, tuple)):
        return ("array",)
    if isinstance(value, Mapping) and all(map(is_text, value)):
        return ("object",)
    return ("string",) if is_text(value) else ()


def _check_object(value: Mapping[str, Any], rules: Mapping[str, Any]) -> _Check:
    for key in rules.get("required", ()):
        if key not in value:
            return _Violation("a value", "no such property", [key])
    properties = rules.get("properties", {})
    known = [key for key in properties if key in value]
    for key in (*known, *(key for key in value if key not in properties)):
        rule = properties.get(key, rules.get("additionalProperties", True))
        if violation := (yield value[key], rule):
            violation.path.append(key)
            return violation
    return None


def _check_choices(value: Any, choices: list[Schema]) -> _Check:
    """If no choice fits, blame those that the value came nearest to."""
    violations = []
    for choice in choices:
        if (violation := (yield value, choice)) is None:
            return None
        violations.append(violation)
    if not violations:
        return _Violation("nothing", brief(value), [])
    nearest = max(violations, key=lambda one: (len(one.path), one.path != ["ctor"]))
    if nearest.path not in ([], ["ctor"]):
        return nearest
    expected = dict.fromkeys(one.expected for one in violations if one.path == nearest.path)
    return nearest._replace(expected=" or ".join(expected))


def _resolve(reference: str, root: Any) -> Any:
    start, *steps = reference.split("/")
    try:
        if start != "#":
            raise KeyError(start)
        for step in steps:
            root = root[step.replace("~1", "/").replace("~0", "~")]
    except KeyError:
        raise ValueError(f"the schema does not define {reference}") from None
    return root
