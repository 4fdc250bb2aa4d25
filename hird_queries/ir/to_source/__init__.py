"""A checked module as canonical source, whose own check gives the same IR.

`module_source` gives the text. Each declaration's own source is rewritten, with types spelled from
their terms, and the formatter lays it out. The IR would not do, because it drops what checking
again depends on: `let` annotations, and how each name was reached.
"""
