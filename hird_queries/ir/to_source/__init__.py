"""A checked module as canonical source, whose own check gives the same IR.

Bodies are printed from the syntax tree, because the IR drops what checking again depends on: `let`
annotations, and how each name was reached. Types are printed from their terms where possible.
"""
