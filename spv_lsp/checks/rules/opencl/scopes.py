"""The scopes that OpenCL has, and the types of its atomics and group ops."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import ParsedOp, Problem, op_rule, shown
from spv_lsp.checks.codes.environments import NOT_IN_OPENCL, SCOPE_NOT_ALLOWED
from spv_lsp.checks.queries import ATOMICS, OPENCL, keyword_span, pointee
from spv_lsp.model.types import IntegerType, VectorType

_RULE = "OpenCL#validation-rules"
_ON_VECTORS = ("GroupBroadcast", "GroupNonUniformBroadcast", "GroupNonUniformBallot", "GroupNonUniformRotateKHR")


@op_rule("ControlBarrier", *ATOMICS, emits=[SCOPE_NOT_ALLOWED], only_in=OPENCL)
def scope_not_allowed_in_opencl(op: ParsedOp) -> Iterator[Problem]:
    if (scope := op.keyword("execution_scope")) in ("CrossDevice", "Device", "Invocation"):
        message = f"in OpenCL the execution scope is Workgroup or Subgroup, not {scope}"
        yield SCOPE_NOT_ALLOWED.at(keyword_span(op, "execution_scope"), message, spec=_RULE)
    elif op.key in ATOMICS and op.keyword("memory_scope") == "Invocation":
        message = "in OpenCL an atomic cannot have the memory scope Invocation; use Workgroup or Device"
        yield SCOPE_NOT_ALLOWED.at(keyword_span(op, "memory_scope"), message, spec=_RULE)


@op_rule(
    emits=[SCOPE_NOT_ALLOWED, NOT_IN_OPENCL], among=lambda kind: kind.is_spirv and "Group" in kind.key, only_in=OPENCL
)
def not_in_opencl_for_group(op: ParsedOp) -> Iterator[Problem]:
    scope = op.keyword("execution_scope")
    wanted = "Subgroup" if "NonUniform" in op.key else "Workgroup" if op.key.startswith("KHR.") else scope
    if scope != wanted:
        message = f"in OpenCL {op.name} runs in a {wanted}, not a {scope}"
        yield SCOPE_NOT_ALLOWED.at(keyword_span(op, "execution_scope"), message, spec=_RULE)
    elif op.uses and isinstance(op.uses[0].type, VectorType) and not op.key.startswith(_ON_VECTORS):
        message = f"in OpenCL {op.name} takes a scalar, not {shown(op.uses[0].type)}; apply it to each component"
        yield NOT_IN_OPENCL.at(op.uses[0].span, message)


@op_rule(*ATOMICS, emits=[NOT_IN_OPENCL], only_in=OPENCL)
def not_in_opencl_for_atomic(op: ParsedOp) -> Iterator[Problem]:
    value = pointee(op.uses[0].type)
    if isinstance(value, IntegerType) and value.width < 32:
        yield NOT_IN_OPENCL.at(op.uses[0].span, f"in OpenCL an atomic works on 32 or 64 bits, not on {value}")
