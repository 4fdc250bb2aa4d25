"""What must hold of the source for its compiled form to behave the same."""

import pkgutil
from importlib import import_module

import pytest

from hird_queries.syntax import tree
from native_build.plain_classes import without_attrs
from tests.support import REPO


def test_every_subclass_of_a_compiled_class_can_be_made():
    """mypyc refuses, only when one is made, unless the base has `allow_interpreted_subclasses`."""
    subclasses = []
    for package in map(import_module, ("hird_queries", "hird_codegen", "hird_service")):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if not found.name.endswith("__main__"):
                subclasses += classes_with_a_base_in_the_checker(import_module(found.name))
    assert "Speller" in [kind.__name__ for kind in subclasses]
    for kind in subclasses:
        assert isinstance(kind.__new__(kind), kind)


def classes_with_a_base_in_the_checker(module):
    return [
        kind
        for kind in vars(module).values()
        if isinstance(kind, type)
        and module.__file__.endswith(".py")
        and kind.__module__ == module.__name__ != kind.__base__.__module__
        and kind.__base__.__module__.startswith(("hird_db", "hird_queries"))
    ]


def test_written_out_constructors_take_the_same_fields():
    source = (REPO / "hird_queries/syntax/tree.py").read_text(encoding="utf-8")
    declared, written = {"__name__": tree.__name__}, {}
    exec(source, declared)
    exec(without_attrs(source), written)
    for name, kind in declared.items():
        if isinstance(kind, type) and issubclass(kind, declared["Node"]):
            fields = kind.__match_args__
            node = written[name](*fields)
            assert node.__match_args__ == fields == tuple(getattr(node, f) for f in fields)
            assert node.__init__.__defaults__ == kind.__init__.__defaults__


def test_a_class_that_needs_more_of_attrs_is_refused():
    with pytest.raises(ValueError, match="the class A must be declared with @define"):
        without_attrs("@frozen\nclass A:\n    x: int")
