"""`hird audit`: an audit log as a table, or as counts by tool. Internal: not a stable API.

It stays ignorant of the program and of Erlang, so it checks a record's envelope and not its values.
"""
