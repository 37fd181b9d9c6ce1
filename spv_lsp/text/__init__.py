"""Source text, positions and spelling. Internal."""
