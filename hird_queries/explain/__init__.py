"""What each diagnostic code means, with a faulty and a corrected example. It has no queries.

`codes.ENTRIES` gathers the entries of all topics. `hird explain` reads it, and `manual` writes the
pages of diagnostics from it.
"""
