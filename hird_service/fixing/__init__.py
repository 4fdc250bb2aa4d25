"""Trying repair plans on views of a program. It knows no repair, and writes no file."""
