"""Tell which release of MLIR a text is written for, and move it to a newer one."""
