"""Rewrite a statement of an older release in the syntax of a newer one. Internal."""
