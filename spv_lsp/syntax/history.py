"""Where the syntax that upstream parses by hand differs between releases. What TableGen declares is in the data."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.dialect.model import Dialect


class Era(NamedTuple):
    """The releases that have a piece of syntax."""

    first: int = 0
    last: int = 999

    def includes(self, release: int) -> bool:
        return self.first <= release <= self.last

    def has(self, dialect: Dialect) -> bool:
        return self.includes(dialect.release)


BF16_ELEMENTS = Era(first=21)  # !spirv.array<4 x bf16>
STRUCT_DECORATIONS = Era(first=22)  # !spirv.struct<(f32), Block>
DECORATION_ATTRIBUTES = Era(first=22)  # a member decoration's value is any attribute, and not just an integer
SAMPLED_BUFFERS = Era(last=21)  # a sampled image of dimension Buffer or SubpassData
UNBRACKETED_ENUMS = Era(last=15)  # #spv<vendor AMD>; later, #spirv.vendor<AMD>

# Builtin syntax.
PROPERTIES = Era(first=17)  # "op"() <{...}>
DENSE_ARRAYS = Era(first=16)  # array<i32: 1, 2>; before, [:i32 1, 2]
DENSE_RESOURCES = Era(first=16)  # dense_resource<...>; before, opaque<...>
SCALABLE_GROUPS = Era(last=16)  # vector<[2x2]xf32>

# The eras that can matter to a statement that contains some text. The prefix tells 15 from the rest anyway.
ERAS_BY_WORD = {
    "bf16": (BF16_ELEMENTS,),
    "struct": (STRUCT_DECORATIONS, DECORATION_ATTRIBUTES),
    "sampled_image": (SAMPLED_BUFFERS,),
    "<{": (PROPERTIES,),
    "vector<[": (SCALABLE_GROUPS,),
}

RENAMED_ATTRIBUTES = {"coop_matrix_props": "coop_matrix_props_nv"}
RENAMED_EXTENSIONS = {"SPV_INTEL_blocking_pipes": "SPV_ALTERA_blocking_pipes"}  # Khronos knows other keywords' aliases
RENAMED_KEYS = {"local_size": "workgroup_size"}  # its dense vector became a list too


class OlderFormat(NamedTuple):
    keys: tuple[str, ...]
    era: Era
    format: str


def _named(prefix: str, names: str) -> tuple[str, ...]:
    return tuple(prefix + name for name in names.split())


_ATOMIC = "quoted($memory_scope) {} operands `:` custom<AtomicPointer>($pointer)"
_CHAIN = "$base_ptr `[` {} `]` `:` custom<ChainTypes>($base_ptr)"
_ACCESS = "custom<MemoryAccess>($memory_access, $alignment)"
_MATRIX_ACCESS = "bare($matrix_layout) custom<MemoryAccess>($memory_operand, $alignment)"
_LOADED = "`:` type($pointer) `as` type($result) i32($stride)"
_STORED = "`:` type($pointer) `,` type($object) i32($stride)"

OLDER_FORMATS = (
    OlderFormat(("CompositeConstruct",), Era(last=15), "$constituents `:` custom<Constructed>($constituents, $result)"),
    OlderFormat(
        (
            *_named("Atomic", "And Exchange IAdd IDecrement IIncrement ISub Or SMax SMin UMax UMin Xor"),
            "EXT.AtomicFAdd",
        ),
        Era(last=17),
        _ATOMIC.format("quoted($semantics)"),
    ),
    OlderFormat(
        _named("AtomicCompare", "Exchange ExchangeWeak"),
        Era(last=17),
        _ATOMIC.format("quoted($equal_semantics) quoted($unequal_semantics)"),
    ),
    OlderFormat(
        ("NV.CooperativeMatrixLoad",), Era(last=18), f"$pointer `,` $stride `,` $columnmajor {_ACCESS} {_LOADED}"
    ),
    OlderFormat(
        ("NV.CooperativeMatrixStore",),
        Era(last=18),
        f"$pointer `,` $object `,` $stride `,` $columnmajor {_ACCESS} {_STORED}",
    ),
    OlderFormat(("KHR.CooperativeMatrixLoad",), Era(last=17), f"$pointer `,` $stride `,` {_MATRIX_ACCESS} {_LOADED}"),
    OlderFormat(
        ("KHR.CooperativeMatrixStore",),
        Era(last=17),
        f"$pointer `,` $object `,` $stride `,` {_MATRIX_ACCESS} {_STORED}",
    ),
    OlderFormat(("AccessChain",), Era(last=19), _CHAIN.format("$indices")),
    OlderFormat(("PtrAccessChain", "InBoundsPtrAccessChain"), Era(last=19), _CHAIN.format("$element (`,` $indices^)?")),
    OlderFormat(
        _named(
            "GroupNonUniform",
            "BitwiseAnd BitwiseOr BitwiseXor LogicalAnd LogicalOr LogicalXor FAdd FMax FMin FMul IAdd IMul "
            "SMax SMin UMax UMin",
        ),
        Era(last=19),
        "quoted($execution_scope) quoted($group_operation) $value (`cluster_size` `(` $cluster_size^ `)`)? "
        "`:` type($value) same($value, $result) i32($cluster_size)",
    ),
    OlderFormat(("INTEL.SubgroupBlockRead",), Era(last=19), "pointer($ptr) `:` scalar-pointee($ptr, $value)"),
    OlderFormat(("mlir.loop",), Era(last=20), "(`control` `(` bare($loop_control) `)`)? region"),
    OlderFormat(("mlir.selection",), Era(last=20), "(`control` `(` bare($selection_control) `)`)? region"),
)
_BY_KEY = {key: older for older in OLDER_FORMATS for key in older.keys}


def older_format(key: str, dialect: Dialect) -> str | None:
    older = _BY_KEY.get(key)
    return older.format if older and older.era.has(dialect) else None
