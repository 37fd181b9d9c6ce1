"""Settings, from spv-lsp.toml, the editor and the command line. Internal."""
