"""Warnings about code that MLIR accepts and a later tool does not. Importing this package registers them all."""

from spv_lsp.checks.advice import built_ins as built_ins
from spv_lsp.checks.advice import control_flow as control_flow
from spv_lsp.checks.advice import decorations as decorations
from spv_lsp.checks.advice import entry_points as entry_points
from spv_lsp.checks.advice import interfaces as interfaces
from spv_lsp.checks.advice import limits as limits
from spv_lsp.checks.advice import memory as memory
from spv_lsp.checks.advice import syntax_codes as syntax_codes
from spv_lsp.checks.advice import vulkan as vulkan
