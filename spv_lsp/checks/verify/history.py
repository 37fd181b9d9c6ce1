"""The rules of MLIR's verifier that not every release has. No rule looks at the release in any other way."""

from __future__ import annotations

from enum import Enum, unique

from spv_lsp.syntax.form import Form

_ALWAYS = 1000


@unique
class Era(Enum):
    """What the verifier does, from a first to a last release."""

    VARIABLE_ALIASING = 19, _ALWAYS, "a variable that holds a physical pointer says whether it aliases"
    ARGUMENT_DECORATIONS = 19, _ALWAYS, "arguments have decorations, and a physical pointer needs one"
    IMPORTED_FUNCTIONS = 17, _ALWAYS, "a module's function may lack a body if it is imported"
    GLOBAL_FROM_GLOBAL = 15, 21, "a global variable may be initialized with another"
    GLOBAL_FROM_COMPOSITE = 19, _ALWAYS, "a global variable may be initialized with a composite"
    NESTED_SPEC_COMPOSITES = 23, _ALWAYS, "a specialization constant's constituent may be a composite"
    IMAGE_OPERAND_VALUES = 21, _ALWAYS, "the values after image operands are checked"
    MATRIX_ALIGNMENT = 21, _ALWAYS, "a cooperative matrix may be loaded and stored with an alignment"
    SPLAT_MATRIX = 21, _ALWAYS, "a cooperative matrix may be a constant"
    MERGE_PLACES_ITSELF = 15, 20, "a merge op checks where it stands; later its parent and TableGen do"
    ENTRY_BLOCK_ARGUMENTS = 21, _ALWAYS, "a spirv.func's first block takes the arguments of the signature"

    def covers(self, op: Form) -> bool:
        first, last, _ = self.value
        return bool(first <= op.dialect.release <= last)
