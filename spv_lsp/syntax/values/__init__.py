"""Read types, attributes and locations."""
