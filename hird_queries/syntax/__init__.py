"""From text to trees. Nothing here knows what a name means.

`parse.parse` gives one declaration's tree, or a `BrokenDecl`, and only an edit inside that
declaration changes it. `parse.parse_text` does the same for text that is not in the program.
`cut.py` finds a file's declarations without parsing them, and `visit.py` walks any tree.
"""
