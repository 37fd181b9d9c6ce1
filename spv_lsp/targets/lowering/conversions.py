"""Which SPIR-V ops each gpu, arith and memref op becomes. Learnt by running MLIR's conversions."""

from __future__ import annotations

import re
from typing import NamedTuple

from spv_lsp.dialect import release_changes
from spv_lsp.dialect.model import Dialect
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import BOOL, UNKNOWN, FunctionType, ShapedType, Type, VectorType, scalar_of


class ConversionKey(NamedTuple):
    """All that the conversion of an op depends on."""

    name: str
    words: frozenset[str]  # its kind, mode or predicate, and "uniform", "cluster", "strided", "trivial"
    types: tuple[Type, ...]  # a memref has no shape here


class Conversion(NamedTuple):
    ops: tuple[str, ...] = ()  # without the dialect's prefix
    obstacle: str | None = None
    group_operation: str | None = None
    built_in: str | None = None
    is_unsigned: bool = False  # such an op gives wrong results on widened integers, so they are not emulated


def _table(text: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in text.split())


_ARITH = _table("""addf:FAdd subf:FSub mulf:FMul divf:FDiv remf:FRem negf:FNegate addi:IAdd subi:ISub muli:IMul
    divsi:SDiv divui:UDiv remsi:UMod remui:UMod andi:BitwiseAnd ori:BitwiseOr xori:BitwiseXor shli:ShiftLeftLogical
    shrsi:ShiftRightArithmetic shrui:ShiftRightLogical select:Select constant:Constant extf:FConvert truncf:FConvert
    extsi:SConvert extui:UConvert trunci:SConvert fptosi:ConvertFToS fptoui:ConvertFToU sitofp:ConvertSToF
    uitofp:ConvertUToF index_cast:SConvert index_castui:UConvert bitcast:Bitcast""")
_LOGICAL = _table("""andi:LogicalAnd ori:LogicalOr xori:LogicalNotEqual extsi:Select extui:Select uitofp:Select
    select:Select constant:Constant""")
# For a shader, and for a kernel.
_EXTENDED = _table("""maxsi:GL.SMax/CL.s_max maxui:GL.UMax/CL.u_max minsi:GL.SMin/CL.s_min minui:GL.UMin/CL.u_min
    maximumf:GL.FMax/CL.fmax maxnumf:GL.FMax/CL.fmax minimumf:GL.FMin/CL.fmin minnumf:GL.FMin/CL.fmin""")
_RELATIONS = _table("eq:Equal ne:NotEqual lt:LessThan le:LessThanEqual gt:GreaterThan ge:GreaterThanEqual")
_PREDICATES = {
    "cmpi": {"eq": "IEqual", "ne": "INotEqual"}
    | {f"{s}{word}": f"{s.upper()}{op}" for s in "su" for word, op in _RELATIONS.items() if word[0] in "lg"},
    "cmpf": {
        f"{o}{word}": f"F{kind}{op}" for o, kind in (("o", "Ord"), ("u", "Unord")) for word, op in _RELATIONS.items()
    },
}
_REDUCTIONS = _table("""add:?Add mul:?Mul minsi:SMin minui:UMin maxsi:SMax maxui:UMax minnumf:FMin maxnumf:FMax
    minimumf:FMin maximumf:FMax and: or: xor:""")
_SHUFFLES = _table("xor:ShuffleXor idx:Shuffle up:ShuffleUp down:ShuffleDown")
_BUILT_INS = _table("""thread_id:LocalInvocationId block_id:WorkgroupId grid_dim:NumWorkgroups
    global_id:GlobalInvocationId subgroup_id:SubgroupId num_subgroups:NumSubgroups subgroup_size:SubgroupSize
    lane_id:SubgroupLocalInvocationId""")
_PLAIN = _table("gpu.barrier:ControlBarrier gpu.func:func memref.load:Load memref.store:Store")

# The keywords that matter, for each op that has any.
_WORDS: dict[str, frozenset[str]] = {
    **{f"arith.{name}": frozenset(predicates) for name, predicates in _PREDICATES.items()},
    **dict.fromkeys(("gpu.all_reduce", "gpu.subgroup_reduce"), frozenset([*_REDUCTIONS, "uniform"])),
    "gpu.shuffle": frozenset(_SHUFFLES),
}
_KNOWN = frozenset(
    [*_WORDS, *_PLAIN, "gpu.rotate", *(f"arith.{n}" for n in (*_ARITH, *_EXTENDED)), *(f"gpu.{n}" for n in _BUILT_INS)]
)
_words = re.compile(r'"[^"]*"|//.*|loc\(.*|([a-z]+\b)(?!\s*=)|\w+').findall
_cluster = re.compile(r"cluster(?:\s*\(\s*|_)size\s*=\s*(\d+)").search
_stride = re.compile(r"(?:,\s*|cluster_)stride\s*=\s*(\d+)").search


def conversion_key_of(parsed: ParsedOp) -> ConversionKey | None:
    """None for an op that we do not follow, or cannot read."""
    if parsed.name not in _KNOWN or parsed.errors or not parsed.complete:
        return None
    if not release_changes.STRICT_CONVERSIONS.has(parsed.dialect):
        return None
    if conversion_key_of not in parsed.memo:
        rest = parsed.template[parsed.span.end + parsed.template.startswith('"', parsed.span.end) :]
        words = {*_WORDS[parsed.name].intersection(_words(rest))} if parsed.name in _WORDS else set()
        if parsed.name == "gpu.subgroup_reduce" and (cluster := _cluster(rest)):
            stride = _stride(rest)
            words.add("trivial" if cluster[1] == "1" else "strided" if stride and stride[1] != "1" else "cluster")
        types = tuple(dict.fromkeys(map(_without_shape, _written_types(parsed))))
        is_readable = UNKNOWN not in types and not any(found.kind == "tensor" for found in types)
        parsed.memo[conversion_key_of] = ConversionKey(parsed.name, frozenset(words), types) if is_readable else None
    recipe: ConversionKey | None = parsed.memo[conversion_key_of]
    return recipe


def _written_types(parsed: ParsedOp) -> list[Type]:
    """Those of the operands and results, or of a function's arguments."""
    if parsed.signature:
        return list(parsed.signature.parts)
    if parsed.spec or parsed.is_generic:
        return [*(use.type for use in parsed.uses), *(parsed.results or ())]
    outermost: list[Type] = []
    start = len(parsed.template)
    for mark in reversed(parsed.marks):  # inner marks come before those around them
        if mark.kind in ("type", "attribute") and mark.span.end <= start:
            start = mark.span.start
            if mark.kind == "type" and parsed.template.count("{", 0, start) == parsed.template.count("}", 0, start):
                outermost[:0] = mark.subject.parts if isinstance(mark.subject, FunctionType) else [mark.subject]
    return outermost


def _without_shape(of: Type) -> Type:
    if isinstance(of, ShapedType):
        return ShapedType(of.name, None, of.element, ", ..." if of.rest else "", of.storage_class)
    return of


def conversion_of(recipe: ConversionKey, dialect: Dialect, is_kernel: bool) -> Conversion | None:
    """None where this release's conversion is not known."""
    copy_key, _, name = recipe.name.partition(".")
    if recipe.name in _PLAIN:
        return Conversion((_PLAIN[recipe.name],))
    if copy_key == "arith":
        return _arithmetic(name, recipe, is_kernel)
    if name in _BUILT_INS:
        return Conversion(("Load",), built_in=_BUILT_INS[name])
    if name == "rotate":
        return Conversion(("GroupNonUniformRotateKHR",)) if release_changes.LOWERED_ROTATIONS.has(dialect) else None
    if name == "shuffle":
        return _shuffle(next(iter(recipe.words)), dialect) if len(recipe.words) == 1 else None
    return _reduction(recipe, dialect) if recipe.types else None


def _shuffle(mode: str, dialect: Dialect) -> Conversion:
    if mode in ("up", "down") and not release_changes.LOWERED_RELATIVE_SHUFFLES.has(dialect):
        return Conversion(obstacle=f"gpu.shuffle cannot be lowered: MLIR {dialect.release} has no pattern for '{mode}'")
    return Conversion((f"GroupNonUniform{_SHUFFLES[mode]}",))


def _arithmetic(name: str, recipe: ConversionKey, is_kernel: bool) -> Conversion | None:
    if name in _PREDICATES:
        if len(recipe.words) != 1 or not recipe.types or scalar_of(recipe.types[0]) is BOOL:
            return None
        op = _PREDICATES[name][next(iter(recipe.words))]
        return Conversion((op,), is_unsigned=op.startswith("U"))
    if BOOL in map(scalar_of, recipe.types):
        return Conversion((_LOGICAL[name],)) if name in _LOGICAL else None
    if name in _EXTENDED:
        return Conversion((_EXTENDED[name].split("/")[is_kernel],))
    return Conversion((_ARITH[name],), is_unsigned=name in ("divui", "remui"))


def _reduction(recipe: ConversionKey, dialect: Dialect) -> Conversion | None:
    kinds, value = recipe.words.intersection(_REDUCTIONS), recipe.types[0]
    if len(kinds) != 1 or "trivial" in recipe.words:  # a cluster of one folds away
        return None
    (kind,) = kinds
    obstacle = None
    if not _REDUCTIONS[kind]:
        obstacle = f"the conversion has no pattern for '{kind}'"
    elif value is BOOL:
        obstacle = "the conversion cannot reduce i1"
    elif isinstance(value, VectorType) and value.length > 1:
        obstacle = "the conversion reduces only scalars; reduce each element by itself"
    elif "strided" in recipe.words:
        obstacle = "SPIR-V has no clusters with a stride"
    elif "cluster" in recipe.words and not release_changes.LOWERED_CLUSTERS.has(dialect):
        obstacle = f"MLIR {dialect.release} cannot convert clusters"
    if obstacle:
        return Conversion(obstacle=f"{recipe.name} cannot be lowered: {obstacle}")
    op = _REDUCTIONS[kind].replace("?", "I" if scalar_of(value).kind == "int" else "F")
    copy_key = "GroupNonUniform" if "uniform" not in recipe.words else "KHR.Group" if kind == "mul" else "Group"
    return Conversion((copy_key + op,), group_operation="ClusteredReduce" if "cluster" in recipe.words else "Reduce")
