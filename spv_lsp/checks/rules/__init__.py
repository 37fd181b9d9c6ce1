"""Every rule, in the order in which they run, filed by whose rule it is.

All op rules run before the context rules. The first rule that finds an error ends an op's checks; warnings end nothing.
"""

from functools import cache

from spv_lsp.checks import codes
from spv_lsp.checks.api import Code, Rule
from spv_lsp.checks.codes.environments import API_NOT_NAMED
from spv_lsp.checks.rules import behaviour, lowering, mlir, opencl, serializer, target, vulkan
from spv_lsp.checks.rules.spirv import instructions, structure

RULES: list[Rule] = [
    *mlir.RULES,
    *behaviour.OF_KERNELS,  # an error about a kernel's conversion must not hide them
    *lowering.RULES,
    *serializer.RULES,
    *structure.RULES,
    *instructions.RULES,
    *vulkan.RULES,
    *opencl.RULES,
    *target.RULES,
    *behaviour.RULES,
]


@cache
def all_codes() -> dict[str, Code]:
    """By name, in the order of the alphabet."""
    found = {*codes.CODES, API_NOT_NAMED, *(code for rule in RULES for code in rule.emits)}
    return {code.name: code for code in sorted(found, key=lambda code: code.name)}
