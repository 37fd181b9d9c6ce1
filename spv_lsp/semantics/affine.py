"""The expressions of `affine.apply`, `affine.min` and `affine.max`, which outlined loops compute their indices with.

Only the text of such an op is known. With three words replaced, Python's parser reads its map, by the same precedence.
"""

from __future__ import annotations

import ast
import re
from functools import lru_cache

from spv_lsp.semantics.view import Op

# A number, the position of an operand in a tuple of one, or the name of an operation with its two operands.
Expression = int | tuple[int] | tuple[str, "Expression", "Expression"]

_MAP = re.compile(r"affine_map<\(([\w ,]*)\)\s*(?:\[([\w ,]*)\])?\s*->\s*\(([\w ,*+()-]{1,400})\)>")
_ALIAS = re.compile(r"#[\w$.-]+")
_WORDS = {"floordiv": "//", "ceildiv": "/", "mod": "%"}
_NAMES = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.FloorDiv: "floordivs",
    ast.Div: "ceildivs",
    ast.Mod: "mods",
}
JOINED_BY = {"affine.apply": "", "affine.min": "mins", "affine.max": "maxs"}


def expression_of(op: Op) -> Expression | None:
    text = op.statement.text
    if "affine_map" not in text and (alias := _ALIAS.search(text)):
        definition = op.context.alias(op.statement, alias[0])
        text = definition.text if definition else ""
    written = _MAP.search(text)
    if written is None:
        return None
    names = re.findall(r"\w+", f"{written[1]},{written[2] or ''}")
    return _parsed(written[3], tuple(names), JOINED_BY[op.key]) if len(names) == len(op.parsed.uses) else None


@lru_cache(maxsize=256)
def _parsed(results: str, names: tuple[str, ...], joined_by: str) -> Expression | None:
    try:
        listed = ast.parse(re.sub(r"\w+", lambda word: _WORDS.get(word[0], word[0]), f"[{results}]"), mode="eval").body
        expression, *others = (_converted(node, names) for node in getattr(listed, "elts", ()))
    except (SyntaxError, ValueError):
        return None
    for other in others:
        expression = (joined_by, expression, other)
    return expression if joined_by or not others else None


def _converted(node: ast.expr, names: tuple[str, ...]) -> Expression:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.Name(name):
            return (names.index(name),)
        case ast.UnaryOp(ast.USub(), operand):
            return "sub", 0, _converted(operand, names)
        case ast.BinOp(left, operator, right) if type(operator) in _NAMES:
            return _NAMES[type(operator)], _converted(left, names), _converted(right, names)
    raise ValueError("no affine expression")
