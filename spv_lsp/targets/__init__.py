"""What an op, type or attribute requires, and what a target allows. Internal."""
