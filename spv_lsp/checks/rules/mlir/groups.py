"""Group and non-uniform ops."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Context,
    OpKind,
    ParsedOp,
    Problem,
    Related,
    Statement,
    context_rule,
    must_be,
    op_rule,
    shortened,
)
from spv_lsp.checks.codes.mlir import INVALID_CLUSTER_SIZE, INVALID_SCOPE, NOT_CONSTANT, TYPE_NOT_ALLOWED
from spv_lsp.checks.queries.attributes import is_power_of_two
from spv_lsp.checks.queries.expectations import scope_is
from spv_lsp.checks.queries.origins import must_come_from
from spv_lsp.model.attributes import TargetEnvAttr
from spv_lsp.model.types import IntegerType, VectorType

# The operand that picks an invocation.
_SHUFFLES = {
    "GroupNonUniformShuffle": "id",
    "GroupNonUniformShuffleUp": "delta",
    "GroupNonUniformShuffleDown": "delta",
    "GroupNonUniformShuffleXor": "mask",
}
_CONSTANT_ID_VERSIONS = ("v1.0", "v1.1", "v1.2", "v1.3", "v1.4")


def _can_be_clustered(kind: OpKind) -> bool:
    return kind.can_have("cluster_size")


@op_rule(
    emits=[INVALID_SCOPE], among=lambda kind: kind.has("has-verifier") and kind.key.startswith(("Group", "KHR.Group"))
)
def invalid_scope(op: ParsedOp) -> Iterator[Problem]:
    return scope_is(op, "execution_scope", ("Workgroup", "Subgroup"))


@op_rule("GroupBroadcast", emits=[TYPE_NOT_ALLOWED])
def type_not_allowed_as_local_id(op: ParsedOp) -> Iterator[Problem]:
    found = op.type_of("localid")
    if isinstance(found, VectorType) and found.length not in (2, 3):
        yield must_be(TYPE_NOT_ALLOWED, op, "localid", "an integer, or a vector of 2 or 3")


@op_rule(*_SHUFFLES, emits=[TYPE_NOT_ALLOWED])
def type_not_allowed_as_invocation(op: ParsedOp) -> Iterator[Problem]:
    found = op.type_of(_SHUFFLES[op.key])
    if isinstance(found, IntegerType) and found.sign == "si":
        yield must_be(TYPE_NOT_ALLOWED, op, _SHUFFLES[op.key], "signless or unsigned")


@op_rule(emits=[INVALID_CLUSTER_SIZE], among=_can_be_clustered, when=lambda op: op.operands.get("cluster_size") == [])
def invalid_cluster_size_left_out(op: ParsedOp) -> Iterator[Problem]:
    if op.keyword("group_operation") == "ClusteredReduce":
        message = "ClusteredReduce needs a size: add cluster_size(%size) after the value"
        yield INVALID_CLUSTER_SIZE.at(op.span_of("group_operation"), message)


@context_rule(
    emits=[INVALID_CLUSTER_SIZE, NOT_CONSTANT],
    among=_can_be_clustered,
    when=lambda op: op.operands.get("cluster_size"),
)
def invalid_cluster_size(op: Statement, context: Context) -> Iterator[Problem]:
    use = op.parsed.operands["cluster_size"][0]
    if problem := must_come_from(op, use, ("Constant",), "a cluster size", context):
        yield problem
    elif (size := context.constant(op, use)) is not None and not is_power_of_two(size % (1 << 32)):
        name, source = f"%{shortened(op.name(use))}", context.producer(op, use)
        message = f"a cluster size must be a power of two, but {name} is {size}"
        related = (Related(source, None, f"{name} is defined here"),)
        yield INVALID_CLUSTER_SIZE.at(use.span, message, related=related, duplicate_key=source)


def _wants_a_constant_id(op: Statement, context: Context) -> bool:
    """MLIR assumes version 1.0, unless the op is in a spirv.module with a target on it or around it."""
    in_module = False
    for owner in context.ancestors(op):
        parsed = owner.parsed
        if not parsed.spec or not parsed.is_verifiable:
            return False
        in_module |= parsed.is_spirv and parsed.key == "module"
        target = parsed.attributes.get(f"{parsed.dialect.prefix}.target_env")
        if in_module and parsed.has("symbol-table") and isinstance(target, TargetEnvAttr):
            return target.triple.version.name in _CONSTANT_ID_VERSIONS
    return True  # whatever the default target says: mlir-opt does not know of it


@context_rule("GroupNonUniformBroadcast", emits=[NOT_CONSTANT])
def not_constant_broadcast_id(op: Statement, context: Context) -> Iterator[Problem]:
    what, keys = "without a spirv.target_env of v1.5 or later, the id", ("Constant", "mlir.referenceof")
    for use in op.parsed.operands.get("id", ()):
        if (problem := must_come_from(op, use, keys, what, context)) and _wants_a_constant_id(op, context):
            yield problem
