"""The shapes that the TOSA ops of a graph take, after the tables of the TOSA specification.

A size of `?` agrees with every size, except where two tensors must have one shape.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod

from spv_lsp.checks.api import ParsedOp, Problem, listing, must_be, op_rule, role, shown, type_span
from spv_lsp.checks.codes.mlir import INVALID_ATTRIBUTE, SHAPE_MISMATCH, TYPE_NOT_ALLOWED
from spv_lsp.model.types import Shape, StructType, TensorArmType, Type, scalar_of, shape_of


def _keys(names: str) -> tuple[str, ...]:
    return tuple(f"Tosa.{name}" for name in names.split())


_SHAPE_KEEPING = _keys("""Abs BitwiseNot Cast Ceil Clamp Clz Cos Erf Exp Floor Log LogicalNot Negate Reciprocal Rescale
    Reverse Rsqrt Scatter Sigmoid Sin Table Tanh""")
_BROADCASTING = _keys("""Add ArithmeticRightShift BitwiseAnd BitwiseOr BitwiseXor Equal Greater GreaterEqual IntDiv
    LogicalAnd LogicalLeftShift LogicalOr LogicalRightShift LogicalXor Maximum Minimum Mul Pow Select Sub""")
_COMPARISONS = _keys("Equal Greater GreaterEqual")  # MLIR lets their tensors differ in rank
_REDUCTIONS = _keys("ReduceAll ReduceAny ReduceMax ReduceMin ReduceProduct ReduceSum")
_RANK_KEEPING = (*_REDUCTIONS, *_keys("Pad Tile Transpose"))
_POOLS = _keys("AvgPool2D MaxPool2D")
# One letter for each dimension. Those with the same letter have the same size, and a dot may have any.
_DIMENSIONS = {
    **{key: {"input": "N..C", "output": "N..C"} for key in (*_POOLS, "Tosa.Resize")},
    **{key: {"input": "N..I", "weight": "O..I", "output": "N..O"} for key in _keys("Conv2D TransposeConv2D")},
    "Tosa.Conv3D": {"input": "N...I", "weight": "O...I", "output": "N...O"},
    "Tosa.DepthwiseConv2D": {"input": "N..C", "weight": "..C.", "output": "N..."},
    "Tosa.Gather": {"values": "N.C", "indices": "NW", "output": "NWC"},
    "Tosa.MatMul": {"A": "NHC", "B": "NCW", "output": "NHW"},
    "Tosa.Scatter": {"values_in": "N.C", "indices": "NW", "input": "NWC"},
}
# A list with so many entries for each dimension of a tensor.
_PER_DIMENSION = {
    "Tosa.Pad": (("padding", 2, "input1"),),
    "Tosa.Reshape": (("shape", 1, "output"),),
    "Tosa.Slice": (("start", 1, "input1"), ("size", 1, "input1")),
    "Tosa.Tile": (("multiples", 1, "input1"),),
    "Tosa.Transpose": (("perms", 1, "input1"),),
}
_TABLE_LENGTHS = {"i8": 256, "i16": 513}
_WINDOWED = (*_POOLS, *_keys("Conv2D Conv3D DepthwiseConv2D TransposeConv2D"))


def _shape(op: ParsedOp, name: str) -> Shape:
    return shape_of(op.type_of(name)) or ()


def _first(op: ParsedOp) -> str:
    return next(iter(op.operands))


def _fits(first: Shape, second: Shape) -> bool:
    pairs = zip(first, second, strict=False)
    return len(first) == len(second) and all(None in pair or pair[0] == pair[1] for pair in pairs)


def _unless_shaped(op: ParsedOp, name: str, wanted: Shape, why: str) -> Iterator[Problem]:
    if not _fits(_shape(op, name), wanted):
        sizes = "x".join("?" if size is None else str(size) for size in wanted)
        yield must_be(SHAPE_MISMATCH, op, name, f"of shape {sizes}", why)


def _unless_ranked(op: ParsedOp, name: str, rank: int, why: str) -> Iterator[Problem]:
    if len(_shape(op, name)) != rank:
        yield must_be(SHAPE_MISMATCH, op, name, f"of rank {rank}", why)


@op_rule(*_REDUCTIONS, *_keys("ArgMax Concat Reverse"), emits=[INVALID_ATTRIBUTE])
def invalid_attribute_of_axis(op: ParsedOp) -> Iterator[Problem]:
    name = "output" if op.key == "Tosa.Concat" else _first(op)
    if (axis := op.integer("axis") or 0) >= (rank := len(_shape(op, name))):
        message = f"{role(op, name)} has no axis {axis}: its rank is {rank}, and axes count from 0"
        yield INVALID_ATTRIBUTE.at(op.span_of("axis"), message)


@op_rule(*_SHAPE_KEEPING, *_RANK_KEEPING, "Tosa.ArgMax", emits=[SHAPE_MISMATCH])
def shape_mismatch_of_tensor_result(op: ParsedOp) -> Iterator[Problem]:
    source = _first(op)
    shape, why = _shape(op, source), role(op, source)
    if op.key in _SHAPE_KEEPING and shape != _shape(op, "output"):
        yield must_be(SHAPE_MISMATCH, op, "output", f"of the same shape as {why}", shown(op.type_of(source)))
    elif op.key == "Tosa.ArgMax":
        yield from _unless_ranked(op, "output", max(1, len(shape) - 1), f"{why} without the axis")
    elif op.key in _REDUCTIONS:
        reduced = tuple(1 if axis == op.integer("axis") else size for axis, size in enumerate(shape))
        yield from _unless_shaped(op, "output", reduced, f"that of {why}, with 1 at the axis")
    else:
        yield from _unless_ranked(op, "output", len(shape), f"that of {why}")


@op_rule(*_BROADCASTING, emits=[SHAPE_MISMATCH])
def shape_mismatch_of_broadcast(op: ParsedOp) -> Iterator[Problem]:
    first, *others = inputs = [name for name in op.operands if name != "shift"]
    for name in () if op.key in _COMPARISONS else (*others, "output"):
        yield from _unless_ranked(op, name, len(_shape(op, first)), f"that of {role(op, first)}")
    shapes = [_shape(op, name) for name in (*inputs, "output")]
    if any(None in shape or len(shape) != len(shapes[0]) for shape in shapes):
        return
    columns = [{size or 1 for size in sizes} for sizes in zip(*shapes[:-1], strict=True)]
    if clash := next((sizes - {1} for sizes in columns if len(sizes - {1}) > 1), None):
        message = f"{op.name} cannot broadcast the sizes {listing(sorted(clash), 'and')}: they must be equal, or 1"
        yield SHAPE_MISMATCH.at(type_span(op, inputs[-1]), message)
    else:
        yield from _unless_shaped(op, "output", tuple(map(max, columns)), "the operands' broadcast shape")


@op_rule(*_DIMENSIONS, emits=[SHAPE_MISMATCH])
def shape_mismatch_of_dimensions(op: ParsedOp) -> Iterator[Problem]:
    sizes: dict[str, int | None] = {}
    for name, letters in _DIMENSIONS[op.key].items():
        yield from _unless_shaped(op, name, tuple(map(sizes.get, letters)), "to match the operands before it")
        known = zip(letters, _shape(op, name), strict=False)
        sizes = {letter: size for letter, size in known if size and letter != "."} | sizes
    if "bias" in op.operands:
        yield from _channel_faults(op)


def _channel_faults(op: ParsedOp) -> Iterator[Problem]:
    weight, output = _shape(op, "weight"), _shape(op, "output")
    channels = weight[0]
    if op.key == "Tosa.DepthwiseConv2D":
        channels = weight[2] and weight[3] and weight[2] * weight[3]
        yield from _unless_shaped(op, "output", (*output[:-1], channels), "each channel times the weights' multiplier")
    if _shape(op, "bias") != (1,):
        yield from _unless_shaped(op, "bias", (channels or output[-1],), "one for each output channel, or just one")


@op_rule(*_WINDOWED, emits=[SHAPE_MISMATCH, INVALID_ATTRIBUTE])
def shape_mismatch_of_window(op: ParsedOp) -> Iterator[Problem]:
    """The size of the output follows from that of the input, the window, its padding and its stride."""
    sizes, weight = _shape(op, "input")[1:-1], _shape(op, "weight") if "weight" in op.operands else ()
    window = op.integers("kernel") or (weight[:2] if op.key == "Tosa.DepthwiseConv2D" else weight[1:-1])
    pads, strides = op.integers("pad") or op.integers("out_pad"), op.integers("stride")
    if not pads or not strides:  # the generic form has dense values, which are not read
        return
    if op.key in _POOLS and any(pad >= (window[index // 2] or 0) for index, pad in enumerate(pads)):
        yield INVALID_ATTRIBUTE.at(op.span_of("pad"), f"each padding of {op.name} must be smaller than the kernel")
    if None in (*sizes, *window, *_shape(op, "output")):
        return
    wanted = []
    dilations = op.integers("dilation") or (1,) * len(sizes)
    for axis, (size, extent, stride, dilation) in enumerate(zip(sizes, window, strides, dilations, strict=True)):
        padding, reach = sum(pads[2 * axis : 2 * axis + 2]), ((extent or 1) - 1) * dilation + 1
        if op.key == "Tosa.TransposeConv2D":
            wanted.append(((size or 1) - 1) * stride + padding + reach)
            continue
        steps, rest = divmod((size or 1) + padding - reach, stride)
        if rest:
            message = f"a window of {reach} does not cross {size} with padding {padding} in whole strides of {stride}"
            yield INVALID_ATTRIBUTE.at(op.span_of("stride"), message)
        wanted.append(steps + 1)
    yield from _unless_shaped(op, "output", (None, *wanted, None), "by the window, the padding and the stride")


@op_rule(*_PER_DIMENSION, emits=[SHAPE_MISMATCH, INVALID_ATTRIBUTE])
def shape_mismatch_of_list(op: ParsedOp) -> Iterator[Problem]:
    for name, factor, tensor in _PER_DIMENSION[op.key]:
        count, why = factor * len(_shape(op, tensor)), f"{factor} for each dimension of {role(op, tensor)}"
        if name in op.operands:
            yield from _unless_shaped(op, name, (count,), why)
        elif (numbers := op.integers(name)) and len(numbers) != count:
            yield INVALID_ATTRIBUTE.at(op.span_of(name), f"'{name}' must have {why}, not {len(numbers)} in all")
    before, after = _shape(op, "input1"), _shape(op, "output")
    if op.key in _keys("Reshape Transpose") and None not in before + after and _count(before) != _count(after):
        yield must_be(SHAPE_MISMATCH, op, "output", f"of {_count(before)} elements", f"as {role(op, 'input1')} is")


def _count(shape: Shape) -> int:
    return prod(size or 1 for size in shape)


@op_rule("Tosa.Concat", emits=[SHAPE_MISMATCH])
def shape_mismatch_of_concatenation(op: ParsedOp) -> Iterator[Problem]:
    axis, output = op.integer("axis") or 0, _shape(op, "output")
    parts = [shape_of(part) or () for part in op.types_of("input1")]
    if not parts:
        yield SHAPE_MISMATCH.at(None, f"{op.name} needs at least one operand")
    for use, shape in zip(op.uses, parts, strict=True):
        if not _fits(shape, (*output[:axis], None, *output[axis + 1 :])):
            message = f"but for axis {axis}, {shown(use.type)} must have the shape of the result, {shown(op.result)}"
            yield SHAPE_MISMATCH.at(use.span, message)
            return
    if all(shape[axis] for shape in parts):
        joined = (*output[:axis], sum(shape[axis] or 0 for shape in parts), *output[axis + 1 :])
        yield from _unless_shaped(op, "output", joined, "the operands laid end to end")


@op_rule("Tosa.Table", "Tosa.Rescale", emits=[SHAPE_MISMATCH])
def shape_mismatch_of_table(op: ParsedOp) -> Iterator[Problem]:
    if op.key == "Tosa.Rescale":
        count, why = (_shape(op, "input")[-1], "one for each channel") if op.integer("per_channel") else (1, "")
        for name in ("multiplier", "shift"):
            yield from _unless_shaped(op, name, (count,), why or "per_channel is false")
    elif length := _TABLE_LENGTHS.get(element := str(scalar_of(op.type_of("input1")))):
        yield from _unless_shaped(op, "table", (length,), f"for an input of {element}")


@op_rule("Tosa.FFT2D", "Tosa.RFFT2D", emits=[SHAPE_MISMATCH, TYPE_NOT_ALLOWED])
def shape_mismatch_of_spectrum(op: ParsedOp) -> Iterator[Problem]:
    wanted = _shape(op, "input_real")
    parts = op.result.parts if isinstance(op.result, StructType) else ()
    if not _is_real_and_imaginary(parts):
        yield must_be(TYPE_NOT_ALLOWED, op, "output", "a struct of two 3-D tensors of f32")
        return
    if op.key == "Tosa.RFFT2D":
        wanted = (*wanted[:2], wanted[2] and wanted[2] // 2 + 1)
    elif _shape(op, "input_imag") != wanted:
        yield must_be(SHAPE_MISMATCH, op, "input_imag", op.type_of("input_real"), "as the real part is")
    if not all(_fits(shape_of(part) or (), wanted) for part in parts):
        tensor = TensorArmType(op.dialect.prefix, wanted, scalar_of(parts[0]))
        yield must_be(SHAPE_MISMATCH, op, "output", f"a struct of two {tensor}")


def _is_real_and_imaginary(parts: Sequence[Type]) -> bool:
    tensors = (part for part in parts if isinstance(part, TensorArmType))
    return len(parts) == 2 and [(len(part.shape or ()), str(part.element)) for part in tensors] == [(3, "f32")] * 2
