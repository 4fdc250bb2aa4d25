"""`hird dev`: check on every change, then take the steps that follow a clean check.

It stays ignorant of the compiler: `compiler.py` has the daemon, or this process, work out answers.
A step (`session.Step`) reports through `events.Event`, which each display knows how to show.

Internal: not a stable API.
"""
