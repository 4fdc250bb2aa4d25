"""`hird fix`."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from difflib import get_close_matches

from hird_queries.repairs.catalogue import REPAIRS
from hird_queries.repairs.model import LEVELS
from hird_service.base.errors import CommandError
from hird_service.base.follow_up import FollowUp
from hird_service.cli import options
from hird_service.operations.checking import Checked, load_input, print_diagnostics
from hird_service.operations.fixing.applying import apply_saved
from hird_service.operations.fixing.diffs import shown_diff
from hird_service.operations.fixing.documents import plan_document, result_document, whole_diff
from hird_service.operations.fixing.rounds import Fixing, Policy, fix
from hird_service.operations.fixing.saved_plans import PlanReader
from hird_service.operations.fixing.text import plan_text, result_text
from hird_service.operations.request import Request
from hird_service.operations.saving import rewriting
from hird_service.report.envelope import json_line
from hird_service.workspace import source_files
from hird_service.workspace.located import located_diagnostics

_FLAGS = {
    "plan": "list the plans of every level, and write nothing",
    "json": "print one JSON object on standard output",
    "safe": "apply only the repairs of level safe",
    "dry-run": "print a unified diff, and write nothing",
}
_LISTS = {
    "allow": ("LEVELS", f"also apply these levels: {', '.join(LEVELS)}, or all"),
    "only": ("IDS", "consider just these repairs, alternatives included"),
}
_MAX_PLAN_BYTES = 1 << 28


def configure(parser: ArgumentParser) -> None:
    options.add_input(parser)
    for flag, purpose in _FLAGS.items():
        parser.add_argument(f"--{flag}", action="store_true", help=purpose)
    for flag, (metavar, purpose) in _LISTS.items():
        parser.add_argument(f"--{flag}", action="append", default=[], metavar=metavar, help=purpose)
    parser.add_argument(
        "--apply", metavar="FILE", help="apply a saved `--plan --json` (- for standard input)"
    )
    parser.epilog = (
        "By default it applies safe and placeholder repairs, and never widens a row.\n"
        "Unused code is deleted only by a repair that --only names.\n"
        "Needs no Erlang. The exit status is 1 if an error remains, except with --plan."
    )


def run(args: Namespace, request: Request) -> int | FollowUp:
    policy = _policy(args)
    if args.plan:
        if args.apply is not None or args.only:
            raise CommandError("--plan takes neither --apply nor --only", "invalid_params")
        document = plan_document(load_input(args.input, request))
        request.out(json_line(document) if args.json else plan_text(document))
        return 0
    if args.apply is None:
        return _answer(fix(load_input(args.input, request), policy), args, request)
    if not args.apply:
        raise CommandError("--apply needs a file, or - for standard input", "invalid_params")
    if not _is_plain_file(args.apply, request):
        request.require_own_process("the plan is not in a regular file")
    shown = "standard input" if args.apply == "-" else args.apply
    data = _read_plan(args.apply, shown, request)
    program = load_input(args.input, request)
    saved = PlanReader(program, request.cwd, shown).read(data)
    return _answer(apply_saved(program, policy, saved), args, request)


def _policy(args: Namespace) -> Policy:
    allowed = _names(args.allow, [*LEVELS, "all"], "level")
    if args.safe and allowed - {"safe"}:
        raise CommandError("--safe admits safe alone; drop it or --allow", "invalid_params")
    allowed |= {"safe"} if args.safe else {"safe", "placeholder"}
    levels = frozenset(level for level in LEVELS if level in allowed or "all" in allowed)
    only = _names(args.only, [repair.id for repair in REPAIRS], "repair")
    return Policy(levels, only or None, admits_named=not args.safe)


def _names(lists: list[str], valid: Sequence[str], noun: str) -> frozenset[str]:
    names = [name.strip() for listed in lists for name in listed.split(",")]
    for name in names:
        if name not in valid:
            near = get_close_matches(name, valid, n=1)
            advice = f"did you mean `{near[0]}`?" if near else f"choose from {', '.join(valid)}"
            raise CommandError(f"unknown {noun} `{name}`; {advice}", "invalid_params")
    return frozenset(names)


def _answer(fixing: Fixing, args: Namespace, request: Request) -> int | FollowUp:
    checked = Checked(fixing.program, located_diagnostics(fixing.program))
    document = result_document(fixing, checked.diagnostics)
    diff = whole_diff(fixing) if args.dry_run else ""
    errors: list[str] = []
    if args.json:
        out = json_line(document | {"diff": diff} if args.dry_run else document)
    else:
        print_diagnostics(checked, request._replace(err=errors.append))
        out = result_text(document, fixing, args.dry_run)
        if args.dry_run:  # standard output is the diff alone, so that it can go to `patch`
            errors.append(out)
            out = shown_diff(diff, terminal=request.out_terminal)
    status = 0 if checked.ok else 1
    if args.dry_run or not fixing.changed:
        request.out(out)
        request.err("".join(errors))
        return status
    return rewriting.Rewrite(
        action=f"{rewriting.__name__}:rewrite",
        changes=[_change(fixing, module) for module in fixing.changed],
        out=out,
        err="".join(errors),
        status=status,
        json=args.json,
    )


def _change(fixing: Fixing, module: str) -> rewriting.Change:
    program, old = fixing.original, fixing.original.view[module]
    path, new = program.directory / old.file_name, fixing.program.view[module]
    return rewriting.change(path, program.path_of(module), old.text, new.text)


def _is_plain_file(as_typed: str, request: Request) -> bool:
    """Whether the daemon would read the same bytes there as the user's own process."""
    path = os.path.abspath(request.path(as_typed))
    return as_typed != "-" and not path.startswith(("/dev/", "/proc/")) and os.path.isfile(path)


def _read_plan(as_typed: str, shown: str, request: Request) -> bytes:
    path = None if as_typed == "-" else request.path(as_typed)
    data = source_files.read_stream(path, f"the plan in {shown}", _MAX_PLAN_BYTES)
    if len(data) > _MAX_PLAN_BYTES:
        message = f"the plan in {shown} is over the limit of {_MAX_PLAN_BYTES >> 20} MiB"
        raise CommandError(message, "invalid_plan")
    return data
