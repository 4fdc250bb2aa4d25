"""Helix, set up as the manual says."""

import re

from tests.support import REPO


def test_helix_finds_the_server_the_parser_and_the_queries(user):
    user.follow("Helix", ".config/helix/languages.toml")
    health = re.sub(r"\x1b\[[\d;]*m", "", user.run("hx", "--health", "hird"))
    for found in ("✓ hird-lsp", "parser: ✓", "Highlight queries: ✓", "Indent queries: ✓"):
        assert found in health
    # The health check only looks for the files, so compile them too.
    for query in (user.home / ".config/helix/runtime/queries/hird").iterdir():
        grammar = REPO / "editors/tree-sitter-hird"
        assert user.run("tree-sitter", "query", query, REPO / "demo/hello.hird", cwd=grammar)
