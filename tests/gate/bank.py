"""Small programs over one bank, and their facts."""

from hird_queries.gate.changes import fact_changes
from hird_queries.gate.facts import program_facts
from tests.support.project import Project

PRELUDE = """\
use Std.List
use Std.Map
use Std.Result.{Ok, Err}
use Std.Sys.{Print}
use Std.Task
extern module "bank.erl"
tool Pay : Int → Int
tool Confirm : Int → Bool
tool Fetch : Int → Int
extern fn real(n: Int) → Int = "bank" : "pay"
extern fn ask(n: Int) → Bool = "bank" : "ask"
extern fn web(n: Int) → Int = "bank" : "web"
type alias Job = () → Int ! {Tool<Pay>}
fn dry(job: Job) → Int = handle { Tool<Pay> → λ_ → 0 } in job(())
fn live(job: Job) → Int = handle { Tool<Pay> → real } in job(())
fn job() → Int ! {Tool<Pay>} = pay(1)
pub fn approved(n: Int) → Int ! {Tool<Pay>, Tool<Confirm>} = if confirm(n) then pay(n) else 0
"""
REAL = "extern bank.erl:pay"
APPROVED = "wrapper Main.approved {Main.Confirm, Main.Pay}"
MANIFEST = '[package]\nname = "bank"\n'
APPROVAL_RULE = '[[rule]]\nname = "ask first"\ntool = "Main.Pay"\nthrough = "Main.approved"\n'
PAYER = """
actor Payer { state: Int, message: PayerMsg = Peek(ReplyTo<Int>) | Buy | Hear(Int),
  init: fn(n: Int) = n,
  handle Peek(asker), n ! {..} = reply(asker, n); Continue(n),
  handle Buy, n ! {..} = Continue(pay(n)),
  handle Hear(n), _ = Continue(n),
} ! {..}
"""


def program(body, declarations=""):
    """`main` may not infer its row, so a helper does, and `main` then copies it."""
    text = f"{PRELUDE}{declarations}\nfn work() → () ! {{..}} = let _ = ({body}) in ()\n"
    project = Project({"main.hird": f"{text}fn main() → () = work()\n"})
    for found in errors(project):
        assert found.code == "C0030", found
        return f"{text}fn main() → () ! {dict(found.actual)['row']} = work()\n"
    return project.files["main.hird"]


def errors(project):
    return [it.diagnostic for it in project.check() if it.diagnostic.severity == "error"]


def facts(files):
    project = Project({"main.hird": files} if isinstance(files, str) else files)
    assert errors(project) == [], [it.message for it in errors(project)]
    return set(program_facts(project.db))


def severities(before, after):
    return {it["severity"] for it in fact_changes(facts(before), facts(after), lambda _: ())}
