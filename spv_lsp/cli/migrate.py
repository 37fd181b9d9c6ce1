"""`spv-lsp migrate`."""


def register(subparsers: object) -> None:
    """Not written yet."""
