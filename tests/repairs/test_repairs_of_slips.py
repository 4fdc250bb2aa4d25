"""The repairs of syntax, declarations and expressions, each by the exact text that it leaves."""

import pytest

from hird_queries.repairs.catalogue import REPAIRS
from hird_queries.repairs.site import site_of
from hird_queries.repairs.style import FileStyle, file_style
from tests.support.project import Project

BY_ID = {repair.id: repair for repair in REPAIRS}


def actor(handler, state="Int"):
    members = [f"state: {state}", "message: M = Go", f"init: fn(s: {state}) = s", handler]
    return "actor C {\n" + "".join(f"  {member},\n" for member in members) + "}\n"


def plans(project, repair_id):
    repair = BY_ID[repair_id]
    answered = [placed for placed in project.check() if placed.diagnostic.code in repair.codes]
    found = [repair.repairer()(project.db, site_of(project.db, placed)) for placed in answered]
    return [plan for plan in found if plan is not None]


def apply(project, plan):
    for edit in reversed(plan.edits):
        name = f"{edit.module.lower()}.hird"
        text = project.files[name]
        project.write(name, text[: edit.start] + edit.text + text[edit.end :])


def mended(source, *repair_ids):
    """The text once those repairs, taken one at a time, have no more to offer. It must check."""
    project = Project({"a.hird": source})
    for _ in range(20):
        offered = [plan for repair_id in repair_ids for plan in plans(project, repair_id)]
        if not offered:
            break
        apply(project, offered[0])
    assert project.check() == ()
    return project.files["a.hird"]


def both_texts(marked):
    """`«old|new»` marks what a repair changes."""
    first, *rest = marked.split("«")
    before = after = first
    for part in rest:
        change, kept = part.split("»")
        old, new = change.split("|")
        before, after = before + old + kept, after + new + kept
    return before, after


TAKES_RECORD = "fn g(r: { n: Int }) → Int = r.n\n"
MENDED = {
    "fix-identifier-case": [
        'fn «maxLoad|max_load»() = "maxLoad" // maxLoad\nfn f() = «maxLoad|max_load»()',
        "type «MAX_LOAD|MaxLoad» = A\nfn f(x: «MAX_LOAD|MaxLoad») = x",
        "type «Max_Load|MaxLoad» = A",
        "fn f(«_rawHTTPBody|_raw_http_body»: Int, «a_B|a_b»: Int) = «a_B|a_b»",
    ],
    "insert-missing-comma": [
        "fn f(x: Option<Int>) = match x {\n  None → 0«|,» // none, really\n  Some(n) → n\n}",
        "fn f(x: Int) = match x {\n  0 -> x«|,»\n  -1 -> 2«|,» /* , */\n  _ -> 3\n}",
        "fn f(x: (Int, Int)) = match x {\n  (0, _) → not\n (True)«|,»\n  (\n_,\n_)\n → True }",
        "fn f(x: Int) = {\n  a: x«|,»\n  type: { c: 1«|,»\n d: 2 }«|,»\n  b: 2\n}",
        "fn f(r: { a: Int«|,»\n  b: Int }) = { a: 1«|,»\n  ..r }",
        "actor C {\n  state: Int«|,»\n  message: M = Go«|,»\n  init: fn(s: Int) = s«|,»\n"
        "  handle Go, s = Continue(s)\n}",
    ],
    "insert-missing-equals": [
        "fn f() → Int«| =» 1",
        "fn f() → List<Int>«| =» // none\n  let x = [] in x",
        "fn f()«| = »(1, 2)",
        "pub fn f() → { n: Int } ! {}«| =» { n: 1 }",
        actor("handle Go, s«| =» Continue(s)").replace("Int) = s", "Int)«| =» s"),
        actor("handle Go, s ! {}«| =»\n    Stop"),
    ],
    "parenthesize-record-argument": [
        TAKES_RECORD + "fn f() = g« |(»{ n: g« |(»{ n: 1 }«|)» }«|)» + 1",
        TAKES_RECORD + "fn f() = g«|(» /* } */ { n: 1 }«|)»",
        TAKES_RECORD + "fn f() = g«|(» // why\n  { n: 1 }«|)»",
        TAKES_RECORD + "fn f() = match g« |(»{ n: 1 }«|)» { _ → 0 }",
        TAKES_RECORD + "fn f() = if True then g« |(»{ n: 1 }«|)» else 2",
        TAKES_RECORD + "fn f(n: Int) = g« |(»{ n }«|)»",
    ],
    "remove-handler-return-type": [
        actor("handle Go, s« → Next<Int>|» ! {} = Stop"),
        actor("handle Go, s« -> Next<Int>|» /* kept */ = Stop"),
        actor("handle Go, s // kept\n    «→ Next<Int> |»= Stop"),
        actor("handle Go, s = Stop").replace("Int) = s", "Int)« → { n: Int }|» = s"),
    ],
    "remove-alias-opaque": [
        "pub« opaque|» type alias Id = Int",
        "pub // kept\n«opaque |»type alias Id = Int",
    ],
    "fix-module-name": ["module /* kept */ «Other|A»\n"],
    "remove-redundant-effect": [
        "«effect Tool<t>\n|»fn f() = 1",
        "fn f() = 1\n\n«  pub effect\n Clock  \n|»\n«effect Exn<e>|»",
        "«effect Clock |»// kept\nfn f() = 1« effect Stand|»\n",
        "effect Log «effect Tool<t>|»fn f() = 1",
    ],
    "declare-effect": [
        "module A\n\n«|effect Log\n\n»// Doc.\n// More.\nfn f(g: Int → Int ! {Log}) = 1",
        "«|effect Db<a, b>\n\n»type T = T\nfn f(g: Int → Int ! {Db<Int, T>}) = 1",
    ],
    "use-string-concat": [
        'fn f(s: String) = "a + b" «+|++» s /* + */ «+|++»\n  "c"',
        'fn f(s: String) = s «+|++» s «+|++» (s «+|++» s) ++ "!"',
        'fn g(n: Int) → String = ""\nfn f() = g(1 + 2)«+|++»g(3)',
    ],
    "wrap-in-continue": [
        actor("handle Go, s = «|Continue(»s + 1«|)» /* kept */"),
        actor("handle Go, s = let n = s in if n > 0 then «|Continue(»n«|)» else Stop"),
        actor("handle Go, s = if s > 0 then Stop else if s < 0 then «|Continue(»1«|)» else Stop"),
        actor("handle Go, s = match s { 0 → Stop, 1 → «|Continue(»2«|)», _ → «|Continue(»s«|)» }"),
        actor('handle Go, s = if s > 0 then «|Continue(»s«|)» else crash!("no")'),
        actor("handle Go, s = if True then«| Continue(»(1, 2)«|)» else Stop", "(Int, Int)"),
        actor("handle Go, s = «|Continue(»[]«|)»", "List<Int>"),
        actor("handle Go, s = «|Continue(»{ n: 1, ..s }«|)»", "{ n: Int }"),
    ],
    "remove-unreachable-arm": [
        "fn f(x: Int) = match x {\n  _ → 0,\n«  1 →\n    2,\n|»«  (2) → 3\n|»}",
        "fn f(x: Int) = match x { 1 → 0,« 1 → 1 /* , */ ,|» _ → 2«, 3 → 4|» }",
        "fn f(x: Int) = match x {\n  _ → 0, // kept,\n  «1 → 2 |»// kept\n}",
    ],
    "capitalize-type": [
        "fn f(n: «int|Int», s: List<«str|String»>) → «int|Int» = let m: «int|Int» = n in m",
        "type «user_id|UserId» = UserId(Int)\nfn f(id: «user_id|UserId») = 1",
        "type UserId = UserId(Int)\nfn f(user_id: «user_id|UserId») = user_id",
    ],
    "discard-with-let": [
        "fn f() = «|let _ = »1 + 2«;| in» (); «|let _ = »(3)«;| in »4",
        "fn f() =\n  «|let _ = »1 // ;\n  «;|in» 2",
        "fn f() = let x = 1 in«| let _ = »[x]«;| in»\n  x",
    ],
}

NOT_OFFERED = {
    "capitalize-type": ["type user_id = A\ntype UserId = B", "type option = A"],
    "fix-identifier-case": [
        "fn maxLoad() = 1\nfn max_load() = 2",
        "fn f(maxLoad: Int) = λmax_load → maxLoad",
        "tool ReadAll : Int → Int\nfn readAll() = 1",
        "type Reply_To = A",
        "fn f() = é",
    ],
    "insert-missing-comma": [
        "fn f(x: Int) = match x { 0 → 1 _ → 2 }",
        "fn f(x: Int) = match x {\n  0 →\n  _ → 2 }",
        "fn f(x: Int\n  y: Int) = 1",
        "fn f() ! {Clock\n  Stand} = 1",
        "use B.{a\n  b}",
        "fn f() = { a: 1\n  if True then 1 else 2 }",
        actor("handle Go, s = ()\n  handle { Exn<Int> → s } in Stop"),
    ],
    "insert-missing-equals": [
        "fn f() Int = 1",
        "fn f() → Int { 1 }",
        "fn f() → Int {Clock} = 1",
        "fn f() → Int",
        "fn f() = let x 1 in x",
        "type T A",
        "actor C { message: M Go }",
    ],
    "parenthesize-record-argument": [
        "fn f(x: Int) = match x { a: 1 }",
        "fn f(c: Bool) = if c { n: 1 } else { n: 2 }",
        "fn f() = g { 1 }",
        "fn f() = g { n: 1",
        "fn f() = let x = y\n  { n: x }",
        "fn f() = g(1)\n  { n: 1 }",
        "fn f() → Int { n: 1 }",
    ],
    "remove-handler-return-type": [
        actor("handle Go, s → Continue(s)"),
        actor("handle Go, s → Stop"),
        actor("handle Go, s → = Stop"),
    ],
    "declare-effect": ["fn f() ! {Q.Log} = 1", "fn f() ! {e<Int>} = 1", "fn f() ! {(A, B)} = 1"],
    "use-string-concat": [
        'fn f() = "a" + 1',
        'fn f() = "a" + "b" + 1',
        'fn f() = "a" + "b" - "c"',
        'fn f() = "a" * "b"',
    ],
    "wrap-in-continue": [
        actor('handle Go, s = "text"'),
        actor('handle Go, s = if True then s else "text"'),
        actor("handle Go, s = if s then s else s"),
        actor("handle Go, s = if True then s else s(1)"),
        actor("handle Go, s = s") + "type Flow = Continue(Int)",
        "fn f(s: Int) → Next<Int> = s",
    ],
}


def cases(table):
    return [
        pytest.param(repair_id, text, id=f"{repair_id}-{index}")
        for repair_id, texts in table.items()
        for index, text in enumerate(texts)
    ]


@pytest.mark.parametrize(("repair_id", "marked"), cases(MENDED))
def test_a_repair_changes_exactly_what_is_marked(repair_id, marked):
    layouts = [marked]
    if "\n" in marked:
        layouts += [marked.replace("\n", "\r\n"), marked.replace("\n", "\r")]
    for layout in layouts:
        for mark in ("", "\ufeff"):
            before, after = both_texts(mark + layout)
            assert mended(before, repair_id) == after


@pytest.mark.parametrize(("repair_id", "source"), cases(NOT_OFFERED))
def test_a_repair_whose_condition_fails_is_not_offered(repair_id, source):
    project = Project({"a.hird": source})
    assert any(placed.diagnostic.code in BY_ID[repair_id].codes for placed in project.check())
    assert plans(project, repair_id) == []


def test_several_slips_in_one_declaration_are_mended_in_turn():
    before, after = both_texts(
        TAKES_RECORD + "actor C {\n  state: Int«|,»\n  message: M = Go(Int)«|,»\n"
        "  init: fn(s: Int)« → Int| =»\n g« |(»{ n: s }«|)»«|,»\n"
        "  handle Go(«byHow|by_how»), s« → Next<Int>| =»\n    «|Continue(»s + «byHow|by_how»«|)»\n}"
    )
    assert mended(before, *MENDED) == after


@pytest.mark.parametrize(
    ("source", "safety"),
    [
        ("fn maxLoad(n: Int) = n", "safe"),
        ("pub fn f(maxLoad: Int) = match 1 { _ → let minLoad: Int = 1 in 2 }", "safe"),
        ("pub opaque type T<elemType> = T", "safe"),
        ("type My_Type = A", "safe"),
        ("pub fn maxLoad() = 1", "interface"),
        ("pub fn maxLoad() 1", "interface"),
        ("pub actor C { state: Int, message: C_Msg = Go, init: fn() = 1 }", "interface"),
        ("type T = A | NOT_A", "interface"),
        ("tool Read_All : Int → Int", "interface"),
        ("fn f() = { a: 1, maxLoad: 2 }", "interface"),
        ("fn f(maxLoad: Int) = g().maxLoad", "interface"),
    ],
)
def test_respelling_what_others_can_see_changes_the_interface(source, safety):
    [plan] = plans(Project({"a.hird": source}), "fix-identifier-case")
    assert plan.safety == safety


def test_a_name_is_respelled_in_every_module():
    project = Project({"a.hird": "pub fn oneUp() = 1", "b.hird": "use A.{oneUp}\nfn f() = oneUp()"})
    apply(project, plans(project, "fix-identifier-case")[0])
    assert project.files["b.hird"] == "use A.{one_up}\nfn f() = one_up()"
    assert project.check() == ()


def test_a_local_of_an_untouched_module_does_not_take_a_name():
    project = Project({"a.hird": "fn f(oneUp: Int) = 1", "b.hird": "fn f(one_up: Int) = 1"})
    assert len(plans(project, "fix-identifier-case")) == 1


def test_two_names_are_never_respelled_as_one():
    project = Project({"a.hird": "type Max_Load = A\ntype MAX_LOAD = B"})
    [plan] = plans(project, "fix-identifier-case")
    assert "`Max_Load`" in plan.summary


@pytest.mark.parametrize("name", ["2fa.hird", "my file.hird", "café.hird"])
def test_a_module_is_not_given_an_invalid_name(name):
    project = Project({name: "module Other"})
    assert [placed.diagnostic.code for placed in project.check()] == ["C0019"]
    assert plans(project, "fix-module-name") == []


def test_every_use_of_an_unknown_effect_has_the_same_plan():
    project = Project({"a.hird": "fn f() ! {Log} = g()\nfn g() ! {Log} = f()"})
    first, second = plans(project, "declare-effect")
    assert first == second


def test_no_repairer_raises_when_a_word_is_missing():
    for marked in [texts[0] for texts in MENDED.values()]:
        words = both_texts(marked)[0].split(" ")
        for gone in range(len(words)):
            project = Project({"a.hird": " ".join(words[:gone] + words[gone + 1 :])})
            for plan in [plan for repair_id in MENDED for plan in plans(project, repair_id)]:
                assert all(
                    0 <= e.start <= e.end <= len(project.files["a.hird"]) for e in plan.edits
                )


@pytest.mark.parametrize(
    ("source", "style"),
    [
        ("", FileStyle("\n", ascii=False)),
        ("a\r\nb\nc -> →", FileStyle("\n", ascii=False)),
        ('a\r\nb\r\nc\n\\x -> "→ →" // → →', FileStyle("\r\n", ascii=True)),
        ("a\rb && c", FileStyle("\r", ascii=True)),
    ],
)
def test_a_file_has_the_style_of_its_majority(source, style):
    assert file_style(Project({"a.hird": source}).db, "A") == style


def test_spelling_leaves_strings_alone():
    assert FileStyle("\r\n", ascii=True).spell('λx → "→"\n') == '\\x -> "→"\r\n'
