"""The one prompt, `author_supervised_module`."""

from __future__ import annotations

from typing import Any, Final

from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext

_NAME: Final = "author_supervised_module"
_DESCRIPTION: Final = "Write a module with one supervised actor, and verify it with the compiler."
_ARGUMENTS: Final = {
    "file": "The path of the .hird file to write.",
    "purpose": 'What the module does, as a verb phrase such as "tracks stock levels".',
}


async def list_prompts(_request: object, _params: object) -> types.ListPromptsResult:
    arguments = [
        types.PromptArgument(name=name, description=description, required=True)
        for name, description in _ARGUMENTS.items()
    ]
    prompt = types.Prompt(
        name=_NAME, title="Write a supervised module", description=_DESCRIPTION, arguments=arguments
    )
    return types.ListPromptsResult(prompts=[prompt])


async def get_prompt(
    _request: object, params: types.GetPromptRequestParams
) -> types.GetPromptResult:
    if params.name != _NAME:
        message = f"there is no prompt `{params.name}`; the only one is `{_NAME}`"
        raise MCPError(types.INVALID_PARAMS, message)
    given = params.arguments or {}
    if missing := [f"`{name}`" for name in _ARGUMENTS if name not in given]:
        raise MCPError(types.INVALID_PARAMS, f"the prompt needs {' and '.join(missing)}")
    content = types.TextContent(text=_text(given["file"], given["purpose"]))
    return types.GetPromptResult(
        description=_DESCRIPTION, messages=[types.PromptMessage(role="user", content=content)]
    )


async def require_text_arguments(
    ctx: ServerRequestContext[Any], call_next: CallNext
) -> HandlerResult:
    """Middleware, because the SDK refuses an argument that is no string without naming it."""
    given = (ctx.params or {}).get("arguments") if ctx.method == "prompts/get" else None
    if isinstance(given, dict):
        for name, value in given.items():
            if not isinstance(value, str):
                raise MCPError(types.INVALID_PARAMS, f"the argument `{name}` must be a string")
    return await call_next(ctx)


def _text(file: str, purpose: str) -> str:
    return f"""\
Write a Hirð module at `{file}` that {purpose}.

1. Begin by reading the resources `hird://docs/writing-hird-llm` and `hird://phrasebook`. Hirð is
   not a language that you can guess, and the first has a whole program of the shape wanted here.

2. Write the file yourself, since this server only reads. It should hold:
   - one actor, whose `init` takes a single parameter;
   - a supervisor with that actor as its child;
   - a `main` that starts the supervisor with `supervise`, finds the actor with `child`, and sends
     it some messages. End with a `request`, or the run may be over before they are handled;
   - if the actor calls tools, an `install` block around all of that, with a handler for each
     tool that you declare.
   Make every effect row exact: it lists all that its body performs, and nothing more.
   If the actor can refuse something, reply with a `Result`: an error that leaves a handler crashes
   the actor. The guide shows how, under "Refusing with a typed error".

3. Call `check_file`, mend what it reports, and repeat until there is no error and no warning.
   `ok` ignores warnings, so look for an empty `diagnostics`. `explain_diagnostic` explains a code.

4. Ask the compiler whether the module serves its purpose, and go back to step 2 if it does not:
   - `list_definitions` for what the module declares;
   - `explain_actor_protocol` for the actor's state, messages and rows;
   - `emit_actor_effect_graph` for the tools that it reaches, and who restarts it;
   - `explain_effect_row` for what `main` can do.

5. If you have a shell, run it with `hird run`. Each tool call prints one audit record.

Base your report on those answers, not on what you meant to write.
"""
