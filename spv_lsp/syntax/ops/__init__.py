"""Read an op by its format."""
