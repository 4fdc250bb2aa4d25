"""A sibling that is no readable source costs the open file none of its answers."""

import os

import pytest

MAKERS = {
    "pipe": os.mkfifo,
    "dangling link": lambda path: path.symlink_to("nowhere"),
    "looping link": lambda path: path.symlink_to(path.name),
    "40 MiB": lambda path: path.write_bytes(b" " * (40 << 20)),
    "UTF-16": lambda path: path.write_text("fn f() = 1\n", encoding="utf-16"),
    "Latin-1": lambda path: path.write_text('fn f() = "ð"\n', encoding="latin-1"),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_the_open_file_is_still_checked(lsp, make):
    make(lsp.root / "a.hird")
    lsp.open("b.hird", 'fn g() → Int = "s"\n')
    assert lsp.codes("b.hird") == ["C0001"]
