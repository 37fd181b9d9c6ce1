- id: spv-lsp-check
  name: spv-lsp check
  description: Check SPIR-V dialect code, and whether its target allows it.
  entry: spv-lsp check --force-exclude
  language: python
  files: (?i)\.mlir$
  require_serial: true

- id: spv-lsp-format
  name: spv-lsp format
  description: Indent and space MLIR files as mlir-opt prints them.
  entry: spv-lsp format --force-exclude
  language: python
  files: (?i)\.mlir$
  require_serial: true
