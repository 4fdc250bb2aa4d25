"""The daemon's process, which keeps databases warm and runs what its clients send.

It stays ignorant of what any function or session does. `hird_service.link` is the other end.

Internal: not a stable API.
"""
