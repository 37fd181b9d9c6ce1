"""What OpenCL asks of a module, beyond the rules of SPIR-V."""

from spv_lsp.checks.api import Rule
from spv_lsp.checks.rules.opencl import images, kernels, modules, scopes

RULES: list[Rule] = [
    images.image_not_in_opencl,
    modules.not_in_opencl,
    modules.not_in_opencl_as_entry_point,
    modules.not_in_opencl_as_storage_class,
    kernels.signed_in_kernel,
    kernels.built_in_type_in_opencl,
    kernels.kernel_argument,
    scopes.scope_not_allowed_in_opencl,
    scopes.not_in_opencl_for_group,
    scopes.not_in_opencl_for_atomic,
]
