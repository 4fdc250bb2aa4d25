"""Messages and hovers keep the alias that was written, and the editor knows effect aliases."""

import pytest

from hird_queries.ide.completion import completions
from hird_queries.ide.hover import hover
from hird_queries.ide.rename import rename
from hird_queries.ide.semantic_tokens import semantic_tokens
from hird_queries.repairs.model import Refusal

HEAD = """\
pub tool Chat : String → String
pub type Busy = Busy
pub type Gone = Gone
pub effect Audit
pub effect alias Fails<e> = {Exn<e>}
pub effect alias Support = {Tool<Chat>, Fails<Busy>}
pub effect alias Timed<r> = {Clock, r}
pub type alias Id = Int
pub type alias Order = { id: Id, items: List<String> }
pub type alias Pair<a> = (a, a)
pub type alias Ghost<a> = Float
pub type alias Thunk<a, r> = () → a ! {r}
pub type Job<r> = Job(Thunk<Int, r>)
"""


def at_mark(project, text):
    project.write("app.hird", HEAD + text.replace("‸", ""))
    return project.db, "App", len(HEAD) + text.index("‸")


@pytest.mark.parametrize(
    "written",
    [
        "Order",
        "List<Pair<Id>>",
        "Pair<Pair<a>>",
        "Thunk<Order, r>",
        "Thunk<a, {Support}>",
        "Job<{Support, Clock}>",
        "Job<{}>",
        "Id → Id ! {Fails<Busy>, Fails<Gone>}",
        "Id → Id ! {Timed<r>}",
        "Id → Id ! {Timed<{Support}>}",
    ],
)
def test_a_hover_gives_a_type_back_as_it_was_written(project, written):
    assert hover(*at_mark(project, f"fn f(x: {written}) = ‸x")).signature == f"x : {written}"


@pytest.mark.parametrize(
    ("text", "signature", "effects"),
    [
        ("fn f(o: Order) = o.‸id", "id : Id", None),
        ("fn f(x: Ghost<Int>) = ‸x", "x : Float", None),
        ("fn two(x: a) → Pair<a> = (x, x)\nfn f() = let ‸p = two(1) in p", "p : Pair<Int>", None),
        ("fn ‸f(o: Order) = o", "fn f : Order → Order", None),
        ("fn ‸f() → () ! {Support} = ()", "fn f : () → () ! {Support}", "{Exn<Busy>, Tool<Chat>}"),
        (
            "fn f() → () ! {‸Support} = ()",
            "effect alias Support = {Fails<Busy>, Tool<Chat>}",
            "{Exn<Busy>, Tool<Chat>}",
        ),
        ("fn f(t: ‸Thunk<a, r>) = t", "type alias Thunk = ∀a r. () → a ! {r}", None),
    ],
)
def test_an_alias_follows_its_type_through_inference(project, text, signature, effects):
    found = hover(*at_mark(project, text))
    assert (found.signature, found.effects) == (signature, effects)


def test_a_message_has_the_alias_and_its_facts_the_expansion(project):
    project.write("app.hird", HEAD + "pub fn f(id: Id) → Order = id")
    [found] = [it.diagnostic for it in project.check()]
    assert found.message == "expected `Order`, found `Id`"
    assert found.help == "`Order` is `{ id: Int, items: List<String> }`; `Id` is `Int`"
    assert found.actual == (("type", "Int"),)


def test_a_wrong_row_keeps_its_alias_only_while_all_of_it_is_performed(project):
    body = 'let _ = clock() in if chat("") == "" then raise(Busy) else ()'
    project.write("app.hird", f"{HEAD}pub fn f() → () ! {{Support}} = {body}")
    [found] = project.check()
    assert found.diagnostic.message.endswith(
        "`{Support}`, and its body performs `{Support, Clock}`"
    )
    project.replace("app.hird", "raise(Busy)", "()")
    [found] = project.check()
    assert found.diagnostic.message.endswith("its body performs `{Clock, Tool<Chat>}`")


@pytest.mark.parametrize(
    "source",
    [
        "pub fn give() → Id = 1",
        "pub fn give(x: ()) = let n: Id = 1 in n",
        "pub type Box = Box(Id)\npub fn give() = match Box(1) { Box(n) → n }",
        "type alias Two = (Id, Id)\npub fn give() = let (n, _): Two = (1, 2) in n",
    ],
)
def test_a_change_of_alias_alone_reaches_the_messages_that_show_it(project, source):
    call = "give(())" if "x: ()" in source else "give()"
    for name in ("Id", "Int", "Id"):
        project.write(
            "app.hird", f"{HEAD}{source.replace('Id', name)}\npub fn f() → Float = {call}"
        )
        [found] = project.check()
        assert found.diagnostic.message == f"expected `Float`, found `{name}`"


def test_an_effect_alias_is_renamed_by_itself_and_takes_no_name_in_use(project):
    project.write("other.hird", "effect alias Support = {}\nfn g() → () ! {Support} = ()")
    project.write("user.hird", "use App.{Support}\nuse App\nfn h(j: App.Job<App.Support>) = j")
    place = at_mark(project, "fn f() → () ! {‸Support} = ()")
    assert [it.module for it in rename(*place, "Help")] == ["App", "App", "User", "User"]
    assert all(isinstance(rename(*place, it), Refusal) for it in ("Audit", "Fails", "Tool", "low"))
    assert isinstance(rename(*at_mark(project, "fn f() → () ! {‸Audit} = ()"), "Fails"), Refusal)


def test_a_row_parameter_is_renamed_wherever_it_is_passed(project):
    place = at_mark(project, "type Two<a, ‸r> = Two(Job<r>, a → a ! {r}, Thunk<a, {Clock, r}>)")
    assert len(rename(*place, "e")) == 4


@pytest.mark.parametrize(
    ("text", "offered", "withheld"),
    [
        ("fn f() → () ! {S‸", "Support", "String"),
        ("effect alias More = {Clock, S‸", "Support", "String"),
        ("fn f(j: Job<S‸>) = j", "Support", "String"),
        ("fn f(j: Job<{S‸}>) = j", "Support", "String"),
        ("fn f(j: Thunk<S‸, r>) = j", "String", "Support"),
        ("fn f() = handle { S‸", "Stand", "Support"),
        ("pub effect a‸", "alias", "Audit"),
    ],
)
def test_completion_offers_what_fits(project, text, offered, withheld):
    labels = {it.label for it in completions(*at_mark(project, text)).items}
    assert (offered in labels, withheld in labels) == (True, False)


def test_alias_is_a_keyword_only_before_a_name(project):
    text = "effect alias\neffect alias Some = {Clock}"
    project.write("app.hird", text)
    roles = [it.role for it in semantic_tokens(project.db, "App", 0, len(text))]
    assert roles == ["keyword", "event", "keyword", "keyword", "event", "operator", "event"]
