"""The features for the directives of FileCheck. Each gives nothing outside the comments of a lit test."""
