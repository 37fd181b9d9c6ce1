"""A module's requirements and the target at a position."""
