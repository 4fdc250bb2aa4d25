"""Types and rows, and what each declaration promises to others without its body being read.

The queries of `interfaces` give the signatures of functions, tools and actors, and those of
`definitions` and `aliases` give declared types. They hold no position, so most edits leave them
equal. The other modules are pure operations on the terms of `terms`.
"""
