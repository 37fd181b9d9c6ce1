"""Rewrite one statement in the syntax of a newer release."""
