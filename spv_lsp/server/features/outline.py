"""Symbols, folding and selection ranges."""
