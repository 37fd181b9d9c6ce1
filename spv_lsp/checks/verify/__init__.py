"""What MLIR's verifier rejects, one module per family of ops. Importing this package registers them all."""

from spv_lsp.checks.verify import arithmetic as arithmetic
from spv_lsp.checks.verify import blocks as blocks
from spv_lsp.checks.verify import casts as casts
from spv_lsp.checks.verify import chains as chains
from spv_lsp.checks.verify import composites as composites
from spv_lsp.checks.verify import constants as constants
from spv_lsp.checks.verify import declared as declared
from spv_lsp.checks.verify import dialect_attributes as dialect_attributes
from spv_lsp.checks.verify import functions as functions
from spv_lsp.checks.verify import groups as groups
from spv_lsp.checks.verify import images as images
from spv_lsp.checks.verify import locations as locations
from spv_lsp.checks.verify import matrices as matrices
from spv_lsp.checks.verify import memory as memory
from spv_lsp.checks.verify import modules as modules
from spv_lsp.checks.verify import placement as placement
from spv_lsp.checks.verify import relations as relations
from spv_lsp.checks.verify import structured as structured
