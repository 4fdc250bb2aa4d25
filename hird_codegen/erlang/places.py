"""Source lines in generated text.

A declaration's text marks each line relative to the declaration's own first line, so it stays valid
when the declaration moves. The marks become numbers when a file is assembled. They are delimited by
NUL, which literals and comments always escape.
"""

from hird_codegen.erlang import literals


def mark(lines_below_start: int) -> str:
    return f"\0{lines_below_start}\0"


def at(line: str) -> str:
    """A place as the support library takes it, in a file that has the `at_macro`."""
    return f"?AT({line})"


def at_macro(file_name: str) -> str:
    return f"-define(AT(Line), {{{literals.binary(file_name)}, Line}})."


def comment(file_name: str, line: str) -> str:
    return f"%% {literals.escaped(file_name)}:{line}"


def resolve(text: str, first_line: int) -> str:
    pieces = text.split("\0")
    pieces[1::2] = [str(first_line + int(offset)) for offset in pieces[1::2]]
    return "".join(pieces)
