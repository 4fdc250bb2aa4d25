"""Checking declarations: the types and rows of bodies, and the diagnostics that they give.

Choose the query by what you need:

- `declarations.check_declaration` gives a declaration's diagnostics, and keeps no types.
- `declarations.body_typing` infers a body again and records the type of each node. It goes on past
  errors, and serves the IR and the editor.
- `functions.inferred_type` gives what callers see of a function without a result type.

A body depends on signatures and inferred types, and on no other body.
"""
