"""Where the lark grammars are: inside an installed package, and beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
FOLDER = _PACKAGE / "grammar" if (_PACKAGE / "grammar").is_dir() else _PACKAGE.parent / "grammar"


def grammar_text(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")
