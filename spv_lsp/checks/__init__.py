"""Diagnostics, one module per family. Internal."""
