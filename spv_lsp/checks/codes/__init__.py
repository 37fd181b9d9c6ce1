"""The codes that several modules give. Any other code stands beside its rule."""
