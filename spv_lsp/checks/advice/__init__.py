"""Warnings about code that MLIR accepts and a later tool does not. Importing this package registers them all."""
