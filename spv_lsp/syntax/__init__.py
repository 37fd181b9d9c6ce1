"""From text to the meaning of one statement. Internal."""
