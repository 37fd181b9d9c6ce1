"""Our regexes work on every Python that we support."""

import ast
import re
from pathlib import Path

import spv_lsp
from spv_lsp.syntax.tables import grammar

# `(...)*+`, `(...)++`, `(...)?+` and `(...){m,n}+`
_possessive_group = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+").search


def test_no_group_is_repeated_possessively():
    """Python 3.11.2, which Debian 12 ships, keeps half a match of such a group. Write `(?>(?:...)*)` instead."""
    assert _possessive_group("(?:ab?c)*+")
    offenders = [
        f"{path.name}:{node.lineno}"
        for path in Path(spv_lsp.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and _possessive_group(node.value)
    ]
    assert offenders == []
    assert not _possessive_group(grammar())
