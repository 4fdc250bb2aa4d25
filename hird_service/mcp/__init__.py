"""The MCP server: a relay in the client's process, and a session that answers from the queries.

It validates, asks and renders, and never knows how an answer is computed.

Internal: not a stable API.
"""
