"""Checking declarations: the types and rows of bodies, and the diagnostics that they give.

Choose the query by what you need:

- `declarations.check_declaration` gives its diagnostics and the names it uses, and keeps no types.
- `declarations.body_typing` infers a body again and records the type of each node. It goes on past
  errors, and serves the IR and the editor.
- `functions.function_type` gives what callers see of a function, which takes inference if it has
  no result type or its row is `! {..}`. `declarations.actor_rows` does the same for an actor.

A body depends on signatures and inferred types, and on no other body.
"""
