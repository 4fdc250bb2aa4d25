"""The documents from which a model learns the language."""

from __future__ import annotations

from typing import Final, NamedTuple

from mcp import MCPError, types

from hird_codegen.resources import document

_MARKDOWN: Final = "text/markdown"


class _Resource(NamedTuple):
    path: str
    """From the top of the repository. setup.py puts each in the wheel."""
    title: str
    description: str

    @property
    def uri(self) -> str:
        return f"hird://{self.path.removesuffix('.md')}"


_RESOURCES: Final = (
    _Resource(
        "docs/writing-hird-llm.md",
        "Writing Hirð: a guide for agents",
        "The rules of the language, common errors by code, and how to use this server's tools.",
    ),
    _Resource(
        "docs/parser-diagnostics.md",
        "Parser diagnostics",
        "Each syntax error (the P codes), with an example and its correction.",
    ),
    _Resource(
        "phrasebook.md",
        "Hirð phrasebook",
        "A compact reference to the syntax, in examples that compile.",
    ),
)


async def list_resources(_request: object, _params: object) -> types.ListResourcesResult:
    listed = [
        types.Resource(
            uri=resource.uri,
            name=resource.uri.rpartition("/")[2],
            title=resource.title,
            description=resource.description,
            mime_type=_MARKDOWN,
        )
        for resource in _RESOURCES
    ]
    return types.ListResourcesResult(resources=listed)


async def list_templates(_request: object, _params: object) -> types.ListResourceTemplatesResult:
    """Some clients ask every server that has resources, and report a refusal as a failure."""
    return types.ListResourceTemplatesResult(resource_templates=[])


async def read_resource(
    _request: object, params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    for resource in _RESOURCES:
        if resource.uri == params.uri:
            text = document(resource.path).read_bytes().decode()
            entry = types.TextResourceContents(uri=resource.uri, mime_type=_MARKDOWN, text=text)
            return types.ReadResourceResult(contents=[entry])
    known = ", ".join(resource.uri for resource in _RESOURCES)
    message = f"there is no resource {params.uri}; the resources are {known}"
    raise MCPError(types.INVALID_PARAMS, message, {"uri": params.uri})
