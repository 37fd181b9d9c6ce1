"""The execution and memory scopes that OpenCL has."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import ParsedOp, Problem, op_rule
from spv_lsp.checks.codes.environments import SCOPE_NOT_ALLOWED
from spv_lsp.checks.queries import ATOMICS, OPENCL, keyword_span

_RULE = "OpenCL#validation-rules"


@op_rule("ControlBarrier", *ATOMICS, emits=[SCOPE_NOT_ALLOWED], only_in=OPENCL)
def scope_not_allowed_in_opencl(op: ParsedOp) -> Iterator[Problem]:
    if (scope := op.keyword("execution_scope")) in ("CrossDevice", "Device", "Invocation"):
        message = f"in OpenCL the execution scope is Workgroup or Subgroup, not {scope}"
        yield SCOPE_NOT_ALLOWED.at(keyword_span(op, "execution_scope"), message, spec=_RULE)
    elif op.key in ATOMICS and op.keyword("memory_scope") == "Invocation":
        message = "in OpenCL an atomic cannot have the memory scope Invocation; use Workgroup or Device"
        yield SCOPE_NOT_ALLOWED.at(keyword_span(op, "memory_scope"), message, spec=_RULE)
