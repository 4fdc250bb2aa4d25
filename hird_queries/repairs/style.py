"""How a file is written, so that inserted text can match it."""

from __future__ import annotations

from collections import Counter

from attrs import frozen

from hird_db import Database, query
from hird_queries.sources import source_file
from hird_queries.syntax.lexer import ASCII_SPELLINGS, UNICODE_SPELLINGS, scan, scan_file


@frozen
class FileStyle:
    newline: str = "\n"
    ascii: bool = False

    def spell(self, text: str) -> str:
        """Respell source written with LF and Unicode operators, but not in strings or comments."""
        if self.ascii:
            parts: list[str] = []
            done = 0
            for token in scan(text):
                if token.text in ASCII_SPELLINGS:
                    parts += [text[done : token.start], ASCII_SPELLINGS[token.text]]
                    done = token.end
            text = "".join(parts) + text[done:]
        return text.replace("\n", self.newline)


@query
def file_style(db: Database, module: str) -> FileStyle:
    """The more common line end and spelling of operators. Ties go to LF and to Unicode."""
    source = source_file(db, module)
    if source is None:
        return FileStyle()
    text = source.text
    crlf = text.count("\r\n")
    line_ends = {"\n": text.count("\n") - crlf, "\r\n": crlf, "\r": text.count("\r") - crlf}
    tokens = Counter(token.text for token in scan_file(text))
    lead = sum(tokens[plain] - tokens[fancy] for plain, fancy in UNICODE_SPELLINGS.items())
    return FileStyle(max(line_ends, key=line_ends.__getitem__), ascii=lead > 0)
