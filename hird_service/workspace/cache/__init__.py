"""Check results that outlive the process. Nothing in it may change an answer, only its speed.

It stays ignorant of where a project lies and of when a file was written: keys hold content alone.
Only `examine`, `fill` and `scratch` import the checker, and an unchanged program needs none.

Internal: not a stable API.
"""
