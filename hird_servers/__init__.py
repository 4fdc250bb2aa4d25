"""Other people's MCP servers as tools: reaching them, and naming what they offer.

`hird import-mcp` and the tool host's `mcp` backend share it, so that a call finds each property by
the rule that chose its label. The gate reads `entry.py`, and a check imports nothing here.

Internal: not a stable API.
"""
