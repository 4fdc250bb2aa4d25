"""A program with every kind of definition and import."""

STOCK = """\
module Stock

pub tool Order : Int → ()
pub type Crate = Crate(Int)
pub fn weigh(c: Crate) → Int = hidden(1)
fn hidden(n: Int) → Int = n

pub actor Porter {
  state: Int,
  message: PorterMsg = Lift,
  init: fn(n: Int) = n,
  handle Lift, n ! {Tool<Order>} = order(n); Continue(n),
} ! {Tool<Order>}
"""

SHOP = """\
module Shop

use Stock as S
use Stock.{weigh, Porter, PorterMsg, Lift}

// Cut off by the blank line.

// Holds one thing,
//   or none.
pub type Slot<a> = Full(a, Int) | Empty
type Busy = Busy
type alias Twin<t> = (t, t)
effect Audit<a, b>
tool Order : Int → ()
tool Ask<t> : { hint: t } → Slot<t> ! {Exn<Busy>}
extern module "till.erl"
extern fn now(unit: Int) → Int = "till":"now"

// Orders more of whatever the shelves have run short of.
fn restock(n: Int) → () ! {Tool<Order>} = order(n)
fn apply(f: Int → Int ! {e}, n: Int) → Int ! {e} = f(n)
fn scale(n: Int) → Int = apply(λx → weigh(S.Crate(x)), scale(n))

actor Clerk {
  state: Int,
  message: ClerkMsg = Sell(Int) | Call(Pid<PorterMsg>) | Close,
  init: fn(n: Int) = n,
  handle Sell(k), n ! {Tool<Order>} = restock(k); Continue(n),
  handle Call(porter), n ! {Send<PorterMsg>} = send(porter, Lift); Continue(n),
  handle Close, _ = Stop,
} ! {Tool<Order>, Send<PorterMsg>}

supervisor Floor {
  strategy: one_for_one,
  intensity: 3,
  period: 10,
  children: [{ id: front, actor: Clerk, start_args: 0, restart: permanent }],
}
"""

YARD = """\
module Yard

use Stock

actor Guard {
  state: Int,
  message: GuardMsg = Watch,
  init: fn(n: Int) = Stock.weigh(Stock.Crate(n)),
  handle Watch, n = Continue(n),
}
"""


def write_shop(folder):
    """Return the path of `Shop`."""
    for name, text in {"shop": SHOP, "stock": STOCK, "yard": YARD}.items():
        (folder / f"{name}.hird").write_text(text, encoding="utf-8")
    return folder / "shop.hird"


def position(text, marker):
    """The line and column where `marker` starts."""
    before = text[: text.index(marker)]
    return {"line": before.count("\n") + 1, "column": len(before.rpartition("\n")[2]) + 1}
