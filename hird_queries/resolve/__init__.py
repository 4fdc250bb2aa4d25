"""What each name means, and who names whom. It infers no type, so a type error hides no name.

| To find | Ask |
|---|---|
| what a declaration or a module defines | `outline`, `own_name`, `own_names` |
| what one bare name means in a module | `lookup`; `scope` has all, and changes more often |
| what the names in a tree mean, by node | `resolver.resolve_bodies`, `resolver.resolve_all` |
| the same by position, even in half-written code | `occurrences` |
| who writes a name, and who calls whom | `index` |
"""
