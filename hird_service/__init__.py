"""Files, processes and terminals around the compiler. Internal: not a stable API.

It stays ignorant of how Hirð is parsed, typed or translated: a front turns a request into queries
and their results into its protocol. This file is on every command's start-up path: import nothing.
"""

__version__ = "0.1.0"
