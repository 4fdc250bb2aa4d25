"""Carrying a protocol between standard streams and a session, which may be lost and replaced.

It knows no protocol: `framing` says where a message ends, and a `Conversation` what to restore.

Internal: not a stable API.
"""
