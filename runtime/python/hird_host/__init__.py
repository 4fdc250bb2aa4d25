"""The process that serves a run's Python or MCP externs. It knows nothing of the compiler."""
