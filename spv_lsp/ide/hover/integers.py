"""What is known of an integer in a function: its range, and whether all threads have the same."""

from __future__ import annotations

from spv_lsp.analysis import Analysis
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.types import BOOL, scalar_of
from spv_lsp.semantics.constants import integer_bits, limits_of
from spv_lsp.semantics.flow import body_owner
from spv_lsp.semantics.kernels import has_workgroups
from spv_lsp.semantics.ranges import Interval, range_of
from spv_lsp.semantics.uniformity import Uniformity, uniformity_of
from spv_lsp.semantics.view import Op, Value

_UNBOUNDED = 2**31 - 2  # what a range ends at or beyond if no size is known
_UNIFORMITIES = {
    Uniformity.UNIFORM: "The same for all threads of a workgroup.",
    Uniformity.BY_THREAD: "Depends on the thread.",
}


def integer_facts(analysis: Analysis, statement: Statement, offset: int) -> str | None:
    """For the value whose % is at an offset. At a use, the conditions around that op narrow the range."""
    parsed, function = statement.parsed, body_owner(statement)
    use = next((use for use in parsed.uses if use.span.start == offset), None)
    binding = next((one for one in parsed.bindings if one.span.start == offset and len(one.types) == 1), None)
    if not (use or binding):
        return None
    if binding and binding.region is not None and not (function and function.parsed.has("function")):
        function = statement
    facts = []
    with analysis.checker.postponed.glance() as context:
        op = Op(statement, context)
        value = op.value(use) if use else Value(statement, binding, context)
        bits = integer_bits(scalar_of(value.type)) if value else None
        if value is None or not bits or value.literal is not None:
            return None
        if interval := range_of(value, op if use else None):
            facts.append(_in_words(interval, bits, value.type is BOOL))
        if function and has_workgroups(function, context):
            facts.append(_UNIFORMITIES.get(uniformity_of(value)))
    return " ".join(filter(None, facts))


def _in_words(interval: Interval, bits: int, is_bool: bool) -> str | None:
    (low, high), (least, greatest) = interval, limits_of(bits)
    if low == high:
        return f"Always {str(bool(low)).lower() if is_bool else low} here."
    has_low, has_high = low > max(least, -_UNBOUNDED), high < min(greatest, _UNBOUNDED)
    if has_low and (has_high or greatest < _UNBOUNDED):
        return f"From {low} to {high}."
    return f"At least {low}." if has_low else f"At most {high}." if has_high else None
