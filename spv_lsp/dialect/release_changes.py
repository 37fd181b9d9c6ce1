"""Where MLIR's hand-written code differs between releases. What TableGen declares is in the generated data.

Each change is a range of releases, found by asking their mlir-opt. Code asks it, and never compares numbers itself:

    if release_changes.PROPERTIES.has(dialect): ...

Releases 18 and 23 have no data of their own, so a rule that came or went between their neighbours is left out of them.
"""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.dialect.model import Dialect


class ReleaseRange(NamedTuple):
    """The releases that behave in some way. An end that is left out is open."""

    first: int = 0
    last: int = 999

    def includes(self, release: int) -> bool:
        return self.first <= release <= self.last

    def has(self, dialect: Dialect) -> bool:
        return self.first <= dialect.release <= self.last


# The dialect's syntax.
BF16_ELEMENTS = ReleaseRange(first=21)  # !spirv.array<4 x bf16>
STRUCT_DECORATIONS = ReleaseRange(first=22)  # !spirv.struct<(f32), Block>
DECORATION_ATTRIBUTES = ReleaseRange(first=22)  # a member decoration's value may be other than an integer
SAMPLED_BUFFERS = ReleaseRange(last=21)  # a sampled image of dimension Buffer or SubpassData
UNBRACKETED_ENUMS = ReleaseRange(last=15)  # #spv<vendor AMD>; later, #spirv.vendor<AMD>
LEADING_VISIBILITY = ReleaseRange(first=23)  # spirv.func private @f
STRICT_DICTIONARIES = ReleaseRange(first=24)  # an op's own attribute cannot stand in the braces of a declared format
POINTER_VECTORS = ReleaseRange(first=23)  # vector<2x!spirv.ptr<...>>
CHECKED_PARTS = ReleaseRange(first=24)  # a vector inside a type, and a struct's member, must be types of SPIR-V
BARE_SOURCE_ENUMS = ReleaseRange(last=23)  # #gpu<dim x>
BRACKETED_SOURCE_ENUMS = ReleaseRange(first=23)  # #gpu.dim<x>

# Builtin syntax.
PROPERTIES = ReleaseRange(first=17)  # "op"() <{...}>
DENSE_ARRAYS = ReleaseRange(first=16)  # array<i32: 1, 2>; before, [:i32 1, 2]
DENSE_RESOURCES = ReleaseRange(first=16)  # dense_resource<...>; before, opaque<...>
SCALABLE_GROUPS = ReleaseRange(last=16)  # vector<[2x2]xf32>

# The changes that can matter to a statement that contains some text. The prefix tells 15 from the rest anyway.
SYNTAX_BY_WORD = {
    "bf16": (BF16_ELEMENTS,),
    "ptr": (POINTER_VECTORS,),
    "private": (LEADING_VISIBILITY,),
    "public": (LEADING_VISIBILITY,),
    "nested": (LEADING_VISIBILITY,),
    "{": (ReleaseRange(last=STRICT_DICTIONARIES.first - 1),),
    "vector<": (ReleaseRange(last=CHECKED_PARTS.first - 1),),
    "struct": (STRUCT_DECORATIONS, DECORATION_ATTRIBUTES, ReleaseRange(last=CHECKED_PARTS.first - 1)),
    "sampled_image": (SAMPLED_BUFFERS,),
    "<{": (PROPERTIES,),
    "vector<[": (SCALABLE_GROUPS,),
}

RENAMED_ATTRIBUTES = {"coop_matrix_props": "coop_matrix_props_nv"}
RENAMED_EXTENSIONS = {"SPV_INTEL_blocking_pipes": "SPV_ALTERA_blocking_pipes"}  # Khronos knows other keywords' aliases
RENAMED_KEYS = {"local_size": "workgroup_size"}  # its dense vector became a list too

# The verifier.
WHOLE_CONSTITUENTS = ReleaseRange(last=15)  # a vector cannot be constructed from shorter vectors
UNDECLARED_SCALING = ReleaseRange(last=15)  # a scaled matrix is tied to the result in C++
DROPPED_ATTRIBUTES = ReleaseRange(first=17)  # a hand-written parser drops an optional attribute of the wrong kind
IMPORTED_FUNCTIONS = ReleaseRange(first=17)  # a module's function may lack a body if it is imported
UNDECLARED_ATOMICS = ReleaseRange(last=17)  # an atomic's types are tied to its pointer in C++
MIXED_SIGN_FACTORS = ReleaseRange(first=16, last=18)  # the factors of NVIDIA's matrix product may differ in signedness
UNDECLARED_FACTORS = ReleaseRange(first=16, last=17)  # the types of an integer dot product are tied together in C++
MATRIX_OPERANDS = ReleaseRange(first=19)  # the memory operands of a cooperative matrix are checked
GLOBAL_FROM_COMPOSITE = ReleaseRange(first=18)  # a global variable may be initialized with a composite
ARGUMENT_DECORATIONS = ReleaseRange(first=18)  # an argument may have a decoration
ALIASING = ReleaseRange(first=19)  # an argument or a variable with a physical pointer says whether it aliases
MERGE_PLACES_ITSELF = ReleaseRange(last=20)  # a merge op checks where it stands; later its parent and TableGen do
UNDECLARED_GATHER = ReleaseRange(last=20)  # a gather's image and result are checked in C++
UNDECLARED_BFLOAT_CASTS = ReleaseRange(last=21)  # a vector keeps its length in a bfloat conversion by a check in C++
ENTRY_BLOCK_ARGUMENTS = ReleaseRange(first=21)  # a spirv.func's first block takes the arguments of the signature
IMAGE_OPERAND_VALUES = ReleaseRange(first=21)  # the values after image operands are checked
MATRIX_ALIGNMENT = ReleaseRange(first=21)  # a cooperative matrix may be loaded and stored with an alignment
SHAPED_MATRICES = ReleaseRange(first=21)  # a cooperative matrix has a shape, and so may be a dense constant
GLOBAL_FROM_GLOBAL = ReleaseRange(last=21)  # a global variable may be initialized with another
FLOAT_CASTS_CHANGE_WIDTH = ReleaseRange(last=22)  # later, FConvert may turn f16 into bf16
UNSIZED_CONSTRUCTION = ReleaseRange(first=23)  # a runtime array may be constructed from one element
STRUCT_AND_MATRIX_CONSTANTS = ReleaseRange(first=23)  # a list makes a struct, and a dense value a matrix
NESTED_SPEC_COMPOSITES = ReleaseRange(first=23)  # a composite specialization constant may hold another
FETCHED_LEVELS = ReleaseRange(first=23)  # ImageFetch takes Lod, as an integer
CONTROL_ATTRIBUTES = ReleaseRange(first=23)  # spirv.loop_control and spirv.selection_control on any op
PARAMETER_ATTRIBUTES = ReleaseRange(first=23)  # spirv.alignment and spirv.func_param_attr on an argument
CHECKED_MODE_VALUES = ReleaseRange(first=24)  # an execution mode has as many values as the specification says
CHECKED_EXCHANGES = ReleaseRange(first=24)  # the memory semantics of an atomic exchange have one ordering at most
CHECKED_POINTER_VISIBILITY = ReleaseRange(first=24)  # MakePointerVisible and MakePointerAvailable on loads and stores
CHECKED_YIELDS = ReleaseRange(first=24)  # a selection's or a loop's results are what its merge op yields
CHECKED_VECTOR_PARTS = ReleaseRange(first=24)  # a vector is constructed from two parts or more
CHECKED_IMPORTS = ReleaseRange(first=24)  # an imported variable has no initializer
RETURNS_FROM_ANY_FUNCTION = ReleaseRange(first=24)  # spirv.Return is held to the signature of a func.func too

# The verifiers of the source dialects.
SCALABLE_SPLATS = ReleaseRange(first=19)  # a constant of a scalable vector has one value
INTEGER_COMPLEX_CONSTANTS = ReleaseRange(first=18)  # complex.constant may hold integers
POISON_INDICES = ReleaseRange(first=20)  # a position or a shuffle may hold -1
DYNAMIC_VIEW_TYPES = ReleaseRange(first=20)  # what memref.reinterpret_cast gets as a value is ? in its result
STATIC_VIEW_TYPES = ReleaseRange(first=24)  # and what it gets as a number is that number there
VECTOR_ACCESS_RANKS = ReleaseRange(first=21)  # a loaded or stored vector has no more dimensions than its memref
SCALAR_VECTOR_PARTS = ReleaseRange(first=21)  # vector.extract and vector.insert take a scalar, not a 0-D vector
EXACT_VECTOR_PARTS = ReleaseRange(first=24)  # and no vector of one element in place of a scalar

# The serializer, asked through mlir-translate, and for trunk through IREE's
# iree-hal-serialize-all-executables. What came between two releases with data is credited to the one between them.
SIGN_EXTENDED_CONSTANTS = ReleaseRange(last=16)  # it writes -7 : i16 as 0xFFFFFFF9, where SPIR-V wants 0xFFF9
FUNCTION_DECORATIONS = ReleaseRange(first=17)  # it takes a function's attributes for decorations
NARROW_SWITCH_CASES = ReleaseRange(last=22)  # it writes each case of a switch as 32 bits without a sign
# The decorations that it can write anywhere but on a struct's member.
WRITTEN_DECORATIONS = {
    name: ReleaseRange(first=first)
    for first, names in {
        0: """Aliased Binding BuiltIn DescriptorSet Flat Location NonReadable NonWritable NoPerspective
            RelaxedPrecision Restrict""",
        17: "LinkageAttributes",
        18: "AliasedPointer FPFastMathMode NoContraction NoSignedWrap NoUnsignedWrap RestrictPointer",
        20: "CacheControlLoadINTEL CacheControlStoreINTEL Constant FPRoundingMode",
        22: "Block Coherent Index Invariant Patch",
        23: """Alignment AlignmentId BufferBlock CounterBuffer CPacked FuncParamAttr MaxByteOffset MaxByteOffsetId
            Offset SaturatedConversion Volatile XfbBuffer XfbStride""",
    }.items()
    for name in names.split()
}

# --spirv-update-vce.
CHECKED_SIGNATURES = ReleaseRange(first=22)  # it checks signatures
CHECKED_CAPABILITY_VERSIONS = ReleaseRange(first=22)  # it checks the versions of capabilities
CHECKED_SAMPLED_TYPES = ReleaseRange(first=22)  # it checks the sampled type of images

# The conversions to SPIR-V.
WHILE_CONVERTS_TYPES = ReleaseRange(first=20)  # before, the arguments of its regions keep their old types
STRICT_CONVERSIONS = ReleaseRange(first=16)  # it rejects what it cannot emulate; we follow no older conversion
LOWERED_KHR_MATRICES = ReleaseRange(first=18)  # a gpu.mma_matrix becomes Khronos's cooperative matrix, not NVIDIA's
FOLDED_MASKS = ReleaseRange(first=22)  # a vector.constant_mask that is all set or all clear folds to a constant
