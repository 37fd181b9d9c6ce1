"""Faults that no tool rejects: the code converts and validates, but does not compute what it says."""

from spv_lsp.checks.api import Rule

RULES: list[Rule] = []
