"""What MLIR's verifier rejects, one module per family of ops. Importing this package registers them all."""

from spv_lsp.checks.verify import declared as declared
from spv_lsp.checks.verify import placement as placement
from spv_lsp.checks.verify import relations as relations
