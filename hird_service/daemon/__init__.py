"""The daemon, and the way to it. Internal: not a stable API.

It stays ignorant of what any command or session does. This file, `wire`, `place` and `link` are on
the thin client's path, where nothing slow may be imported.
"""
