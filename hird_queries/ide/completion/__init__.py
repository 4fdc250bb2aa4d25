"""What can be written at a place.

`cursor` finds the place in a mended tree, `places` and `keywords` say what fits it, and
`candidates` keeps the best. Only those are given types, docs and imports.
"""

from __future__ import annotations

from itertools import chain

from hird_db import Database
from hird_queries.ide.completion.candidates import Completions, choose
from hird_queries.ide.completion.cursor import Cursor
from hird_queries.ide.completion.keywords import continuing_keywords, declaration_keywords
from hird_queries.ide.completion.places import names_that_fit
from hird_queries.sources import source_file


def completions(db: Database, module: str, offset: int) -> Completions:
    """The ways to finish the word that ends at `offset`, which may be empty."""
    source = source_file(db, module)
    if source is None:
        return Completions(offset, offset)
    cursor = Cursor(db, module, source, offset)
    if not cursor.in_code:
        return Completions(offset, offset)
    candidates = declaration_keywords(cursor) or chain(
        continuing_keywords(cursor), names_that_fit(cursor)
    )
    return Completions(cursor.start, offset, *choose(candidates, cursor.prefix))
