"""A generic tool's handler gets and gives values of its own type only, however it is passed."""

import pytest

AUTH = """\
pub opaque type Token = Token(String)
pub fn guest() → Token = Token("guest")
pub fn owner(token: Token) → String = match token { Token(name) → name }
"""
PRELUDE = """\
use Auth
type Token = Token(String)
tool Pass<a> : a → String
tool Ask<a> : () → a
fn serve(h: a → String, job: () → String ! {Tool<Pass>}) = handle { Tool<Pass> → h } in job(())
fn relay(h: b → String) → String = serve(h, λ_ → pass(Token("root")))
fn answer(x: a) → Token = handle { Tool<Ask> → λ_ → x } in ask(())
"""
FORGED = "Token → String\n  the call needs Token → String, with a type from another module"
CASES = {
    "plain": (
        'handle { Tool<Pass> → λs → s ++ "" } in pass(1)',
        "String → String\n  the call needs Int →",
    ),
    "forged": ('handle { Tool<Pass> → Auth.owner } in pass(Token("root"))', FORGED),
    "through_functions": ("relay(Auth.owner)", FORGED),
    "through_a_let": ("let via = λh → relay(h) in via(Auth.owner)", FORGED),
    "through_a_record": ("let via = { f: relay } in via.f(Auth.owner)", FORGED),
    "read": ("answer(Auth.guest())", "() → Token\n  the call needs () → Token, with a type"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_call_at_another_type_crashes_and_names_both(hird, name):
    body, types = CASES[name]
    (hird.cwd / "auth.hird").write_text(AUTH, "utf-8")
    (hird.cwd / "main.hird").write_text(f"{PRELUDE}fn main() → () = let _ = {body} in ()", "utf-8")
    done = hird("run", ".")
    assert (done.returncode, done.stdout) == (1, "")
    assert f"\n  the handler is {types}" in done.stderr
