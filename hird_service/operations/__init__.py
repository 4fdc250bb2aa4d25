"""What a front can have done to a program: checking, building, running, fixing and saving it.

An operation takes a `Request` and plain values. It knows nothing of command lines or protocols.
This file is on the thin client's path: import nothing.

Internal: not a stable API.
"""
