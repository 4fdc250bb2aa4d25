"""Starting a built program from the user's process. Internal: not a stable API.

It stays ignorant of the compiler: it is given an `erl` and a filled output directory. This file,
`launcher` and `log_guard` are on the thin client's path, where nothing slow may be imported.
"""
