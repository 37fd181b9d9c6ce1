"""Fixes and rewrites, for the editor and the command line alike."""
