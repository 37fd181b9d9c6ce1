"""Which types an operand or a result may have, found by trying a type of each kind.

The verifier looks at the values in order, and names the constraint of the first that is wrong. Many values share a
constraint, so each is tried once, under that name.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.model import TypePattern
from spv_lsp.generate.dialect.constraints import ANY, merged
from spv_lsp.generate.trunk.tool import Sample, Tool
from spv_lsp.model import types
from spv_lsp.model.constraints import Constraint, allows
from spv_lsp.model.types import FloatType, IntegerType, TensorArmType, Type, VectorType

NO_TYPE = types.OpaqueType("tuple", "<>")  # only a value of any type takes it
F32 = FloatType("f32", 32)
_FLOATS = (F32, FloatType("f16", 16), FloatType("f64", 64), FloatType("bf16", 16))
_NARROW_FLOATS = (FloatType("f8E4M3FN", 8), FloatType("f8E5M2", 8))
_SIGNS = ("i", "si", "ui")
_SCALARS = (
    *_FLOATS,
    *(IntegerType(width, sign) for sign in _SIGNS for width in (32, 8, 16, 64, 1)),
    *_NARROW_FLOATS,
)
_VECTOR_LENGTHS = (2, 3, 4, 8, 16, 1, 5)
_TENSOR_LENGTHS = (*range(1, 14), 256, 513)  # the last two are those of TOSA's tables
_HIGHEST_RANK = 7  # more than any tensor op takes
_complaint = re.compile(r"op (operand|result) #(\d+) must be (?:variadic of )?(.*), but got").search


def _universe() -> Iterator[Type]:
    """The plainest types come first."""
    yield from _SCALARS
    pointers = [types.PointerType("spirv", of, "Function") for of in (*_SCALARS, VectorType((2,), F32))]
    yield from (VectorType((length,), of) for length in _VECTOR_LENGTHS for of in (*_SCALARS, pointers[0]))
    yield from (VectorType((2, 2), of) for of in _SCALARS)
    yield from (VectorType((2,), of, (0,)) for of in _SCALARS)
    yield from pointers
    array = types.ArrayType("spirv", 2, F32)
    yield from (array, types.PointerType("spirv", array, "Function"), types.RuntimeArrayType("spirv", F32))
    yield types.StructType("spirv", (types.Member(types.I32),) * 2)
    yield types.StructType("spirv", (types.Member(TensorArmType("spirv", (1, 1, 1), F32)),) * 2)
    columns = (VectorType((rows,), of) for rows in (2, 4) for of in (*_FLOATS, *_NARROW_FLOATS))
    yield from (types.MatrixType("spirv", 2, column) for column in columns)
    image = types.ImageType("spirv", F32, "Dim2D", "NoDepth", "NonArrayed", "SingleSampled", "NeedSampler", "Unknown")
    yield from (image, types.SampledImageType("spirv", image), types.NONE, NO_TYPE)
    yield from (types.HandleType("spirv", kind) for kind in ("sampler", "named_barrier"))
    yield from (types.CooperativeMatrixType("spirv", 2, 2, of, "Subgroup", "MatrixAcc") for of in _SCALARS)
    shapes = [*((1,) * rank for rank in range(1, _HIGHEST_RANK + 1)), None]
    yield from (TensorArmType("spirv", shape, of) for shape in shapes for of in _SCALARS)
    elements = (
        F32,
        *(IntegerType(width, sign) for sign in _SIGNS for width in (8, 16, 32)),
    )  # only these have set lengths
    yield from (TensorArmType("spirv", (length,), of) for length in _TENSOR_LENGTHS[1:] for of in elements)


UNIVERSE = tuple(_universe())
# The check of a tensor's length crashes on any other type.
_RANKED_TENSORS = tuple(one for one in UNIVERSE if isinstance(one, TensorArmType) and one.shape)
Allowed = tuple[Type, ...]  # of the universe


class Constraints:
    def __init__(self, tool: Tool) -> None:
        self._tool = tool
        self._by_name: dict[str, Allowed] = {}

    def of(self, samples: Sequence[Sample]) -> list[list[Allowed] | None]:
        """For each value of each sample. None if the verifier objects to something else first."""
        current = [sample.with_types([_wrong_type(sample)] * len(sample.types)) for sample in samples]
        allowed: list[list[Allowed] | None] = [[UNIVERSE] * len(sample.types) for sample in samples]
        pending = list(range(len(samples)))
        is_first_round = True
        while pending:
            complaints, still_pending = self._tool.verdicts([current[index] for index in pending]), []
            for index, complaint in zip(pending, complaints, strict=True):
                known = allowed[index]
                if (culprit := _culprit(current[index], complaint)) and known:
                    position, name = culprit
                    known[position] = self._allowed(current[index], position, name)
                    current[index] = current[index].with_type(position, known[position][0])
                    still_pending.append(index)
                elif is_first_round and complaint and known:
                    allowed[index] = None
            pending, is_first_round = still_pending, False
        return allowed

    def _allowed(self, sample: Sample, position: int, name: str) -> Allowed:
        if name not in self._by_name:
            tried = _RANKED_TENSORS if name.startswith("rank 1 tensorArm") else UNIVERSE
            complaints = self._tool.verdicts([sample.with_type(position, one) for one in tried])
            verdicts = zip(tried, complaints, strict=True)
            allowed = tuple(one for one, complaint in verdicts if _culprit(sample, complaint) != (position, name))
            if not allowed or NO_TYPE in allowed:
                raise DialectError(f"no type of `_universe` tells what {sample.name} means by '{name}'")
            self._by_name[name] = allowed
        return self._by_name[name]


def _wrong_type(sample: Sample) -> Type:
    return TensorArmType("spirv", (1,), types.HandleType("spirv")) if ".Tosa." in sample.name else NO_TYPE


def _culprit(sample: Sample, complaint: str) -> tuple[int, str] | None:
    match = _complaint(complaint)
    return match and (int(match[2]) + (len(sample.operands) if match[1] == "result" else 0), match[3])


def constraint_for(allowed: Allowed, before: Constraint | None = None) -> Constraint:
    """Patterns that match just these types. An older release's constraint stays as it is if it does that."""
    if before and tuple(one for one in UNIVERSE if allows(before, one)) == allowed:
        return before
    if NO_TYPE in allowed:
        return ANY
    by_kind: dict[str, list[Type]] = defaultdict(list)
    for one in allowed:
        by_kind["scalar" if one in _SCALARS else one.kind].append(one)
    patterns = _scalar_patterns(by_kind.pop("scalar", ()))
    return (*patterns, *(_container_pattern(kind, members) for kind, members in by_kind.items()))


def _scalar_patterns(scalars: Iterable[Type]) -> Constraint:
    def pattern(of: Type) -> TypePattern:
        if isinstance(of, IntegerType):
            return TypePattern("int", (of.width,), (of.sign,))
        return (
            TypePattern("float", (of.width,))
            if isinstance(of, FloatType) and of.kind == "float"
            else TypePattern(of.kind)
        )

    alone = [pattern(one) for one in dict.fromkeys(scalars)]
    patterns = (
        *merged(one for one in alone if one.widths != (1,)),
        *merged(one for one in alone if one.widths == (1,)),
    )
    return tuple(replace(one, signs=()) if one.signs == _SIGNS else one for one in patterns)


def _container_pattern(kind: str, members: Sequence[Type]) -> TypePattern:
    everything = [one for one in UNIVERSE if one.kind == kind]
    if kind == "ptr" and len(members) < len(everything):
        return TypePattern(kind, elements=_scalar_patterns(one.parts[0] for one in members if one.parts[0] in _SCALARS))
    if len(members) == len(everything) or kind not in ("vector", "matrix", "coopmatrix", "arm.tensor"):
        return TypePattern(kind)
    elements = dict.fromkeys(map(types.scalar_of, members))
    is_any_element = len(elements) == len(set(map(types.scalar_of, everything)))
    pattern = TypePattern(kind, elements=() if is_any_element else _scalar_patterns(elements))
    if kind in ("matrix", "coopmatrix"):
        return pattern
    shapes = set(map(types.shape_of, members))
    lengths = tuple(sorted(shape[0] or 0 for shape in shapes if shape and len(shape) == 1))
    ranks = {-1 if shape is None else len(shape) for shape in shapes}
    if kind == "vector":
        is_fixed = not any(isinstance(one, VectorType) and one.scalable for one in members)
        lengths = () if len(lengths) == len(_VECTOR_LENGTHS) else lengths
        return replace(pattern, lengths=lengths, fixed_length=is_fixed, ranks=(1, 1) if ranks == {1} else ())
    tried = {types.shape_of(one) for one in everything if types.scalar_of(one) in elements}
    lengths = () if all(shape in shapes for shape in tried if shape and len(shape) == 1) else lengths
    return replace(pattern, lengths=lengths, ranks=() if {-1, _HIGHEST_RANK} <= ranks else (min(ranks), max(ranks)))
