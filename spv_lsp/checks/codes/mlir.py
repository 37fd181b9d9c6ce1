"""The codes of MLIR's verifier that several modules give."""

from __future__ import annotations

from spv_lsp.checks.api.code import Code
from spv_lsp.text.diagnostic import Severity

ALIASING_DECORATION = Code(
    "aliasing-decoration",
    Severity.ERROR,
    """A pointer into a `PhysicalStorageBuffer` must say whether others may point to the same memory. An argument is
    `Aliased` or `Restrict`; an argument or variable that points to such a pointer is `AliasedPointer` or
    `RestrictPointer`.""",
    spec=["SPIR-V dialect"],
)
TYPE_NOT_ALLOWED = Code(
    "type-not-allowed",
    Severity.ERROR,
    """Each op works on certain types only: an integer op takes no floats, a vector has 2, 3, 4, 8 or 16 components,
    and `index` and `tensor` are no SPIR-V types. Use the op that is made for the type, or convert the value first.""",
    spec=["SPIR-V dialect"],
)
MISSING_ATTRIBUTE = Code(
    "missing-attribute",
    Severity.ERROR,
    """The op cannot do without this attribute. An op's own syntax usually has a place for it, so this is mostly seen
    in the generic form.""",
    spec=["SPIR-V dialect"],
)
INVALID_ATTRIBUTE = Code(
    "invalid-attribute",
    Severity.ERROR,
    """The attribute's value is of the wrong kind or out of range, or the attribute does not belong where it stands.
    An integer without a type is an `i64`, and most of the dialect's attributes want an `i32`.""",
    spec=["SPIR-V dialect"],
)
UNDEFINED_SYMBOL = Code(
    "undefined-symbol",
    Severity.ERROR,
    """The nearest module defines no symbol of that name. The definition may come before or after the use, but not in
    a module further out.""",
    spec=["MLIR"],
)
UNDEFINED_ALIAS = Code(
    "undefined-alias",
    Severity.ERROR,
    """`!name` and `#name` stand for a type or an attribute that the top level of the file defines earlier. Only an
    alias that is the whole location of an op or an argument may be defined after its use. Each part of a file with
    `// -----` lines has its own aliases.""",
    spec=["MLIR"],
)
WRONG_STORAGE_CLASS = Code(
    "wrong-storage-class",
    Severity.ERROR,
    """The op takes or makes pointers of certain storage classes only. `spirv.Variable` is for `Function` storage,
    and `spirv.GlobalVariable` for the rest; a cast to or from `Generic` has `Workgroup`, `CrossWorkgroup` or
    `Function` on its other side.""",
    spec=["SPIR-V dialect"],
)
INVALID_MEMORY_ACCESS = Code(
    "invalid-memory-access",
    Severity.ERROR,
    """An alignment and the memory operand `Aligned` go together: neither stands without the other. A cooperative
    matrix's load cannot make a pointer available, nor its store make one visible.""",
    spec=["SPIR-V dialect"],
)
MISPLACED_OP = Code(
    "misplaced-op",
    Severity.ERROR,
    """Some ops belong directly in a module (functions, global variables, entry points), some in a function (calls,
    branches, `mlir.addressof`), and some in one particular op. A `spirv.module` and its functions hold SPIR-V ops
    only.""",
    spec=["SPIR-V dialect"],
)
CONSTITUENT_MISMATCH = Code(
    "constituent-mismatch",
    Severity.ERROR,
    """A composite is made of one constituent for each of its members, with that member's type. A vector can also be
    put together from shorter vectors, and a cooperative matrix is filled from one scalar.""",
    spec=["SPIR-V dialect"],
)
INVALID_REGION = Code(
    "invalid-region",
    Severity.ERROR,
    """The blocks of a region do not have the layout that its op asks for. Nothing branches to a region's first
    block. A module has one block. A selection has a header block first and a merge block last; a loop has an entry
    block, a header block, and at the end a continue block and a merge block.""",
    spec=["SPIR-V dialect"],
)
ARGUMENT_MISMATCH = Code(
    "argument-mismatch",
    Severity.ERROR,
    """A branch passes one value for each argument of its block, and a call one for each argument of its function,
    with exactly that argument's type. A function's first block takes the arguments of its signature.""",
    spec=["SPIR-V dialect"],
)
INCONSISTENT_TYPES = Code(
    "inconsistent-types",
    Severity.ERROR,
    """Each of the op's types is allowed, but they do not go together: one follows from another, as a loaded value's
    type follows from the pointer's. The message names the type that follows.""",
    spec=["SPIR-V dialect"],
)
SHAPE_MISMATCH = Code(
    "shape-mismatch",
    Severity.ERROR,
    """The numbers of components, rows or columns of the op's operands and result do not fit together. SPIR-V never
    broadcasts a scalar or drops a component by itself.""",
    spec=["SPIR-V dialect"],
)
INVALID_SCOPE = Code(
    "invalid-scope",
    Severity.ERROR,
    """An op that works across invocations is defined for certain execution scopes only: `Subgroup`, and for most
    of them `Workgroup`.""",
    spec=["SPIR-V dialect"],
)
UNSUITABLE_IMAGE = Code(
    "unsuitable-image",
    Severity.ERROR,
    """An image's type says how it can be used: its dimensionality, whether it is multisampled, and whether it is for
    a sampler or for storage. This op cannot work on an image of this type.""",
    spec=["SPIR-V dialect"],
)
INVALID_IMAGE_OPERANDS = Code(
    "invalid-image-operands",
    Severity.ERROR,
    """The image operands in brackets must suit the op and the image, and each is followed by its own values: one for
    `Bias` or `Lod`, two for `Grad`.""",
    spec=["SPIR-V dialect"],
)
UNDEFINED_VALUE = Code(
    "undefined-value",
    Severity.ERROR,
    """No argument or result of that name is visible here. A value that is defined inside a region, such as the body of
    a `spirv.mlir.loop`, cannot be named outside it. The name is reported once, with links to its other uses.""",
    spec=["MLIR"],
)
REDEFINED_VALUE = Code(
    "redefined-value",
    Severity.ERROR,
    """A value is defined once and never assigned again, and a nested region cannot reuse a name that it sees. Give the
    new value a new name.""",
    spec=["MLIR"],
)
TYPE_MISMATCH = Code(
    "type-mismatch",
    Severity.ERROR,
    """An op states the types of its operands, and each must be exactly the type that the value was defined with.
    Nothing is converted implicitly. Mend whichever of the two is wrong, or convert the value.""",
    spec=["MLIR"],
)
USE_BEFORE_DEFINITION = Code(
    "use-before-definition",
    Severity.ERROR,
    """A definition must dominate its uses: every path to a use passes through it first. Move the definition up, or
    pass the value to the block as an argument.""",
    spec=["MLIR"],
)
ISOLATED_VALUE = Code(
    "isolated-value",
    Severity.ERROR,
    """A function or a module cannot use the values that are defined around it. Define the value inside, pass it as an
    argument, or make it a global variable or a specialization constant.""",
    spec=["MLIR"],
)
NOT_CONSTANT = Code(
    "not-constant",
    Severity.ERROR,
    """The operand must be known when the module is compiled, as the index of a struct's member, a cluster size and an
    initializer must. MLIR looks only at the op that defines it: it folds nothing, and `arith.constant` does not
    count.""",
    spec=["SPIR-V dialect"],
)
WRONG_SYMBOL_KIND = Code(
    "wrong-symbol-kind",
    Severity.ERROR,
    """The symbol exists, but it is not the kind of thing that this op refers to. `mlir.addressof` takes a global
    variable, `mlir.referenceof` a specialization constant, and a call or an entry point a `spirv.func`.""",
    spec=["SPIR-V dialect"],
)

RETURN_MISMATCH = Code(
    "return-mismatch",
    Severity.ERROR,
    """What a function returns, and what a call of it yields, must be the results that its signature declares.
    `spirv.Return` is for a function without a result, and `spirv.ReturnValue` for one with. Likewise each region of an
    `scf.for`, `scf.if` or `scf.while` must hand back the types that its op declares.""",
    spec=["SPIR-V dialect"],
)

INVALID_CLUSTER_SIZE = Code(
    "invalid-cluster-size",
    Severity.ERROR,
    "A `ClusteredReduce` needs a cluster size, and a cluster size is a constant power of two.",
    spec=["SPIR-V dialect"],
)

INVALID_CAST = Code(
    "invalid-cast",
    Severity.ERROR,
    """`Bitcast` changes the type and keeps the number of bits. `FConvert`, `SConvert` and `UConvert` change the
    width. A pointer converts to or from an integer only if the module's addressing model makes it physical. The
    casts of `arith`, `vector` and `memref` each change one thing too, and the message names it.""",
    spec=["SPIR-V dialect"],
)

INVALID_CONSTANT = Code(
    "invalid-constant",
    Severity.ERROR,
    """A constant's value must fit its type. A number has the result's own type. A `dense` value has it too, or fills
    an array with as many scalars. A list in brackets makes an array. A specialization constant is one bool, integer
    or float.""",
    spec=["SPIR-V dialect"],
)

MISSING_TERMINATOR = Code(
    "missing-terminator",
    Severity.ERROR,
    """Control never falls out of a block. Its last op says where to go next: a branch, a return, `mlir.merge`,
    `Kill` or `Unreachable`. A region of an `scf` op with results ends with `scf.yield`.""",
    spec=["MLIR"],
)
