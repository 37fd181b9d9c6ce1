"""The generator of trunk's data. No package has trunk's TableGen records, so it asks the `iree-opt` of a wheel."""
