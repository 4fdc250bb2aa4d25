"""`demo/support` is killed under load. `make kills` kills it 20 times."""

import http.client
import itertools
import json
import os
import re
import shutil
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from hird_codegen.resources import demo_dir
from tests.replay.stage import LOG
from tests.web.running import TOKEN, Program, Site, free_port

DEMO = demo_dir() / "support"
KILLS = 20 if os.environ.get("HIRD_TEST_THOROUGH") else 2
CUSTOMERS = ("ada", "bob", "cy", "di")
STAFF = {"Authorization": f"Bearer {TOKEN}"}
THREE_DAYS_MS = 3 * 24 * 60 * 60 * 1000


class Load:
    """Customers ask for refunds and staff decide. Each tries again if it gets no answer."""

    def __init__(self, run):
        self.run, self.over = run, threading.Event()
        self.asked, self.decided = set(), {}

    def act_as(self, customer):
        for order in itertools.count(1):
            refund = f"{customer}:{order}"
            if not self.post(f"/customers/{customer}", f"refund {order} {100 * order}"):
                return
            self.asked.add(refund)
            if order % 4 == 0:  # it goes on waiting
                continue
            verb = "decline" if order % 4 == 3 else "approve"
            while (answer := self.post(f"/refunds/{refund}/{verb}", "")) == "null":
                pass
            if answer:
                self.decided[refund] = json.loads(answer)["status"]
                assert self.decided[refund] == f"{verb.title()}d"
            # Asking and approving again changes nothing.
            self.post(f"/customers/{customer}", f"refund {order} 1")
            self.post(f"/refunds/{refund}/{verb}", "")

    def post(self, path, body):
        while not self.over.is_set():
            try:
                status, text = self.run.ask(path, body, STAFF)
            except (OSError, http.client.HTTPException):
                time.sleep(0.05)
                continue
            if status == 200:
                return text
            assert status in (503, 504), text
        return None


def paid(run):
    """The refunds whose payment is in the log, with how often."""
    payments = [call for call in run.made("Fetch") if "ok" in call["result"]]
    return Counter(json.loads(call["args"]["body"])["id"] for call in payments)


def sent(bank, since=0):
    return {json.loads(payment["body"])["id"] for payment in bank.seen[since:]}


def test_it_is_short_and_all_hird():
    sources = [path for path in DEMO.iterdir() if path.suffix in (".hird", ".py", ".erl")]
    assert {path.suffix for path in sources} == {".hird"}
    program = [path for path in sources if path.name != "support_tests.hird"]
    assert sum(path.read_bytes().count(b"\n") for path in program) < 200


def test_kills_lose_no_acknowledged_request_and_pay_no_refund_twice(hird):
    for source in DEMO.glob("*.hird"):
        shutil.copy(source, hird.cwd)
    with Site() as bank, ThreadPoolExecutor(len(CUSTOMERS)) as clients:
        settings = {"PORT": str(free_port()), "PAYMENTS_URL": f"{bank.url}/hold", "MODEL": ""}
        run = Program(hird, DEMO / "support.hird", STAFF_TOKEN=TOKEN, **settings)
        bank.released.set()
        process = run.listen("--resume", LOG)
        assert run.ask("/refunds")[0] == run.ask("/refunds/ada:1/approve", "")[0] == 401

        load, restarts = Load(run), []
        acting = [clients.submit(load.act_as, customer) for customer in CUSTOMERS]
        try:
            for kill in range(KILLS):
                goal = len(load.decided) + 3 + kill % 5
                run.wait(process, lambda _, goal=goal: len(load.decided) >= goal)
                if kill % 2 == 0:  # the bank has acted, and its answer is still to come
                    bank.released.clear()
                    before = len(bank.seen)
                    run.wait(process, lambda _, before=before: len(bank.seen) > before)
                run.kill(process)
                bank.released.set()
                restarts.append((len(bank.seen), set(paid(run))))
                process = run.listen("--resume", LOG)
        finally:
            load.over.set()
        for client in acting:
            client.result()

        def statuses():
            listed = json.loads(run.ask("/refunds", headers=STAFF)[1])
            return {refund: entry["status"] for refund, entry in listed.items()}

        def approved():
            return {refund for refund, status in statuses().items() if status == "Approved"}

        run.wait(process, lambda _: len(run.made("Accept")) == len(run.made("Respond")))
        run.wait(process, lambda _: load.asked <= set(statuses()))
        assert load.decided.items() <= statuses().items()
        due = approved()
        run.wait(process, lambda _: set(paid(run)) >= due)
        run.stop(process)

    assert paid(run) == dict.fromkeys(due, 1) and sent(bank) == due
    for seen, recorded in restarts:
        assert not recorded & sent(bank, seen)
    payments = {(payment["idempotency-key"], payment["body"]) for payment in bank.seen}
    assert len(bank.seen) > len(payments) == len(due), "a repeat must be the same payment"

    timers = re.findall(r" timer (\d+)$", run.trace.read_text(), re.MULTILINE)
    assert timers and all(0 < time.time() * 1000 + THREE_DAYS_MS - int(it) < 3.6e6 for it in timers)
    run.assert_keeps(TOKEN)
    assert "the replay agreed" in run.replay().stderr


def test_a_refund_that_could_miss_approval_does_not_check(hird, tmp_path):
    shutil.copytree(DEMO, tmp_path / "edited")
    source = tmp_path / "edited/support.hird"
    approval = "  install { Tool<Refund> → Approval.once_approved } in\n"
    source.write_text(source.read_text("utf-8").replace(approval, ""), "utf-8")
    done = hird("check", "edited")
    assert done.returncode == 1 and "error[C0203]" in done.stderr, done.stderr
