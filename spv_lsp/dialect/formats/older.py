"""The formats of ops that an older release parses by hand, in the language of `spirv.py`."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.dialect.model import Dialect
from spv_lsp.dialect.release_changes import ReleaseRange


class OlderFormat(NamedTuple):
    keys: tuple[str, ...]
    releases: ReleaseRange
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
    OlderFormat(
        ("CompositeConstruct",), ReleaseRange(last=15), "$constituents `:` custom<Constructed>($constituents, $result)"
    ),
    OlderFormat(
        (
            *_named("Atomic", "And Exchange IAdd IDecrement IIncrement ISub Or SMax SMin UMax UMin Xor"),
            "EXT.AtomicFAdd",
        ),
        ReleaseRange(last=17),
        _ATOMIC.format("quoted($semantics)"),
    ),
    OlderFormat(
        _named("AtomicCompare", "Exchange ExchangeWeak"),
        ReleaseRange(last=17),
        _ATOMIC.format("quoted($equal_semantics) quoted($unequal_semantics)"),
    ),
    OlderFormat(
        ("NV.CooperativeMatrixLoad",),
        ReleaseRange(last=18),
        f"$pointer `,` $stride `,` $columnmajor {_ACCESS} {_LOADED}",
    ),
    OlderFormat(
        ("NV.CooperativeMatrixStore",),
        ReleaseRange(last=18),
        f"$pointer `,` $object `,` $stride `,` $columnmajor {_ACCESS} {_STORED}",
    ),
    OlderFormat(
        ("KHR.CooperativeMatrixLoad",), ReleaseRange(last=17), f"$pointer `,` $stride `,` {_MATRIX_ACCESS} {_LOADED}"
    ),
    OlderFormat(
        ("KHR.CooperativeMatrixStore",),
        ReleaseRange(last=17),
        f"$pointer `,` $object `,` $stride `,` {_MATRIX_ACCESS} {_STORED}",
    ),
    OlderFormat(("AccessChain",), ReleaseRange(last=19), _CHAIN.format("$indices")),
    OlderFormat(
        ("PtrAccessChain", "InBoundsPtrAccessChain"), ReleaseRange(last=19), _CHAIN.format("$element (`,` $indices^)?")
    ),
    OlderFormat(
        _named(
            "GroupNonUniform",
            "BitwiseAnd BitwiseOr BitwiseXor LogicalAnd LogicalOr LogicalXor FAdd FMax FMin FMul IAdd IMul "
            "SMax SMin UMax UMin",
        ),
        ReleaseRange(last=19),
        "quoted($execution_scope) quoted($group_operation) $value (`cluster_size` `(` $cluster_size^ `)`)? "
        "`:` type($value) same($value, $result) i32($cluster_size)",
    ),
    OlderFormat(("INTEL.SubgroupBlockRead",), ReleaseRange(last=19), "pointer($ptr) `:` scalar-pointee($ptr, $value)"),
    OlderFormat(("mlir.loop",), ReleaseRange(last=20), "(`control` `(` bare($loop_control) `)`)? region"),
    OlderFormat(("mlir.selection",), ReleaseRange(last=20), "(`control` `(` bare($selection_control) `)`)? region"),
)
_BY_KEY = {key: older for older in OLDER_FORMATS for key in older.keys}


def older_format(key: str, dialect: Dialect) -> str | None:
    older = _BY_KEY.get(key)
    return older.format if older and older.releases.has(dialect) else None
