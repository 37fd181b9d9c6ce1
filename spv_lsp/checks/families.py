"""Every module of checks. Importing this one registers them all."""

from spv_lsp.checks import advice as advice
from spv_lsp.checks import names as names
from spv_lsp.checks import release_messages as release_messages
from spv_lsp.checks import target as target
from spv_lsp.checks import verify as verify
