"""Other people's MCP servers as tools: reaching them, and naming what they offer.

`hird import-mcp` and the tool host's `mcp` backend share it, so that a call finds each property by
the rule that chose its label. Nothing here is imported by a check, the daemon or an editor.

Internal: not a stable API.
"""
