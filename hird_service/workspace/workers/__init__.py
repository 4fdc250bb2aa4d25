"""Checking a large program on several cores. Nothing in it may change an answer, only its speed.

It stays ignorant of the disk: every process is given the same texts, and only the command's own
process reads or writes the cache folder.

Internal: not a stable API.
"""
