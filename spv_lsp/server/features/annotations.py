"""Semantic tokens and inlay hints."""
