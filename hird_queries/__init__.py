"""The Hirð compiler's analyses, as queries. Internal: not a stable API.

Everything here is a pure function of the database's inputs (`sources.py`). It knows nothing of
files, Erlang or any protocol, and broken source yields a result plus diagnostics, never an error.
"""
