"""What can be typed at a cursor."""
