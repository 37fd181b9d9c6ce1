"""The passes that take a file to SPIR-V: how people write them down, and what each does to a kernel."""
