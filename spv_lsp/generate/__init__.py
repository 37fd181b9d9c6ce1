"""The programs that write the shipped data. Analysis needs none of them."""
