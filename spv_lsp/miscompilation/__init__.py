"""Where the conversion to SPIR-V succeeds, and changes what the code computes."""
