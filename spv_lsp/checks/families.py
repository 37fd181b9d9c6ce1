"""Every module of checks, in the order in which their rules run. Importing this one registers them all."""

# ruff: noqa: F401, I001
import spv_lsp.checks.codes.syntax
import spv_lsp.checks.rules.mlir.names
import spv_lsp.checks.rules.mlir.declared
import spv_lsp.checks.rules.mlir.relations
import spv_lsp.checks.rules.mlir.blocks
import spv_lsp.checks.rules.mlir.functions
import spv_lsp.checks.rules.mlir.memory
import spv_lsp.checks.rules.mlir.casts
import spv_lsp.checks.rules.mlir.arithmetic
import spv_lsp.checks.rules.mlir.chains
import spv_lsp.checks.rules.mlir.composites
import spv_lsp.checks.rules.mlir.modules
import spv_lsp.checks.rules.mlir.placement
import spv_lsp.checks.rules.mlir.constants
import spv_lsp.checks.rules.mlir.dialect_attributes
import spv_lsp.checks.rules.mlir.groups
import spv_lsp.checks.rules.mlir.images
import spv_lsp.checks.rules.mlir.locations
import spv_lsp.checks.rules.mlir.matrices
import spv_lsp.checks.rules.mlir.structured
import spv_lsp.checks.rules.vulkan.built_ins
import spv_lsp.checks.rules.spirv.structure.control_flow
import spv_lsp.checks.rules.serializer.decorations
import spv_lsp.checks.rules.spirv.structure.entry_points
import spv_lsp.checks.rules.spirv.structure.interfaces
import spv_lsp.checks.rules.target.limits
import spv_lsp.checks.rules.spirv.instructions.memory
import spv_lsp.checks.rules.vulkan.resources
import spv_lsp.checks.engine.target_check
