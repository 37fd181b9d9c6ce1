"""Lower a text with the user's own compiler, and check what it gives. This runs only when the user asks."""
