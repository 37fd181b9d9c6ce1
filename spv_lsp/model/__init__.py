"""What a statement means once it is parsed: its op, its types and its attributes."""
