"""The gpu ops that threads run together: reductions, rotations, broadcasts and matrix products."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Context, ParsedOp, Problem, Statement, context_rule, must_be, op_rule, shown, type_span
from spv_lsp.checks.codes.mlir import (
    INVALID_ATTRIBUTE,
    INVALID_CLUSTER_SIZE,
    INVALID_REGION,
    SHAPE_MISMATCH,
    TYPE_NOT_ALLOWED,
)
from spv_lsp.checks.codes.syntax import OPERAND_COUNT
from spv_lsp.checks.queries.attributes import is_power_of_two
from spv_lsp.checks.queries.source_ops import is_source
from spv_lsp.model.types import MmaMatrixType, same

# By op: which role in a product each of its matrices must have.
_MATRIX_ROLES = {
    "gpu.subgroup_mma_compute": {"opA": "AOp", "opB": "BOp", "opC": "COp"},
    "gpu.subgroup_mma_store_matrix": {"src": "COp"},
}


@op_rule("gpu.subgroup_reduce", emits=[INVALID_CLUSTER_SIZE], when=is_source)
def invalid_cluster_size_of_reduction(op: ParsedOp) -> Iterator[Problem]:
    for name in ("cluster_size", "cluster_stride"):
        if not is_power_of_two(op.integer(name)):
            message = f"the {name.replace('_', ' ')} must be a power of two, not {op.integer(name)}"
            yield INVALID_CLUSTER_SIZE.at(op.span_of(name), message)
            return
    if op.integer("cluster_stride") not in (None, 1) and "cluster_size" not in op.attributes:
        yield INVALID_CLUSTER_SIZE.at(op.span_of("cluster_stride"), "a cluster stride needs a cluster size")


@op_rule("gpu.rotate", emits=[INVALID_ATTRIBUTE], when=is_source)
def invalid_attribute_of_rotation(op: ParsedOp) -> Iterator[Problem]:
    offset, width = op.integer("offset"), op.integer("width")
    if not is_power_of_two(width):
        yield INVALID_ATTRIBUTE.at(op.span_of("width"), f"the width of {op.name} must be a power of two, not {width}")
    elif offset is not None and width is not None and not 0 <= offset < width:
        message = f"the offset of {op.name} must be from 0 to {width - 1}, below its width, not {offset}"
        yield INVALID_ATTRIBUTE.at(op.span_of("offset"), message)


@op_rule("gpu.subgroup_broadcast", emits=[OPERAND_COUNT], when=is_source)
def operand_count_of_broadcast(op: ParsedOp) -> Iterator[Problem]:
    kind, lane = op.keyword("broadcast_type"), op.operands["lane"]
    if kind == "specific_lane" and not lane:
        yield OPERAND_COUNT.at(op.span_of("broadcast_type"), f"'{kind}' needs the lane after it, as an i32 value")
    elif kind == "first_active_lane" and lane:
        yield OPERAND_COUNT.at(lane[0].span, f"'{kind}' takes no lane; 'specific_lane' does")


@op_rule(*_MATRIX_ROLES, emits=[SHAPE_MISMATCH, TYPE_NOT_ALLOWED], when=is_source)
def type_not_allowed_as_mma_operand(op: ParsedOp) -> Iterator[Problem]:
    shapes = []
    for name, role in _MATRIX_ROLES[op.key].items():
        matrix = op.type_of(name)
        if not isinstance(matrix, MmaMatrixType):
            return
        if matrix.operand != role:
            yield must_be(TYPE_NOT_ALLOWED, op, name, f'a "{role}" matrix')
            return
        shapes.append(matrix.shape)
    if op.key == "gpu.subgroup_mma_compute":
        (rows, inner), (depth, columns), result = shapes
        if inner != depth:
            message = f"A has {inner} columns, so B must have {inner} rows, not {depth}"
            yield SHAPE_MISMATCH.at(type_span(op, "opB"), message)
        elif result != (rows, columns):
            message = f"A times B is {rows}x{columns}, but the result is {result[0]}x{result[1]}"
            yield SHAPE_MISMATCH.at(type_span(op, "res"), message)


@context_rule("gpu.all_reduce", emits=[INVALID_REGION], when=is_source)
def invalid_region_of_all_reduce(op: Statement, context: Context) -> Iterator[Problem]:
    parsed, blocks = op.parsed, context.blocks(op.regions[0]) if op.regions else []
    if bool(blocks) == ("op" in parsed.attributes):
        message = f"{parsed.name} takes either a reduction such as 'add', or a region that combines two values"
        yield INVALID_REGION.at(None, message + ", not both" * bool(blocks))
    elif blocks and not ((label := blocks[0].label) and label.parsed.errors):
        types = [binding.types[0] for _, binding in blocks[0].arguments()]
        if len(types) != 2 or not all(same(found, parsed.result) for found in types):
            yield INVALID_REGION.at(None, f"the region of {parsed.name} takes two arguments of {shown(parsed.result)}")
