"""Results as text and as JSON, for every front. Internal: not a stable API.

It stays ignorant of streams and protocols: everything here returns a value.
"""
