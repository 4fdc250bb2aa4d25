"""Replacing the user's own files, so that no failure loses one. Internal: not a stable API.

Only the user's process may do this, so it is on the thin client's path: import nothing slow. It
stays ignorant of what the files say.
"""
