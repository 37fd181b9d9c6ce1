"""The language server: the only layer that knows LSP. Internal."""
