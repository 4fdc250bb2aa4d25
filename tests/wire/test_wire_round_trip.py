"""Random values of random wire types, through the Erlang encoder and decoder."""

import json
import random
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

PARAMETER = ("param", 1)
TREE = ("adt", "wire_driver", b"Tree", [PARAMETER])
TYPES = {
    b"Bool": [("true", b"True", []), ("false", b"False", [])],
    b"Option": [("none", b"None", []), ("some", b"Some", [PARAMETER])],
    b"Tree": [("leaf", b"Leaf", []), ("leaf_pair", b"LeafPair", [PARAMETER, TREE])],
}
LABELS = st.sampled_from(["a", "a1", "aB", "a_b", "ab", "args", "ctor", "ok"])


def compounds(parts):
    return st.one_of(
        parts.map(lambda part: ("list", part)),
        st.lists(parts, min_size=2, max_size=3).map(lambda shapes: ("tuple", shapes)),
        st.dictionaries(LABELS, parts, max_size=3).map(
            lambda fields: ("record", [(k, k.encode(), fields[k]) for k in sorted(fields)])
        ),
        parts.map(lambda part: ("adt", "hird_shape", b"Option", [part])),
        parts.map(lambda part: ("adt", "wire_driver", b"Tree", [part])),
    )


SCALARS = ["float", "string", "int", "unit", ("adt", "hird_shape", b"Bool", [])]
SHAPES = st.recursive(st.sampled_from(SCALARS), compounds, max_leaves=6)


def array(parts):
    terms, texts, loose = zip(*parts, strict=True) if parts else ((), (), ())
    return list(terms), f"[{','.join(texts)}]", "[ " + " ,\t".join(loose) + "\r]"


def members(pairs):
    """Return the canonical spelling of an object, and one with its keys reversed."""
    text = ",".join(f'"{key}":{text}' for key, text, _ in pairs)
    loose = " , ".join(f'"{key}" : {loose}' for key, _, loose in reversed(pairs))
    return f"{{{text}}}", f"{{ {loose} }}"


def value(draw, shape):
    """Draw a term, with its canonical spelling and another one."""
    match shape:
        case "unit":
            return "ok", "null", " null"
        case "int":
            number = draw(st.integers() | st.integers(-(10**40), 10**40))
            return number, str(number), f"{number} "
        case "float":
            number = draw(st.floats(allow_nan=False, allow_infinity=False))
            return number, f"{Decimal(repr(number)).normalize():f}", f"{number:.20E}"
        case "string":
            text = draw(st.text() | st.text('"\\/\b\t\n\f\r\x00\x1f\x7f\u2028ð😀'))
            loose = json.dumps(text).replace("/", "\\/")
            return text.encode(), json.dumps(text, ensure_ascii=False), loose
        case ("list", element):
            return array([value(draw, element) for _ in range(draw(st.integers(0, 3)))])
        case ("tuple", shapes):
            terms, *spellings = array([value(draw, part) for part in shapes])
            return tuple(terms), *spellings
        case ("record", fields):
            parts = {label: value(draw, part) for label, _, part in fields}
            pairs = [(label, *spellings) for label, (_, *spellings) in parts.items()]
            return {label: part[0] for label, part in parts.items()}, *members(pairs)
    _, _, name, arguments = shape
    tag, constructor, fields = draw(st.sampled_from(TYPES[name]))
    terms, *spellings = array([value(draw, shape if f == TREE else arguments[0]) for f in fields])
    quoted = f'"{constructor.decode()}"'
    pairs = [("ctor", quoted, quoted), ("args", *spellings)]
    return (tag, *terms) if terms else tag, *members(pairs)


@settings(max_examples=300)
@given(shape=SHAPES, data=st.data())
def test_values_round_trip_byte_for_byte(ask, shape, data):
    term, text, loose = value(data.draw, shape)
    assert ask("round_trip", TYPES, shape, term, loose.encode()) == [text, text, text, True]


@settings(max_examples=150)
@given(shape=SHAPES, data=st.data(), seed=st.integers())
def test_the_quick_check_accepts_what_the_general_reader_leaves_as_it_is(ask, shape, data, seed):
    text, chance = value(data.draw, shape)[1].encode(), random.Random(seed)
    slips = [b"", *(bytes([byte]) for byte in b'"\\,:[]{}-.01enu/ \x1f\x80')]
    texts = [text]
    for _ in range(12):
        at = chance.randrange(len(text) + 1)
        texts.append(text[:at] + chance.choice(slips) + text[at + chance.randrange(2) :])
    assert ask("misjudged", TYPES, shape, texts) == []


@pytest.mark.parametrize("before", range(4))
def test_each_character_is_judged_at_each_place_in_a_word(ask, before):
    text = "".join(f"{'x' * before}{chr(code)}" for code in range(256))
    spelt = json.dumps(text, ensure_ascii=False)
    assert ask("round_trip", {}, "string", text.encode(), spelt.encode()) == [*[spelt] * 3, True]
    middles = [form % code for form in (b"%c", b"\\%c", b"\\u%04x") for code in range(256)]
    texts = [b'"%bxxxx"' % (b"x" * before + middle) for middle in middles]
    assert ask("misjudged", {}, "string", texts) == []


@pytest.mark.parametrize("length", [1023, 1024, 1025, 2048])
def test_long_lists_keep_their_elements(ask, length):
    numbers = list(range(length))
    text = json.dumps(numbers, separators=(",", ":"))
    assert ask("round_trip", {}, ("list", "int"), numbers, text.encode()) == [*[text] * 3, True]


@pytest.mark.parametrize("size", [1000, 1001, 2000, 2001, 9999])
@pytest.mark.parametrize("alphabet", ["0123456789", "9", "0"])
def test_long_integers_keep_their_value(ask, size, alphabet):
    digits = "".join(random.Random(size).choices(alphabet, k=size - 1))
    assert ask("integer", f"7{digits}".encode())
    assert ask("integer", f"-1{digits}".encode())
