"""What a target allows: its triple, its limits and its client API."""
