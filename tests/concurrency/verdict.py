"""The rules that the runs of one program must keep, judged by the externs' own notes.

A rule is a generator of `(run number, complaint)`. Where the evidence cannot tell whether a rule
applies, it is silent: a complaint is always a fault.
"""

import re
from collections import Counter
from itertools import pairwise
from signal import SIGINT, SIGKILL, SIGTERM
from typing import NamedTuple

from tests.concurrency.evidence import key_of, read_records, whole_lines

# A resumed run that has made this many calls has had the time to make a failed one again.
CALLS_TO_RETRY = 30

_FORBIDDEN = re.compile(
    r"internal error|replay_(divergence|incomplete|load_error)|cannot resume|by the log alone"
    r"|(ERROR|CRASH) REPORT|Error in process|terminating|falling back"
)
_MAIN_CRASH = re.compile(r"^hird: runtime error: (.*)", re.MULTILINE)
_ACTOR_CRASH = re.compile(r"^hird: actor .* crashed.*", re.MULTILINE)
_SPAWNED_CRASH = re.compile(r"^hird: actor \w+ crashed: ", re.MULTILINE)
_SPAWNED_DEATH = re.compile(r"^hird: actor \w+ crashed", re.MULTILINE)
_PASSED_OVER = re.compile(r"note: passing over (\d+) record")
_RULES = []


class Problem(NamedTuple):
    rule: str
    run: int
    complaint: str

    def __str__(self):
        return f"{self.rule}: run {self.run} {self.complaint}"


def judge(features, runs):
    """The first problem under each rule that is broken."""
    found = ((check.__name__, next(check(features, runs), None)) for check in _RULES)
    return [Problem(name, *first) for name, first in found if first]


def count(features, runs):
    """What the runs exercised."""
    live = [run for run in runs if run.option != "replay"]
    executions = [execution for run in live for execution in run.executions]
    outages = [
        number
        for number, run in enumerate(live[:-1])
        if _cause_of_end(features, runs, number) == "outage"
    ]
    alive = all(run.signal and (run.executions or run.early) for run in live)
    return Counter(
        {
            "programs": 1,
            "programs that made calls until every signal": int(alive),
            "executions": len(executions),
            "repeats": len(executions) - len({execution.key for execution in executions}),
            "outages": len(outages),
            "outages retried": sum(_is_retried(runs, number) is True for number in outages),
            "orderly stops": sum(_is_orderly(features, run) for run in live),
            "orderly stops with no kill": sum(_loses_nothing(features, run) for run in live),
        }
    ) + Counter(
        [f"runs ended: {run.ending}" for run in live]
        + [f"runs with {event}" for run in live for event in run.events]
    )


def rule(check):
    _RULES.append(check)
    return check


@rule
def no_run_hangs(features, runs):
    for number, run in enumerate(runs):
        if run.status is None:
            yield number, f"hung after {run.signal.name if run.signal else 'no signal'}"


@rule
def no_run_complains(features, runs):
    for number, run in enumerate(runs):
        for line in run.stderr.splitlines():
            if _FORBIDDEN.search(line):
                yield number, f"printed: {line}"
        if run.stdout and run.option != "replay":
            yield number, f"printed on stdout: {run.stdout[:200]}"


@rule
def log_only_grows(features, runs):
    for number, (before, run) in enumerate(pairwise(runs), 1):
        if not run.log.startswith(whole_lines(before.log)):
            yield number, "changed records that were in the log"


@rule
def recorded_call_never_runs_again(features, runs):
    recorded = set()
    for number, run in enumerate(runs):
        for key, times in Counter(execution.key for execution in run.executions).items():
            if key in recorded:
                yield number, f"executed {key}, which had a record"
            if times > 1:
                yield number, f"executed {key} {times} times"
        recorded = set(_recorded_keys(runs, number))


@rule
def no_call_has_two_records(features, runs):
    for number in range(len(runs)):
        for key, times in Counter(_recorded_keys(runs, number)).items():
            if times > 1:
                yield number, f"left {times} records of {key}"


@rule
def repeat_has_same_arguments(features, runs):
    for number, first, again in _alike(runs, lambda execution: execution.key):
        if first.args != again.args:
            yield number, f"repeated {first.args} as {again.args}"


@rule
def repeat_has_same_id(features, runs):
    for number, first, again in _alike(runs, lambda execution: execution.key):
        if first.id != again.id:
            yield number, f"repeated {first.key} with the id {again.id}, after {first.id}"


@rule
def no_id_is_shared(features, runs):
    for number, first, again in _alike(runs, lambda execution: execution.id):
        if first.key != again.key:
            yield number, f"gave the id {first.id} of {first.key} to {again.key}"


@rule
def records_are_true(features, runs):
    """A full disk can cut off just a record's newline, which the next run then adds."""
    known, real = 0, []
    for number, run in enumerate(runs):
        real += [(it.tool, it.args, it.result) for it in run.executions]
        records = read_records(run.log)
        for record in records[known:]:
            told = (record["tool"], record["args"], record["result"])
            if record["tool"] in ("Op", "Fresh") and told not in real:
                yield number, f"recorded {told}, which no extern returned"
        known = len(records)


@rule
def stop_loses_no_call(features, runs):
    for number, run in enumerate(runs):
        if _loses_nothing(features, run):
            recorded = set(_recorded_keys(runs, number))
            for execution in run.executions:
                if execution.key not in recorded and execution.result != "crash":
                    how = "did not record" if execution.result else "cut off"
                    yield number, f"{how} {execution.key}"


@rule
def stop_leaves_nothing_to_repeat(features, runs):
    """A killed process stays dead, unless it was killed after the stop: that is taken back."""
    settled = {}
    for number, run in enumerate(runs):
        for execution in run.executions:
            if execution.key in settled:
                yield number, f"repeated {execution.key} of run {settled[execution.key]}"
        if _is_orderly(features, run):
            may_kill = "linked to it" in run.stderr or "cancels" in features
            open_ = ["crash", None] if may_kill else ["crash"]
            settled |= {it.key: number for it in run.executions if it.result not in open_}


@rule
def status_tells_what_happened(features, runs):
    for number, run in enumerate(runs):
        if run.status is None or run.signal == SIGKILL:
            continue
        # It also reports crashes from before the deploy. `replay_agrees` checks its status.
        if run.option == "replay" and any("note: deployed" in it.stderr for it in runs):
            continue
        if _MAIN_CRASH.search(run.stderr) or _SPAWNED_CRASH.search(run.stderr):
            allowed = {1}
        else:
            # A death by a link counts only if it reaches `main`, and the report does not say.
            allowed = {0, 1} if _SPAWNED_DEATH.search(run.stderr) else {0}
        if run.signal and (run.early or "stand" not in features):
            allowed.add(128 + run.signal)
        if run.status not in allowed and not _FORBIDDEN.search(run.stderr):
            yield number, f"ended with status {run.status}, not {sorted(allowed)}"
        unasked = run.signal is None and run.option != "replay"
        if unasked and "stand" in features and not re.search(r"error|replay_", run.stderr):
            yield number, "left its stand with no signal and no crash"


@rule
def outage_is_retried(features, runs):
    for number in range(len(runs)):
        if _cause_of_end(features, runs, number) == "outage" and _is_retried(runs, number) is False:
            yield number, "was ended by an outage, and no failed call was made again"


@rule
def bug_repeats(features, runs):
    for number in range(len(runs)):
        if _cause_of_end(features, runs, number) == "bug":
            for later, run in enumerate(runs[number + 1 :], number + 1):
                if not (run.early or (run.status == 1 and _MAIN_CRASH.search(run.stderr))):
                    yield later, f"did not repeat the crash of run {number}"


@rule
def finished_program_calls_nothing(features, runs):
    for number in range(len(runs)):
        if _cause_of_end(features, runs, number) == "return":
            for later, run in enumerate(runs[number + 1 :], number + 1):
                if run.executions:
                    yield later, f"made calls, though `main` returned in run {number}"


@rule
def replay_agrees(features, runs):
    number, replay = len(runs) - 1, runs[-1]
    if replay.option != "replay" or replay.status is None:
        return
    if replay.executions:
        yield number, "executed an extern"
    logged, made = read_records(replay.log), read_records(replay.stdout.encode())
    passed_over = sum(map(int, _PASSED_OVER.findall(replay.stderr)))
    remaining = iter(logged)
    if not all(record in remaining for record in made):
        yield number, "made calls that the log does not have in that order"
    if len(made) + passed_over != len(logged):
        yield number, f"made {len(made)} calls and passed over {passed_over}, of {len(logged)}"
    if replay.status != runs[-2].status:
        yield number, f"ended with status {replay.status}, and the last run with {runs[-2].status}"


def _recorded_keys(runs, number):
    """The key of each record in the log that run `number` left. A `Sleep` has none."""
    fresh = {
        execution.result["ok"]: execution.key
        for run in runs
        for execution in run.executions
        if execution.tool == "Fresh" and execution.result
    }
    for record in read_records(runs[number].log):
        if record["tool"] == "Fresh":
            key = fresh.get(record["result"]["ok"])
        else:
            key = key_of(record["tool"], record["args"])
        if key:
            yield key


def _alike(runs, aspect):
    """Each execution with its run's number, and with the first that has the same `aspect`."""
    firsts = {}
    for number, run in enumerate(runs):
        for execution in run.executions:
            yield number, firsts.setdefault(aspect(execution), execution), execution


def _is_orderly(features, run):
    """Whether a signal ended the stand, and `main` then returned."""
    stopped = "stand" in features and run.signal in (SIGTERM, SIGINT) and run.status in (0, 1)
    return stopped and not _MAIN_CRASH.search(run.stderr) and not _FORBIDDEN.search(run.stderr)


def _loses_nothing(features, run):
    """A link or a supervisor kills in mid-call only after a crash, or after a child's `Stop`."""
    may_kill = features & {"stop", "cancels"} or _ACTOR_CRASH.search(run.stderr)
    return _is_orderly(features, run) and not may_kill


def _cause_of_end(features, runs, number):
    """Why a run ended by itself: "return", "outage" or "bug". None if it did not, or is unclear."""
    run = runs[number]
    if run.signal or run.status is None or run.option == "replay" or _FORBIDDEN.search(run.stderr):
        return None
    if not (crash := _MAIN_CRASH.search(run.stderr)):
        return "return"
    if "outage" in crash[1]:
        return "outage"
    if crash[1].endswith("bug") or not _failed_ids(runs, number):
        return "bug"
    # Any of the crashes may have spent the budget, and so may a `Stop`.
    only_outages = all("outage" in report for report in _ACTOR_CRASH.findall(run.stderr))
    gave_up = "supervisor_down" in crash[1]
    return "outage" if gave_up and only_outages and "stop" not in features else None


def _failed_ids(runs, number):
    return {it.id for run in runs[: number + 1] for it in run.executions if it.result == "crash"}


def _is_retried(runs, number):
    """Whether a failed call was made again after run `number`. None if no run had the time."""
    failed = _failed_ids(runs, number)
    for run in runs[number + 1 :]:
        if any(execution.id in failed for execution in run.executions):
            return True
        # A sibling's new crash can have the actor shut down before it makes its call again.
        if any(execution.result == "crash" for execution in run.executions):
            return None
        if run.option != "replay" and (run.signal is None or len(run.executions) >= CALLS_TO_RETRY):
            return False
    return None
