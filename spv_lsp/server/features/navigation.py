"""Definitions, references and highlights."""
