"""From the typed IR to Erlang text, and from there to BEAM files. Internal: not a stable API.

It stays ignorant of command lines, terminals and where Hirð sources are stored.
"""
