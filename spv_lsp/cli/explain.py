"""`spv-lsp explain`."""


def register(subparsers: object) -> None:
    """Not written yet."""
