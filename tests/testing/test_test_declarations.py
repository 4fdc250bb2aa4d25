"""What a `test` declaration is part of, and what it is not."""

from hird_codegen.erlang.program import erlang_program
from hird_queries.effects.graph import effect_graph, module_graph
from hird_queries.format import format_source
from hird_queries.ir.to_json import module_json
from hird_queries.syntax.cut import cut, recut

PROGRAM = """\
tool Pay : Int → ()

fn price() → Int = 40

fn main() → () = handle { Tool<Pay> → λ_ → () } in pay(1)
"""
TESTS = """
use Std.Test

test "it pays" =
  install { Tool<Pay> → λ_ → () } in
  pay(price());
  Test.equal(Test.calls(pay), [40])
"""


def test_tests_change_no_build_graph_or_ir_and_use_private_names(project):
    def outputs():
        return (
            erlang_program(project.db),
            module_graph(project.db, "A"),
            module_json(project.db, "A"),
        )

    project.write("a.hird", PROGRAM)
    before = outputs()
    assert [it.diagnostic.code for it in project.check(unused=True)] == ["C0152"]
    project.write("a.hird", PROGRAM + TESTS)
    assert project.check(unused=True) == ()
    assert outputs() == before
    assert format_source(PROGRAM + TESTS) == PROGRAM + TESTS


def test_a_module_of_nothing_but_tests_is_not_in_the_graph(project):
    project.write("a.hird", PROGRAM)
    before = effect_graph(project.db)
    project.write("b.hird", 'module B\nuse Std.Test\ntest "t" = Test.that(True)\n')
    assert project.check() == ()
    assert effect_graph(project.db) == before


def test_main_cannot_lead_to_the_test_library(project):
    project.write("a.hird", "use Std.Test\nfn sure() = Test.that(True)\nfn main() → () = sure()\n")
    [problem] = erlang_program(project.db).problems
    assert "leads to `Std.Test` at a.hird:2" in problem


def test_typing_a_test_cuts_as_reading_it_whole_does():
    start, typed = "fn a() = 1\nfn f() = g\n", 'test /* c */ "a \\"" == 1\ntest "b" = test "c"\n'
    pieces = cut("A", start)
    for count in [*range(len(typed) + 1), *range(len(typed), -1, -1)]:
        text = f"{start}{typed[:count]}\nfn z() = 1"
        pieces = recut("A", pieces, text).pieces
        assert pieces == cut("A", text)
    assert cut("A", start + typed).heads[2:] == [("test", "b")]
