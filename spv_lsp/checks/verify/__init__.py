"""What MLIR's verifier rejects, one module per family of ops. Importing this package registers them all."""
