import json
from pathlib import Path

from hird_queries.reach.chart import chart
from hird_queries.reach.question import answer, find_subject
from tests.support.project import Project

ROOT = Path(__file__).parents[2]
SHOP = """tool Ask : Int → Int
fn consult() → Int ! {Tool<Ask>} = ask(1)
actor Clerk {
  state: Int,
  message: ClerkMsg = Work,
  init: fn(n: Int) = n,
  handle Work, _ ! {Tool<Ask>} = Continue(consult()),
} ! {Tool<Ask>}
supervisor Top { strategy: one_for_one, intensity: 1, period: 5,
  children: [{ id: clerk, actor: Clerk, start_args: 0, restart: transient }] }
fn hire() → () ! {Spawn<ClerkMsg>} = let _ = spawn(Clerk, 0) in ()
"""


def shop(rest):
    project = Project({"shop.hird": SHOP + rest})
    assert project.check() == ()
    return project


def test_why_prints_a_place_for_each_step(hird, tmp_path):
    (tmp_path / "shop.hird").write_text(SHOP, "utf-8")
    assert hird("why", "shop.hird", "Clerk", "Tool< Ask >").stdout == (
        "shop.hird:7  `Clerk.Work` calls `consult`\nshop.hird:2  `consult` calls the tool `Ask`\n"
    )
    found = json.loads(hird("why", "shop.hird", "Shop.Top", "ask", "--json").stdout)
    assert found["effect"] == "Tool<Ask>"
    assert [step["line"] for step in found["chain"]] == [10, 7, 2]
    denied = hird("why", "shop.hird", "hire", "Ask")
    assert (denied.returncode, denied.stdout) == (1, "")
    assert "it performs `Spawn<ClerkMsg>`" in denied.stderr


def test_an_alias_asks_for_the_nearest_of_its_effects():
    project = shop("pub effect alias Busy = {Clock, Tool<Ask>}\neffect alias Timed = {Clock}\n")
    consult = find_subject(project.db, "consult")
    assert answer(project.db, consult, "Busy").effect == "Tool<Ask>"
    assert answer(project.db, consult, "Timed").chain == ()


def test_names_may_be_members_and_must_be_unambiguous():
    project = shop("")
    assert answer(project.db, find_subject(project.db, "Clerk.init"), "Ask").chain == ()
    assert len(answer(project.db, find_subject(project.db, "Shop.Clerk.Work"), "Ask").chain) == 2
    assert "did you mean `consult`?" in find_subject(project.db, "consul")
    project.write("other.hird", "fn hire() → Int = 1")
    assert "`Other.hire` or `Shop.hire`" in find_subject(project.db, "hire")


def test_the_demos_page_shows_the_fleet_as_it_is():
    files = {path.name: path.read_text("utf-8") for path in ROOT.glob("demo/agent_fleet/*.hird")}
    drawn = chart(Project(files).db, "mermaid")
    assert f"```mermaid\n{drawn}```" in (ROOT / "demo/README.md").read_text("utf-8")


def test_a_chart_shows_handled_tools_and_marks_externs():
    db = shop(
        'extern module "desk.erl"\nextern fn real(n: Int) → Int = "desk":"ask"\n'
        "fn main() → () = handle { Tool<Ask> → real } in let _ = consult() in ()"
    ).db
    drawn = chart(db, "mermaid")
    assert 'tool3{{"Ask<br>extern"}}:::extern' in drawn and "main0 -.-> tool3" in drawn
    assert 'supervisor1 ==>|"1: clerk (transient)"| actor2' in drawn
    assert 'label="Ask\\nextern"' in chart(db, "dot")


def test_a_chart_escapes_names():
    db = Project({'q"<b>\\.hird': "tool Ask : Int → Int", "b.hird": "tool Ask : Int → Int"}).db
    assert '"Q#34;#60;b#62;#92;.Ask"' in chart(db, "mermaid")
    assert '"Q\\"<b>\\\\.Ask"' in chart(db, "dot")
