"""The typed IR: declarations with every name resolved and every type known.

Read `lower.lower` for one declaration's nodes when you need what the code means; for what was
written, read the tree. `walk.py` and `forms.py` visit those nodes. `to_json.py` and `to_source/`
give the two outputs of `emit-ast`.
"""
