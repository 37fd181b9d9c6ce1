"""The data files that this package reads."""

from pathlib import Path

DATA = Path(__file__).parent / "data"


def shipped(name: str) -> str:
    return (DATA / name).read_text(encoding="utf-8")
