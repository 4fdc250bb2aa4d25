"""From a checked program to its files, and their sizes. Internal: not a stable API.

It stays ignorant of command lines. This file and `finish_build` are on the thin client's path,
where nothing slow may be imported.
"""
