"""Real devices, read from their exports, and the presets that stand for every device of a version. Internal."""
