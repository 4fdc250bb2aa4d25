"""Trying repair plans on views of a program. Internal: not a stable API.

It knows no repair, and writes no file.
"""
