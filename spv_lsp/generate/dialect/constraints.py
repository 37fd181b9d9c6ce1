"""Type constraints: from TableGen's tree of C++ predicates to a list of alternatives."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import reduce
from typing import TypeVar

from spv_lsp.dialect.model import TypePattern
from spv_lsp.generate.dialect.tablegen import Record, Records, is_a, plain

Constraint = tuple[TypePattern, ...]
T = TypeVar("T", int, str)

ANY = (TypePattern("any"),)

_KINDS = {
    "ArrayType": "array",
    "BFloat16Type": "bf16",
    "CooperativeMatrixNVType": "NV.coopmatrix",
    "CooperativeMatrixType": "coopmatrix",
    "ImageType": "image",
    "JointMatrixINTELType": "jointmatrix",
    "MatrixType": "matrix",
    "NoneType": "none",
    "PointerType": "ptr",
    "RuntimeArrayType": "rtarray",
    "SampledImageType": "sampled_image",
    "StructType": "struct",
    "TensorArmType": "arm.tensor",
    "VectorType": "vector",
}

_LEAVES: dict[str, Callable[[str], TypePattern]] = {
    r"(true)": lambda _: TypePattern("any"),
    rf"isa<({'|'.join(_KINDS)})>\(\$_self\)": lambda name: TypePattern(_KINDS[name]),
    r"isa<(FixedVectorType)>\(\$_self\)": lambda _: TypePattern("vector", fixed_length=True),
    r"\$_self\.is(BF16)\(\)": lambda _: TypePattern("bf16"),
    r"\$_self\.isF(16|32|64)\(\)": lambda width: TypePattern("float", (int(width),)),
    r"\$_self\.isInteger\((\d+)\)": lambda width: TypePattern("int", (int(width),)),
    r"\$_self\.isSignlessInteger\((\d+)\)": lambda width: TypePattern("int", (int(width),), ("i",)),
    r"\$_self\.isSignedInteger\((\d+)\)": lambda width: TypePattern("int", (int(width),), ("si",)),
    r"\$_self\.isUnsignedInteger\((\d+)\)": lambda width: TypePattern("int", (int(width),), ("ui",)),
    r"cast<VectorType>\(\$_self\)\.getRank\(\)>(0)": lambda _: TypePattern("vector"),
    r"cast<VectorType>\(\$_self\)\.getNumElements\(\)==(\d+)": lambda n: TypePattern("vector", lengths=(int(n),)),
}

_ANY_RANK = 99
_RANKED, _UNRANKED, _RANKED_OR_NOT = (0, _ANY_RANK), (-1, -1), (-1, _ANY_RANK)
_VECTOR, _TENSOR = TypePattern("vector", ranks=_RANKED), TypePattern("tensor", ranks=_RANKED_OR_NOT)
_MEMREF = TypePattern("memref", ranks=_RANKED_OR_NOT)
_SIGNLESS, _INDEX = TypePattern("int", signs=("i",)), TypePattern("index")

# The C++ classes that the source dialects ask for. Unlike SPIR-V, they have vectors of rank 0.
_SOURCE_CLASSES: dict[str, Constraint] = {
    "AsyncTokenType": (TypePattern("!gpu.async.token"),),
    "BaseMemRefType": (_MEMREF,),
    "ComplexType": (TypePattern("complex"),),
    "FixedVectorType": (replace(_VECTOR, fixed_length=True),),
    "FloatType": (TypePattern("float"),),
    "FunctionType": (TypePattern("function"),),
    "IndexType": (_INDEX,),
    "IntegerType": (TypePattern("int"),),
    "MemRefType": (replace(_MEMREF, ranks=_RANKED),),
    "MMAMatrixType": (TypePattern("!gpu.mma_matrix"),),
    "RankedTensorType": (replace(_TENSOR, ranks=_RANKED),),
    "ScalableVectorType": (_VECTOR,),
    "ShapedType": (_VECTOR, _TENSOR, _MEMREF),
    "TensorType": (_TENSOR,),
    "UnrankedMemRefType": (replace(_MEMREF, ranks=_UNRANKED),),
    "VectorType": (_VECTOR,),
}
_RANK = r"cast<(?:Shaped|Vector)Type>\(\$_self\)\.getRank\(\)"
_IS_VECTOR, _IS_SCALABLE = r"isa<VectorType>\(\$_self\)", r"cast<VectorType>\(\$_self\)\.isScalable\(\)"

_SOURCE_LEAVES: dict[str, Callable[[str], Constraint]] = {
    rf"isa<({'|'.join(_SOURCE_CLASSES)})>\(\$_self\)": _SOURCE_CLASSES.__getitem__,
    rf"({_IS_VECTOR})&&!{_IS_SCALABLE}": lambda _: _SOURCE_CLASSES["FixedVectorType"],
    rf"({_IS_VECTOR})&&{_IS_SCALABLE}": lambda _: (_VECTOR,),
    r"\$_self\.hasTrait<(ValueSemantics)>\(\)": lambda _: (_VECTOR, _TENSOR),
    r"\$_self\.(isSignlessIntOrIndex)\(\)": lambda _: (_SIGNLESS, _INDEX),
    r"\$_self\.(isSignlessInteger)\(\)": lambda _: (_SIGNLESS,),
    r"\$_self\.(isSignedInteger)\(\)": lambda _: (TypePattern("int", signs=("si",)),),
    r"cast<ShapedType>\(\$_self\)\.(hasRank|hasStaticShape)\(\)": lambda _: (TypePattern("any", ranks=_RANKED),),
    rf"{_RANK}==(\d+)": lambda rank: (TypePattern("any", ranks=(int(rank), int(rank))),),
    rf"{_RANK}>=(\d+)": lambda rank: (TypePattern("any", ranks=(int(rank), _ANY_RANK)),),
    rf"{_RANK}>(\d+)": lambda rank: (TypePattern("any", ranks=(int(rank) + 1, _ANY_RANK)),),
    # These two go unchecked: we do not evaluate affine layouts, and sparse handles belong to host code.
    r".*(isStrided).*": lambda _: ANY,
    r"isa<(Sparse\w+HandleType)>\(\$_self\)": lambda _: ANY,
}

_ELEMENT_TYPE = re.compile(r"cast<(\w+)>\(\$_self\)\.getElementType\(\)")


def constraint_of(records: Records, predicate: Record) -> Constraint:
    """The types that a predicate accepts. What is not understood accepts any type, so it raises no false alarm."""
    if is_a(predicate, "CPred"):
        return _leaf(records, plain(predicate["predExpr"])[1:-1])
    combiner = predicate["kind"]["def"].removeprefix("PredCombiner")
    children = [constraint_of(records, records[child]) for child in predicate["children"]]
    if combiner == "Or":
        return merged(pattern for child in children for pattern in child)
    if combiner == "And":
        return reduce(_intersection, children, ANY)
    # A container's element is either put in place of $_self, or passed to a lambda that calls it elementType.
    subject = plain(predicate.get("replacement") or predicate.get("suffix") or "")
    if subject == "elementType":
        return children[0]
    container = _ELEMENT_TYPE.fullmatch(
        subject.removeprefix(";}(").removesuffix(")") if combiner == "Concat" else subject
    )
    if container and (container[1] in _KINDS or container[1] in ("ShapedType", "ComplexType", "MMAMatrixType")):
        return (TypePattern(_KINDS.get(container[1], "any"), elements=() if children[0] == ANY else children[0]),)
    records.unknown(f"the predicate {combiner} {subject}")
    return ANY


def _leaf(records: Records, expression: str) -> Constraint:
    for pattern, alternatives in () if records.is_spirv else _SOURCE_LEAVES.items():
        if match := re.fullmatch(pattern, expression):
            return alternatives(match[1])
    for pattern, build in _LEAVES.items():
        if match := re.fullmatch(pattern, expression):
            return (build(match[1]),)
    records.unknown(f"the predicate {expression}")
    return ANY


def _intersection(left: Constraint, right: Constraint) -> Constraint:
    return merged(both for a in left for b in right if (both := _both(a, b)))


def _common(left: tuple[T, ...], right: tuple[T, ...]) -> tuple[T, ...] | None:
    if not left or not right:
        return left or right
    return tuple(item for item in left if item in right) or None


def _both(a: TypePattern, b: TypePattern) -> TypePattern | None:
    if a.kind != b.kind and "any" not in (a.kind, b.kind):
        return None
    widths, signs, lengths = _common(a.widths, b.widths), _common(a.signs, b.signs), _common(a.lengths, b.lengths)
    elements = (
        (_intersection(a.elements, b.elements) or None) if a.elements and b.elements else a.elements or b.elements
    )
    ranks = (max(a.ranks[0], b.ranks[0]), min(a.ranks[1], b.ranks[1])) if a.ranks and b.ranks else a.ranks or b.ranks
    if widths is None or signs is None or lengths is None or elements is None or (ranks and ranks[0] > ranks[1]):
        return None
    kind = b.kind if a.kind == "any" else a.kind
    return TypePattern(kind, widths, signs, lengths, elements, a.fixed_length or b.fixed_length, ranks)


def merged(patterns: Iterable[TypePattern]) -> Constraint:
    """The same alternatives, with those that differ in one field only joined."""
    result = list(patterns)
    if ANY[0] in result:
        return ANY
    for field in ("widths", "lengths", "signs"):
        groups: dict[TypePattern, list[TypePattern]] = {}
        for pattern in result:
            groups.setdefault(_with(pattern, field, ()), []).append(pattern)
        result = []
        for rest, group in groups.items():
            lists = [getattr(pattern, field) for pattern in group]
            result.append(_with(rest, field, tuple(sorted(set().union(*lists)))) if all(lists) else rest)
    return tuple(result)


def _with(pattern: TypePattern, field: str, items: tuple[object, ...]) -> TypePattern:
    return replace(pattern, **{field: items})  # type: ignore[arg-type]
