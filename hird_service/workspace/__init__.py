"""Files as the inputs of databases, shared fairly between requests. Internal: not a stable API.

It stays ignorant of who asks and of what: a question is any pure function of a database.
"""
