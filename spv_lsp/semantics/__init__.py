"""What code means beyond one statement: its values, its control flow and its calls."""
