"""Where MLIR's verifier differs between releases. No rule looks at the release in any other way.

Release 18 has no data of its own, so a rule that came or went between 17 and 19 is left out of it.
"""

from __future__ import annotations

from enum import Enum, unique

from spv_lsp.dialect.model import Relation
from spv_lsp.syntax.form import Form

_ALWAYS = 1000


@unique
class Era(Enum):
    """What the verifier does, from a first to a last release."""

    WHOLE_CONSTITUENTS = 15, 15, "a vector cannot be constructed from shorter vectors"
    UNDECLARED_SCALING = 15, 15, "a scaled matrix is tied to the result in C++"
    DROPPED_ATTRIBUTES = 17, _ALWAYS, "a hand-written parser drops an optional attribute of the wrong kind"
    IMPORTED_FUNCTIONS = 17, _ALWAYS, "a module's function may lack a body if it is imported"
    UNDECLARED_ATOMICS = 15, 17, "an atomic's types are tied to its pointer in C++"
    MIXED_SIGN_FACTORS = 16, 18, "the factors of NVIDIA's matrix product may differ in signedness"
    UNDECLARED_FACTORS = 16, 17, "the types of an integer dot product are tied together in C++"
    MATRIX_OPERANDS = 19, _ALWAYS, "the memory operands of a cooperative matrix are checked"
    GLOBAL_FROM_COMPOSITE = 18, _ALWAYS, "a global variable may be initialized with a composite"
    ARGUMENT_DECORATIONS = 18, _ALWAYS, "an argument may have a decoration"
    ALIASING = 19, _ALWAYS, "an argument or a variable with a physical pointer says whether it aliases"
    MERGE_PLACES_ITSELF = 15, 20, "a merge op checks where it stands; later its parent and TableGen do"
    UNDECLARED_GATHER = 15, 20, "a gather's image and result are checked in C++"
    UNDECLARED_BFLOAT_CASTS = 15, 21, "a vector keeps its length in a bfloat conversion by a check in C++"
    ENTRY_BLOCK_ARGUMENTS = 21, _ALWAYS, "a spirv.func's first block takes the arguments of the signature"
    IMAGE_OPERAND_VALUES = 21, _ALWAYS, "the values after image operands are checked"
    MATRIX_ALIGNMENT = 21, _ALWAYS, "a cooperative matrix may be loaded and stored with an alignment"
    SHAPED_MATRICES = 21, _ALWAYS, "a cooperative matrix has a shape, and so may be a dense constant"
    GLOBAL_FROM_GLOBAL = 15, 21, "a global variable may be initialized with another"

    def covers(self, op: Form) -> bool:
        first, last, _ = self.value
        return bool(first <= op.dialect.release <= last)


# Relations that TableGen declares today, and that older releases verify by hand. By a part of the op's key.
_UNDECLARED = (
    (Era.UNDECLARED_ATOMICS, "Atomic", [Relation("pointee-of", ("pointer", name)) for name in ("value", "comparator")]),
    (Era.UNDECLARED_ATOMICS, "Exchange", [Relation("pointee-of", ("pointer", "result"))]),
    (Era.UNDECLARED_FACTORS, "Dot", [Relation("same-type", ("vector1", "vector2"))]),
    (Era.UNDECLARED_FACTORS, "DotAccSat", [Relation("same-type", ("accumulator", "result"))]),
    (
        Era.UNDECLARED_GATHER,
        "ImageDrefGather",
        [
            Relation("image-is", ("sampled_image",), ("Dim", "Dim2D", "Cube", "Rect")),
            Relation("image-is", ("sampled_image",), ("ImageSamplingInfo", "SingleSampled")),
            Relation("matches-sampled-type", ("sampled_image", "result")),
        ],
    ),
    (Era.UNDECLARED_SCALING, "MatrixTimesScalar", [Relation("same-type", ("matrix", "result"))]),
)


def undeclared_relations(op: Form) -> list[Relation]:
    return [
        relation for era, part, relations in _UNDECLARED if part in op.key and era.covers(op) for relation in relations
    ]
