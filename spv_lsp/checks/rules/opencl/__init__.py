"""What OpenCL asks of a module, beyond the rules of SPIR-V."""

from spv_lsp.checks.api.rule import Rule
from spv_lsp.checks.rules.opencl import images

RULES: list[Rule] = [
    images.image_not_in_opencl,
]
