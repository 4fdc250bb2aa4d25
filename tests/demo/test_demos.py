"""Each demo does what its comments say, run by the installed command on a real BEAM."""

import json
import os
import re
import signal

import pytest

from hird_codegen.resources import demo_dir

DEMOS = sorted({*demo_dir().glob("*.hird"), *(it.parent for it in demo_dir().glob("*/*.hird"))})


def records(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


def run(hird, name):
    done = hird("run", demo_dir() / name)
    assert (done.returncode, done.stderr.count("warning")) == (0, 0), done.stderr
    return done.stdout


@pytest.fixture
def stand(hird, tmp_path, wait_until):
    """Run a demo until it has made `calls` calls, press Ctrl-C, and return those and stderr."""

    def stand(name, calls):
        log = tmp_path / "stdout"
        with log.open("w") as stdout:
            process = hird.start("run", demo_dir() / name, stdout=stdout)
        wait_until(lambda: log.read_bytes().count(b"\n") >= calls or process.poll() is not None)
        assert process.poll() is None, process.stderr.read()
        os.killpg(process.pid, signal.SIGINT)
        _, stderr = process.communicate(timeout=60)
        assert process.returncode == 0, stderr
        return records(log.read_text(encoding="utf-8"))[:calls], stderr

    return stand


@pytest.mark.parametrize("demo", DEMOS, ids=lambda path: path.name)
def test_it_checks_without_a_warning(hird, demo):
    assert json.loads(hird("check", "--json", demo).stdout)["diagnostics"] == []


def test_hello_prints_one_record(hird):
    assert re.sub(r'"timestamp":"[^"]+"', '"timestamp":"…"', run(hird, "hello.hird")) == (
        '{"schema_version":1,"tool":"Say","args":{"message":"hello, world"},'
        '"result":{"ok":null},"timestamp":"…","caller":"Hello.main"}\n'
    )


def test_the_planner_files_the_two_tasks_with_a_priority(hird):
    calls = records(run(hird, "agent_planner.hird"))
    handler, filing = "Planner.handle_msg/PlanRepo", "AgentPlanner.file_tickets"
    assert [(call["tool"], call["caller"]) for call in calls] == [
        ("Log", handler),
        ("ReadRepo", handler),
        *[("CreateTicket", filing), ("Log", filing)] * 2,
        ("Log", handler),
    ]
    tasks = calls[1]["result"]["ok"]["tasks"]
    assert [task["priority"] for task in tasks] == [2, 0, 1]
    assert calls[2]["args"]["title"] == calls[3]["args"]["message"] == tasks[0]["title"]
    assert calls[4]["args"] == {
        "title": "Fuzz the parser",
        "body": "The parser has no fuzz harness.",
    }


def test_the_counter_answers_with_the_sum(hird):
    assert [call["args"] for call in records(run(hird, "counter_demo.hird"))] == [{"count": 3}]


def test_the_heart_beats_until_interrupted(stand):
    calls, _ = stand("heartbeat.hird", calls=2)
    assert [call["args"] for call in calls] == [{"count": 1}, {"count": 2}]


def test_the_fleet_stands_through_its_crash(stand):
    calls, stderr = stand("agent_fleet", calls=11)

    def errand(number):
        return [
            ("Executor.handle_msg/Carry", "RunErrand", number),
            ("Auditor.handle_msg/Record", "Chronicle", number),
        ]

    def started(*actors):
        return [(f"{actor}.init", "Log", None) for actor in actors]

    assert [(call["caller"], call["tool"], call["args"].get("round")) for call in calls] == [
        *started("Planner", "Executor", "Auditor"),
        *errand(1),
        *errand(2),
        *started("Executor", "Auditor"),
        *errand(4),
    ]
    assert "crashing on purpose" in stderr
