"""What becomes of other dialects' ops when they are converted to SPIR-V."""
