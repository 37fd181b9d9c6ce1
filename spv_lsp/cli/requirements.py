"""`spv-lsp requirements`."""


def register(subparsers: object) -> None:
    """Not written yet."""
