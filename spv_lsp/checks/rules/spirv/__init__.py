"""The rules of the SPIR-V specification, which hold under every client API."""
