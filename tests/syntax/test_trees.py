import pytest

from hird_queries.syntax import tree
from hird_queries.syntax.parse import parse_text

PREFIX = "fn f() = "


def body(source):
    return parse_text(PREFIX + source, "fn").body


def grouped(source):
    """The source with ⟨⟩ around each compound expression."""

    def show(node):
        match node:
            case tree.Operators():
                parts = [show(node.operands[0])]
                for operator, operand in zip(node.operators, node.operands[1:], strict=True):
                    parts += [operator.text, show(operand)]
            case tree.Postfix():
                parts = [show(node.base), *map(show, node.suffixes)]
            case tree.Chain():
                parts = [*map(show, node.steps), show(node.last)]
            case tree.Negate():
                parts = ["-", show(node.operand)]
            case tree.Call():
                return f"({', '.join(map(show, node.args))})"
            case _:
                return (PREFIX + source)[node.start : node.end]
        return f"⟨{' '.join(parts)}⟩"

    return show(body(source))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a || b && c == d ++ e + f * -g", "⟨a ∨ ⟨b ∧ ⟨c == ⟨d ++ ⟨e + ⟨f * ⟨- g⟩⟩⟩⟩⟩⟩⟩"),
        ("a * b - c + d", "⟨⟨a * b⟩ - c + d⟩"),
        ("f x.type y", "⟨f (⟨x type⟩) (y)⟩"),
        ("f(x,).g((a, b))", "⟨f (x) g ((a, b))⟩"),
        ("f -1", "⟨f - 1⟩"),
        ("f clock() clock", "⟨f (clock()) (clock)⟩"),
        ("-f x * 2", "⟨⟨- ⟨f (x)⟩⟩ * 2⟩"),
        ("a; if c then d else e; g", "⟨a; if c then d else e; g⟩"),
        ("1 + let x = 2 in x; y", "⟨1 + ⟨let x = 2 in x; y⟩⟩"),
    ],
)
def test_grouping(source, expected):
    assert grouped(source) == expected


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        (r'"\"\\\b\e\f\n\r\t"', '"\\\b\x1b\f\n\r\t'),
        (r'"\x41\xf0\x{1F600}\u{0}"', "Að😀\0"),
        ('"a\\\r\nb"', "a\nb"),
        (r'"""\d"+ """', r'\d"+ '),
        ('"""\r\n    a\r   b\n c\n  """', "  a\n b\n c"),
        ('"""a\n  b"""', "a\n  b"),
        ('"""\n"""', ""),
    ],
)
def test_string_values(literal, value):
    assert body(literal).value == value


@pytest.mark.parametrize("link", ["let x = 1 in ", "a; ", "if a then b else ", "handle {} in "])
def test_length_is_not_depth(link):
    assert len(body(link * 10_000 + "0").steps) == 10_000


@pytest.mark.parametrize(
    "level",
    [
        *("(@)", "[@]", "f [@]", "{ a: @ }", "f(@)", "- @", "λx → @", "match x { _ → @ }"),
        *("1 + let x = @ in x", "let x = 1 in a; f(@)", "if @ then 1 else 2", "send(p, @)"),
    ],
)
def test_a_hundred_levels_fit_and_257_do_not(level):
    before, after = level.split("@")
    assert isinstance(body(before * 101 + "0" + after * 101), tree.Expr)
    assert parse_text(PREFIX + before * 257 + "0" + after * 257, "fn").error.code == "P0004"


def test_equal_text_gives_the_same_tree():
    assert body("1 + 2") is body("1 + 2")
