"""The way from a user's process to the daemon, or to the same work done without one.

`executor` has one function run. `relay` carries a lasting protocol between the standard streams and
a session, which may be lost and replaced. Neither knows what a function or a session does.

`executor`, `connection`, `place` and `wire` are on the thin client's path: import nothing slow.

Internal: not a stable API.
"""
