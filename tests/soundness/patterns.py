"""Literals, and patterns with what they match."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tests.soundness.model import FLOAT, INT, STRING, Adt, constructors_of
from tests.soundness.spelling import tuple_text

LITERALS = {
    INT: {"0": 0, "1": 1, "2": 2, "007": 7, "-3": -3, str(2**64): 2**64},
    FLOAT: {"0.0": 0.0, "0.5": 0.5, "2.0": 2.0, "2.00": 2.0, "-1.25": -1.25, "0.1": 0.1},
    STRING: {
        '""': "",
        '"a"': "a",
        r'"\x61"': "a",
        '"ð ~p %"': "ð ~p %",
        r'"\"\\\n\e\x00"': '"\\\n\x1b\0',
        r'"\u{1F600}\u{2028}"': "\U0001f600\u2028",
        r'"""\d+ ' + "'" + '"""': r"\d+ '",
    },
}


class Pattern(NamedTuple):
    text: str
    binds: dict
    """From each variable to its type."""
    match: Callable
    """Gives the variables' values, or None."""


def pattern(module, type_, depth):
    """One of depth 0 matches everything."""
    has_alternatives = depth and module.chance.random() < 0.25
    return (_alternatives if has_alternatives else _single)(module, type_, depth)


def _single(module, type_, depth):
    chance = module.chance
    if depth and type_.head == "record":
        return _record_pattern(module, type_, depth)
    if depth and type_ in LITERALS:
        text, literal = chance.choice(list(LITERALS[type_].items()))
        return Pattern(text, {}, lambda value: {} if value == literal else None)
    if depth and isinstance(type_.head, Adt):
        return constructor_pattern(module, *chance.choice(constructors_of(type_)), depth)
    if depth and type_.head == "tuple":
        return _compound(module, type_.args, depth, tuple_text, lambda value: value or [])
    if depth and type_.head == "List":
        return _list_pattern(module, type_, depth)
    if chance.random() < 0.2:
        return Pattern("_", {}, lambda _: {})
    name = module.local()
    return Pattern(name, {name: type_}, lambda value: {name: value})


def constructor_pattern(module, item, fields, depth):
    return _compound(
        module,
        fields,
        depth,
        lambda texts: module.spell(item) + (f"({', '.join(texts)})" if texts else ""),
        lambda value: value["args"] if value["ctor"] == item.name else None,
    )


def _alternatives(module, type_, depth):
    """Among some tries, those that bind what the first does. That one may well come twice."""
    tries = [_single(module, type_, depth) for _ in range(4)]
    options = [tries[0], *([it for it in tries[1:] if it.binds == tries[0].binds] or tries[:1])]
    words = [re.findall(r"\w+", it.text) for it in options]
    if any(own.count(name) > 1 for own in words for name in tries[0].binds):
        return tries[0]  # An alternative may not bind a name twice.

    def match(value):
        return next((found for it in options if (found := it.match(value)) is not None), None)

    return Pattern(f"({' | '.join(it.text for it in options)})", tries[0].binds, match)


def _record_pattern(module, type_, depth):
    fields = dict(zip(type_.detail, type_.args, strict=True))
    labels = module.chance.sample(type_.detail, module.chance.randint(0, len(fields)))

    def text(texts):
        written = [
            it if it == sub else f"{it}: {sub}" for it, sub in zip(labels, texts, strict=True)
        ]
        return f"{{ {', '.join(written + ['..'] * (len(labels) < len(fields)))} }}"

    types = [fields[label] for label in labels]
    return _compound(module, types, depth, text, lambda value: [value[it] for it in labels])


def _list_pattern(module, type_, depth):
    size = module.chance.randrange(3)
    has_rest = size > 0 and module.chance.random() < 0.6

    def text(texts):
        return f"[{', '.join(texts[:size] + [f'..{it}' for it in texts[size:]])}]"

    def split(value):
        if has_rest:
            return [*value[:size], value[size:]] if len(value) >= size else None
        return value if len(value) == size else None

    return _compound(module, [*type_.args * size, *[type_] * has_rest], depth, text, split)


def _compound(module, types, depth, text, split):
    parts = [pattern(module, it, module.chance.randrange(depth)) for it in types]

    def match(value):
        if (values := split(value)) is None:
            return None
        found = [part.match(it) for part, it in zip(parts, values, strict=True)]
        return None if None in found else _merged(found)

    return Pattern(text([it.text for it in parts]), _merged(it.binds for it in parts), match)


def _merged(dicts):
    return {key: value for each in dicts for key, value in each.items()}
