"""Finds out what converted ops compute, by running them."""
