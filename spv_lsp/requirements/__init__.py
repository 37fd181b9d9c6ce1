"""What code requires, and whether a target or a device meets it."""
