"""Reads the comments of a lit test: its RUN lines and the directives of FileCheck."""
