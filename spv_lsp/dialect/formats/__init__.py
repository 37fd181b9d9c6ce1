"""The syntax of ops, in TableGen's assemblyFormat language: as upstream declares it, and as we write it down."""
