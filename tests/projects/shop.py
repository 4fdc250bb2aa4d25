"""A project with folders, a path dependency and a dependency of that, and ways to lay it out."""

import subprocess

MAIN = """\
use Billing.Refund

fn main() → () =
  let _ = Refund.total(3) in
  ()
"""
REFUND = """\
module Billing.Refund

use Payments.Card

pub fn total(n: Int) → Int = Card.fee(n) + 1

pub fn other() → Int = 2
"""
CARD = """\
module Card

use Rates.Base
use Money.Round

pub fn fee(n: Int) → Int = Round.up(n * Base.rate())

fn hidden() → Int = fee(1)

pub fn unhidden() → Int = hidden()
"""


def manifest(name, *dependencies):
    return "\n".join(["[package]", f'name = "{name}"', "", "[dependencies]", *dependencies, ""])


SHOP = {
    "shop/hird.toml": manifest("shop", 'payments = { path = "../payments" }'),
    "shop/main.hird": MAIN,
    "shop/billing/refund.hird": REFUND,
    "payments/hird.toml": manifest("payments", 'money = { path = "libs/money" }'),
    "payments/card.hird": CARD,
    "payments/rates/base.hird": "pub fn rate() → Int = 2\n",
    "payments/main.hird": "fn main() → () = ()\n",
    "payments/libs/money/hird.toml": manifest("money"),
    "payments/libs/money/round.hird": "pub fn up(n: Int) → Int = n\n",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    unsigned = ["-c", "commit.gpgsign=false", "-c", "tag.gpgsign=false"]
    command = ["git", *identity, *unsigned, *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def commit(folder, files, tag=None):
    """Commit to the branch `trunk` of a repository, which is made if need be."""
    write(folder, files)
    git(folder, "-c", "init.defaultBranch=trunk", "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change")
    if tag:
        git(folder, "tag", "-fam", tag, tag)
    return git(folder, "rev-parse", "HEAD")
