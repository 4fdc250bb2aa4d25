"""The command line. Internal: not a stable API.

A command is a function of its arguments and a `Request`. It stays ignorant of the process that it
runs in, whose directory, environment and standard streams need not be the user's.
"""
