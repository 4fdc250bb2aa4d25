"""`hird dev`: check on every change, then take the steps that follow a clean check.

It stays ignorant of the compiler: every answer is that of a command, asked through `Asker`.
A step (`session.Step`) reports through `events.Event`, which each display knows how to show.

Internal: not a stable API.
"""
