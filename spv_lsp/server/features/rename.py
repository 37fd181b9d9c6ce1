"""Rename."""
