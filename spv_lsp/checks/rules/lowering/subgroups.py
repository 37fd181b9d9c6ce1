"""Code under a target that no capability would let the conversion to SPIR-V lower."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.api.rule import context_rule
from spv_lsp.checks.codes.target import NOT_CONVERTIBLE
from spv_lsp.checks.queries.shortfalls import declaration
from spv_lsp.dialect import release_changes
from spv_lsp.ir.nodes import Statement
from spv_lsp.targets.lowering.outcomes import ConversionCertainty, certainty_of, lowering_of
from spv_lsp.targets.target import Target, target_scope_of

_DEFAULT_SUBGROUP_SIZE = 32
_rotation_width = re.compile(r"(?:%\s*,\s*\d+\s*,|\bwidth\s*=)\s*(\d{1,9})\b").search


def _subgroup_size(op: Statement, context: Context) -> tuple[Target, int] | None:
    """The target that an op must convert for, with its subgroup size, if we know both."""
    target = context.target(op)
    if not target or certainty_of(target_scope_of(op), target) is not ConversionCertainty.KERNEL:
        return None
    if lowering_of(op.parsed, target) is None:
        return None
    size = target.limits.subgroup_size
    if size is None:  # a setting that leaves it out says nothing about the device
        return (target, _DEFAULT_SUBGROUP_SIZE) if target.owner else None
    return (target, size) if size else None


@context_rule("gpu.shuffle", emits=[NOT_CONVERTIBLE], when=lambda op: len(op.uses) == 3)
def not_convertible_shuffle(op: Statement, context: Context) -> Iterator[Problem]:
    found = _subgroup_size(op, context)
    if found is None:
        return
    (target, size), use = found, op.parsed.uses[2]
    value, width = context.definition(op, use), context.constant(op, use)
    is_argument = value is not None and not value.is_result and value.statement.parsed.key == "gpu.func"
    if is_argument or width not in (None, size):
        message = (
            f"gpu.shuffle cannot be lowered: its width must be the constant {size}, the target's subgroup size, "
            f"not {'an argument' if is_argument else width}"
        )
        yield NOT_CONVERTIBLE.at(use.span, message, related=declaration(target))


@context_rule(
    "gpu.rotate", emits=[NOT_CONVERTIBLE], when=lambda op: release_changes.LITERAL_ROTATION_WIDTH.has(op.dialect)
)
def not_convertible_rotation(op: Statement, context: Context) -> Iterator[Problem]:
    found, width = _subgroup_size(op, context), _rotation_width(op.parsed.template)
    if found and width and int(width[1]) > found[1]:
        message = f"gpu.rotate cannot be lowered: its width, {width[1]}, exceeds the target's subgroup size, {found[1]}"
        span = op.parsed.span._replace(start=width.start(1), end=width.end(1))
        yield NOT_CONVERTIBLE.at(span, message, related=declaration(found[0]))
