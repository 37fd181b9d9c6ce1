"""`spv-lsp format`."""


def register(subparsers: object) -> None:
    """Not written yet."""
