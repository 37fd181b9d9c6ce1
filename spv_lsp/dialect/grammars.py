"""Where the lark grammars are: inside an installed package, and beside it in a checkout."""

from pathlib import Path


def grammar_text(name: str) -> str:
    package = Path(__file__).resolve().parents[1]
    folder = package / "grammar" if (package / "grammar").is_dir() else package.parent / "grammar"
    return (folder / name).read_text(encoding="utf-8")
