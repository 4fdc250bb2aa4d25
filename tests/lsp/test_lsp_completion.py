"""Completion and signature help, as an editor asks for them."""

import pytest

LIBRARY = """\
// Adds them.
pub fn add(left: Int, right: Int) → Int = left + right
pub type Pair = Pair(Int, Int) | Empty
pub tool Log : { text: String, level: Int } → ()
pub actor Worker {
  state: Int, message: Job = Work, init: fn(seed: Int) = seed, handle Work, n = Stop,
}
pub supervisor Crew {
  strategy: one_for_one, intensity: 1, period: 1,
  children: [{ id: first, actor: Worker, start_args: 1, restart: permanent }],
}
"""
USES = "use Lib\nuse Lib.{add, Pair, Log, Worker, Crew}\n"
ADD = "add(left: Int, right: Int) → Int"


def ask(lsp, method, text):
    lsp.write("lib.hird", LIBRARY)
    return lsp.ask(method, "main.hird", lsp.open("main.hird", text))


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("fn f(total: Int) = add(to‸", "total"),
        ("fn f() = Lib.‸", "add"),
        ('fn f(st: { count: Int }) = ("😀", st.‸', "count"),
        ("fn f(p: Pair) = match p { Pair(a, b) → a, ‸", "Lib.Empty"),
        ("fn f() → () ! {To‸", "Tool"),
        ("fn f() → () ! {Tool<‸", "Log"),
        ("fn f() = child(Crew, ‸", "first"),
        ("fn f() = if True ‸", "then"),
        ("use Lib.{Em‸", "Empty"),
    ],
)
def test_the_likeliest_item_sorts_first(lsp, text, first):
    items = ask(lsp, "completion", USES + text)["items"]
    assert min(items, key=lambda item: item["sortText"])["label"] == first


@pytest.mark.parametrize(
    ("text", "completed"),
    [
        ("fn f() = ad‸(1, 2)\n", "use Lib.{add}\nfn f() = add(1, 2)\n"),
        ("fn f() = Lib.ad‸(1, 2)\n", "use Lib\nfn f() = Lib.add(1, 2)\n"),
        ("use Lib.{Pair}\nfn f() = ad‸(1, 2)\n", "use Lib.{Pair, add}\nfn f() = add(1, 2)\n"),
    ],
)
def test_an_unimported_name_comes_with_its_use(lsp, text, completed):
    item = ask(lsp, "completion", text)["items"][0]
    assert (item["detail"], item["documentation"]) == ("fn add : Int → Int → Int", "Adds them.")
    assert lsp.edited("main.hird", [item["textEdit"], *item["additionalTextEdits"]]) == completed


@pytest.mark.parametrize(
    ("text", "label", "active"),
    [
        ("fn f() = add(‸", ADD, "left: Int"),
        ("fn f() = add(1, ‸\n\nfn g() = 1", ADD, "right: Int"),
        ("fn f() = Lib.add(add(1, 2), ‸)", ADD, "right: Int"),
        ('fn f() = add((", ", [1, ‸', ADD, "left: Int"),
        ("fn f() = Pair(1, add(‸))", ADD, "left: Int"),
        ("fn f(g: String → Int) = g(‸", "g(String) → Int", "String"),
        ("fn f() = Some(‸", "Some(a) → Option<a>", "a"),
        ("fn f(p: Pair) = match p { Pair(a, ‸", "Pair(Int, Int) → Pair", "Int"),
        (
            "fn f() = log({ level: 1, ‸",
            "log({ level: Int, text: String }) → () ! {Tool<Log>}",
            "{ level: Int, text: String }",
        ),
        (
            "fn f() = spawn(Worker, ‸",
            "spawn(Worker, seed: Int) → Pid<Job> ! {Spawn<Job>}",
            "seed: Int",
        ),
        (
            "fn f(p: Int) = request(p, ‸",
            "request(to: Pid<m>, message: ReplyTo<a> → m, timeout_ms?: Int)"
            " → a ! {Await<a>, Send<m>}",
            "message: ReplyTo<a> → m",
        ),
        ("fn f() = crash!(‸", "crash!(message: String) → a", "message: String"),
    ],
)
def test_signature_help_marks_the_argument_being_typed(lsp, text, label, active):
    found = ask(lsp, "signatureHelp", USES + text)
    [signature] = found["signatures"]
    assert signature["label"] == label
    assert signature["parameters"][found["activeParameter"]]["label"] == active


@pytest.mark.parametrize("text", ["fn f() = add(1, 2)‸", "fn f(‸", "fn f() = nope(‸", "‸"])
def test_there_is_no_signature_outside_a_known_call(lsp, text):
    assert ask(lsp, "signatureHelp", text + "\n" + USES) is None
