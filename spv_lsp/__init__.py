"""A language server and checker for the text of MLIR's SPIR-V dialect."""
