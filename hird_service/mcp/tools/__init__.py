"""The table of tools, in the order in which they are listed."""

from __future__ import annotations

from typing import Final

from hird_service.mcp.tool import FilelessTool, Tool

TOOLS: Final[tuple[Tool | FilelessTool, ...]] = ()
