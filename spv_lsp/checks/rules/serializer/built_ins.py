"""The names of built-in variables, which MLIR's parser does not look at."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, ParsedOp, Problem, Severity, closest, did_you_mean, op_rule, shortened
from spv_lsp.checks.queries import built_in_of

UNKNOWN_BUILT_IN = Code(
    "unknown-built-in",
    Severity.WARNING,
    "MLIR's parser takes any string as the name of a built-in. The serializer fails on one that it does not know.",
    spec=["SPIR-V#BuiltIn"],
)


@op_rule("GlobalVariable", "Variable", emits=[UNKNOWN_BUILT_IN], when=built_in_of)
def unknown_built_in(op: ParsedOp) -> Iterator[Problem]:
    name, known = built_in_of(op), op.dialect.enums["BuiltIn"].cases
    if name is None or name.value in known:
        return
    from spv_lsp.spec import khronos

    message = f"unknown built-in '{shortened(name.value)}', which the serializer will reject"
    if khronos.knows_keyword("BuiltIn", name.value):
        message = f"the serializer of MLIR {op.dialect.release} does not know the built-in '{name.value}'"
        meant = khronos.spelling_in(op.dialect, "BuiltIn", name.value)
    else:
        meant = closest(name.value, known)
    span = name.span if name.alias else name.span._replace(start=name.span.start + 1, end=name.span.end - 1)
    suggestion = None if name.alias else meant
    yield UNKNOWN_BUILT_IN.at(span, message + did_you_mean(meant), suggestion=suggestion)
