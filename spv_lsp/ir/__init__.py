"""Ops, regions, blocks, values and symbols, kept up to date as the text changes. Internal."""
