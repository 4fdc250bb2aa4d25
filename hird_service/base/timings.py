"""The two forms of `--timings`. The client uses this after a run, so it imports nothing."""

Timings = dict[str, dict[str, int]]
"""Nanoseconds by name under `phases`, and amounts by name under `counters`."""

_PHASES = ("load", "parse", "check", "lower", "emit", "write", "reuse", "compile", "run")


def render_timings(timings: Timings, form: str | None) -> str:
    """The report in the form `text` or `json`; nothing for no form."""
    if form is None:
        return ""
    spent, counters = timings["phases"], timings["counters"]
    phases = [(name, spent[name] // 1000) for name in _PHASES if name in spent]
    if form == "json":
        import json

        listed = [{"name": name, "wall_us": wall_us} for name, wall_us in phases]
        document = {"schema_version": 1, "phases": listed, "counters": counters}
        return json.dumps(document, separators=(",", ":")) + "\n"
    phases.append(("total", sum(wall_us for _, wall_us in phases)))
    rows = [f"{name:<22}{wall_us / 1000:>10.1f} ms\n" for name, wall_us in phases]
    rows += [f"{name:<22}{amount:>10}\n" for name, amount in counters.items()]
    return "".join(rows)
