"""The effect graph: what each declaration may do, as plain data.

Read `entries.graph_entry` for one declaration, which moving it leaves unchanged, and
`graph.module_graph` or `graph.effect_graph` for the document with its line numbers. `graph_json.py`
and `graph_text.py` give its two texts, and `diff/` compares it with a baseline.
"""
