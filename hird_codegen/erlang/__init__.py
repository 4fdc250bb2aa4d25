"""The typed IR as Erlang source text. Internal: not a stable API.

It knows nothing of files, directories or emulators. `program.erlang_program` is the way in, and
`runtime/README.md` describes the support library that the text calls.
"""
