"""Makes the tables in ../data by asking mlir-opt to convert small functions."""
