"""The language server. It translates between the protocol and queries, and computes nothing.

`main`, `conversation` and `positions` run in the editor's relay, and so import little. The rest is
the session, which runs in the daemon.

Internal: not a stable API.
"""
