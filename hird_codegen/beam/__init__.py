"""Finding Erlang, compiling with it and filling the output directory. Internal: not a stable API.

It stays ignorant of the query database, and of the directory and environment of this process:
callers pass Erlang text, absolute paths and the environment of their request.
"""
