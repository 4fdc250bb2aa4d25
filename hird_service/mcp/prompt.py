"""The one prompt, `author_supervised_module`."""

from __future__ import annotations

from typing import Any, Final

from mcp import MCPError, types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext

from hird_service.mcp.prompt_text import authoring_text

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
    content = types.TextContent(text=authoring_text(given["file"], given["purpose"]))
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
