"""What asking cannot find out about trunk: optional attributes, the syntax that goes with them, and some names.

Each change has a line in `tests/releases/trunk_syntax.mlir`, which both `iree-opt` and spv-lsp must accept.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.model import AttributeSpec, Availability, EnumSpec, OpSpec, TypePattern, ValueSpec
from spv_lsp.spec import khronos


class Change(NamedTuple):
    clauses: str = ""  # goes into the format
    before: str = "attr-dict"  # the part of the format that the clauses stand before
    attributes: tuple[AttributeSpec, ...] = ()  # further ones
    like: str = ""  # for a new op: one of the last release to start from
    format: str = ""  # instead of the whole format
    operands: tuple[ValueSpec, ...] | None = None  # instead of the old ones
    results: tuple[ValueSpec, ...] | None = None


def applied(name: str, op_named: Callable[[str], OpSpec | None]) -> OpSpec:
    """An op as trunk has it. `op_named` looks in the last release."""
    change = CHANGES.get(name, Change())
    spec = op_named(change.like or name) or OpSpec(name, name, None)
    text = change.format or spec.format
    if change.clauses:
        if not text or change.before not in text:
            raise DialectError(f"the format of {name} has no '{change.before}' for changes.py to go by")
        text = text.replace(change.before, f"{change.clauses} {change.before}", 1)
    if change.like and (entry := khronos.instruction_named(name)):
        spec = replace(
            spec,
            instruction=spec.instruction and entry.name,
            extended=spec.extended and (spec.extended[0], entry.value),
        )
    return replace(
        spec,
        name=name,
        key=name.removeprefix("spirv."),
        format=text,
        operands=spec.operands if change.operands is None else change.operands,
        results=spec.results if change.results is None else change.results,
        attributes={**spec.attributes, **{attribute.name: attribute for attribute in change.attributes}},
    )


def _each(names: str, change: Change) -> dict[str, Change]:
    """`names` is "arith.addf subf": later ones have the dialect of the first."""
    dialect, _, rest = names.partition(".")
    return {f"{dialect}.{name}": change for name in rest.split()}


def _flag(name: str) -> AttributeSpec:
    return AttributeSpec(name, "unit", optional=True)


_I1, _I32 = (TypePattern("int", (1,), ("i",)),), (TypePattern("int", (32,), ("i",)),)
_STEPS = (TypePattern("index"), TypePattern("int", signs=("i",)))
_BARRIER = (TypePattern("!gpu.named_barrier"),)
_FAST_MATH = AttributeSpec("fastmath", "enum", True, "arith.FastMathFlags")
_FAST_MATH_CLAUSE = "(`fastmath` `` $fastmath^)?"
_ROUNDED = Change(
    "($roundingmode^)?", "(`fastmath`", (AttributeSpec("roundingmode", "enum", True, "arith.RoundingMode"),)
)
_ALIGNED = "(`alignment` `=` $alignment^)?"
_HINTS = "`alignment` `(` $alignment `)` | `nontemporal` `(` $nontemporal `)`"
_VISIBILITY = AttributeSpec("sym_visibility", "string", optional=True)

CHANGES = {
    "spirv.ARM.GraphConstant": Change("`id` `=` $graph_constant_id"),
    **_each("spirv.GL.NClamp GL.SmoothStep", Change(like="spirv.GL.FClamp")),
    "spirv.ExecutionModeId": Change(like="spirv.ExecutionMode", attributes=(AttributeSpec("values", "symbol-array"),)),
    **_each(
        "spirv.ARM.Graph EXT.SpecConstantCompositeReplicate func GlobalVariable module SpecConstant "
        "SpecConstantComposite",
        Change(attributes=(_VISIBILITY,)),
    ),
    **_each("arith.addf subf mulf divf", _ROUNDED),
    **_each("arith.extui uitofp index_castui", Change("(`nneg` $nonNeg^)?", attributes=(_flag("nonNeg"),))),
    "arith.convertf": Change(like="arith.truncf"),
    "arith.flush_denormals": Change(like="arith.negf"),
    "arith.maximumnumf": Change(like="arith.maxnumf"),
    "arith.minimumnumf": Change(like="arith.minnumf"),
    "arith.subui_extended": Change(like="arith.addui_extended"),
    "func.call": Change("(properties)?"),
    "func.call_indirect": Change("(`arg_attrs` `=` $arg_attrs^ (`,`)?)? (`res_attrs` `=` $res_attrs^)?"),
    "gpu.ballot": Change(
        format="$predicate attr-dict `:` type($result)",
        operands=(ValueSpec("predicate", _I1, fixed_type="i1"),),
        results=(ValueSpec("result", (TypePattern("int", signs=("i",)),)),),
    ),
    "gpu.barrier": Change(
        "oilist(`named` `(` $named_barrier `:` type($named_barrier) `)` | `memfence` $address_spaces | `scope` $scope)",
        attributes=(
            AttributeSpec("address_spaces", "array", True),
            AttributeSpec("scope", "enum", True, "gpu.BarrierScope"),
        ),
        operands=(ValueSpec("named_barrier", _BARRIER, "optional"),),
    ),
    "gpu.initialize_named_barrier": Change(
        format="$member_count attr-dict `:` type($member_count) `->` type($result)",
        operands=(ValueSpec("member_count", _I32),),
        results=(ValueSpec("result", _BARRIER),),
    ),
    "gpu.subgroup_mma_compute": Change("oilist(`a_transpose` $a_transpose | `b_transpose` $b_transpose)"),
    **_each(
        "gpu.subgroup_mma_load_matrix subgroup_mma_store_matrix",
        Change("`leadDimension` $leadDimension (`transpose` $transpose^)?"),
    ),
    "math.fma": _ROUNDED,
    **_each("math.isfinite isinf isnan isnormal", Change(_FAST_MATH_CLAUSE)),
    **_each("memref.alloc alloca realloc", Change(_ALIGNED)),
    "memref.load": Change(
        f"oilist({_HINTS} | `invariant` `(` $invariant `)`)", attributes=(AttributeSpec("invariant", "bool", True),)
    ),
    "memref.store": Change(f"oilist({_HINTS})"),
    **_each("vector.compressstore expandload gather maskedload maskedstore scatter", Change(_ALIGNED)),
    **_each("vector.load store", Change("oilist(`alignment` `=` $alignment | `nontemporal` `=` $nontemporal)")),
    "vector.extract_strided_slice": Change("`offsets` `=` $offsets `,` `sizes` `=` $sizes `,` `strides` `=` $strides"),
    "vector.insert_strided_slice": Change("`offsets` `=` $offsets `,` `strides` `=` $strides"),
    "vector.multi_reduction": Change(_FAST_MATH_CLAUSE, attributes=(_FAST_MATH,)),
    "vector.step": Change(results=(ValueSpec("result", (TypePattern("vector", elements=_STEPS, ranks=(1, 1)),)),)),
    "vector.scan": Change("`reduction_dim` `=` $reduction_dim `,` `inclusive` `=` $inclusive"),
}

NEW_ENUMS = (EnumSpec("gpu.BarrierScope", "barrier scope", "barrier_scope", False, {}),)  # asking fills in the keywords

# Where Khronos's grammar has no names, or our rules know the operands of a related op by others.
OPERAND_NAMES = {
    "spirv.ExperimentalML.Call": ["parameters"],
    "spirv.InBoundsAccessChain": ["base_ptr", "indices"],
    "spirv.INTEL.MaskedGather": ["ptr_vector", "alignment", "mask", "fill_empty"],
    "spirv.INTEL.MaskedScatter": ["ptr_vector", "alignment", "mask", "input_vector"],
    "spirv.Tosa.Select": ["condition", "true_value", "false_value"],
}

# What the grammar leaves unsaid of a whole instruction set. Asking corrects it, but for TOSA: its ops stand only in a
# graph, which requires as much itself. So that entry follows upstream's TableGen class.
GROUP_AVAILABILITY = {
    "CL": Availability(capabilities=("Kernel",)),
    "GL": Availability(capabilities=("Shader",)),
    "Tosa": Availability((1, 5), None, ("GraphARM",), ("SPV_ARM_graph",)),
}
