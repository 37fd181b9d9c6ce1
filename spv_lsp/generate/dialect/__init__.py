"""Generates the data files from the facts that MLIR, Khronos and LunarG publish."""
