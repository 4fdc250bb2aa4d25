"""An edit emits only what it reached, and the text is what a fresh database gives."""

import pytest

from hird_codegen.erlang.declarations import emit_declaration
from hird_codegen.erlang.program import emit_module
from hird_queries.ir.lower import lower
from tests.codegen.erlang_support import texts_of
from tests.support.project import Project

BASE = """\
tool Ask : Int → Int
pub fn answer(n: Int) → Int = n + 7
pub fn half(n: Int) → Int =
  n / answer(n)
"""
USER = """\
use Base
tool Tell : Int → Int
fn run() → Int = handle { Tool<Tell> → Base.answer } in tell(Base.half(1))
"""


@pytest.fixture
def edit():
    """Edit the base module, and return the trace and the text, once checked against scratch."""

    def apply(old, new):
        project = Project({"base.hird": BASE, "user.hird": USER})
        texts_of(project)
        with project.trace() as ran:
            project.replace("base.hird", old, new)
            texts = texts_of(project)
        assert texts == texts_of(Project(project.files))
        return ran, texts

    return apply


def names(decls):
    return sorted(decl.name for decl in decls)


def test_a_body_edit_emits_one_declaration(edit):
    ran, texts = edit("n + 7", "n +\n 700")
    assert names(ran.keys_of(emit_declaration)) == ["answer"]
    assert ran.keys_of(emit_module) == ["Base"]
    assert "N + 700" in texts["hird@base"]


def test_moving_lines_lowers_and_emits_no_declaration(edit):
    ran, texts = edit("tool Ask", "\n\ntool Ask")
    assert ran.keys_of(lower) == ran.keys_of(emit_declaration) == []
    assert "%% base.hird:5\nhalf(N)" in texts["hird@base"]
    assert "?AT(6)" in texts["hird@base"]


def test_a_mock_that_starts_calling_a_tool_becomes_a_wrapper_where_it_is_used(edit):
    ran, texts = edit("n + 7", "handle { Tool<Ask> → λx → x } in ask(n)")
    assert names(ran.keys_of(emit_declaration)) == ["answer", "run"]
    assert "wrapper" in texts["hird@user"]
