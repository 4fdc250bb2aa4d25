"""The warning about an actor's tool that nothing installs."""

from collections.abc import Callable

from hird_queries.reach.missing_installs import MissingInstall
from hird_service.report.printable import as_lines


def render_missing_install(missing: MissingInstall, shown_path: Callable[[str], str]) -> str:
    actor, effect = missing.actor.name, f"Tool<{missing.tool.name}>"
    lines = [
        f"warning: actor `{actor}` will crash when it calls the tool `{missing.tool.name}`:"
        f" the program has no `install` arm for `{effect}`",
        *(f"  {shown_path(step.file)}:{step.line}  {step.text}" for step in missing.chain),
        f"Hint: start it inside `install {{ {effect} → your_handler }} in …`;"
        " a `handle` block does not reach other processes",
    ]
    return as_lines(lines) + "\n"
