"""Other people's MCP servers as tools: reaching them, and writing the modules that bind them.

Nothing here is imported by a check, the daemon or an editor.

Internal: not a stable API.
"""
