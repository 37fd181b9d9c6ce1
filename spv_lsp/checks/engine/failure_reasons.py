"""Say why a conversion to SPIR-V failed on an op, where the compiler only says that it did."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api.problem import Problem
from spv_lsp.checks.codes import PASS_CODES
from spv_lsp.checks.queries.missing_passes import describe_gap
from spv_lsp.checks.queries.shortfalls import shortfall
from spv_lsp.ir.nodes import Statement
from spv_lsp.ir.parse_cache import visible_aliases
from spv_lsp.lowering.conversion import lowering_of
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.missing_passes import gap_of
from spv_lsp.lowering.route import Place, Route
from spv_lsp.lowering.type_classes import storage_class_of
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import PointerType, ShapedType, Type
from spv_lsp.pipeline.model import Pass
from spv_lsp.pipeline.passes import GPU_TO_SPIRV
from spv_lsp.requirements.of_types import type_requirements
from spv_lsp.syntax.logs import Banner, ErrorMessage
from spv_lsp.syntax.ops.other_dialects import is_source_op
from spv_lsp.syntax.statements import parse_template
from spv_lsp.syntax.templates import without_names
from spv_lsp.targets.target import Target


def reason_for(
    error: ErrorMessage, op: Statement, failed: Banner | None, problems: list[Problem], target: Target | None
) -> tuple[str | None, Problem | None]:
    """The reason, and which of the op's own problems says the same."""
    is_for_spirv = failed is None or "spirv" in f"{failed.title}{failed.flag}".lower()
    is_unconverted = _is_cast(op) or error.text.startswith(("failed to legalize", "failed to convert"))
    if not is_for_spirv or not is_unconverted:
        return None, None
    causes = [problem for problem in problems if problem.code in PASS_CODES and not problem.is_unknown]
    causes.sort(key=lambda problem: (not problem.is_error, problem.message))
    parsed = _as_in_a_kernel(error.quoted, op)
    if target and (reason := _refusal(parsed, target) or _unmet_requirement(parsed, op, target)):
        return reason, next((cause for cause in causes if cause.message.startswith(reason)), None)
    if causes:
        return causes[0].message, causes[0]
    return _missing_pass(parsed, failed, target) if failed and target else None, None


def _refusal(op: ParsedOp, target: Target) -> str | None:
    lowering = lowering_of(op, target)
    if lowering and lowering.refusal and is_source_op(op.name):  # a compiler has patterns for its own dialects
        return lowering.refusal.message(op.key)
    return None


def _unmet_requirement(parsed: ParsedOp, op: Statement, target: Target) -> str | None:
    lowering = lowering_of(parsed, target)
    causes = [(use.requirement, use.subject) for use in (lowering.uses if lowering else ())]
    for type_ in _types_of(parsed, is_stored=_is_cast_at_a_buffer(op)):
        causes += [(requirement, subject) for requirement, subject, _ in type_requirements(type_, parsed.dialect)]
    for requirement, subject in sorted(causes, key=lambda cause: cause[0].kind != "capability"):
        if not target.meets(requirement):
            return shortfall(requirement, target, subject, op.parsed.span).message
    return None


def _missing_pass(op: ParsedOp, failed: Banner, target: Target) -> str | None:
    if failed.flag != GPU_TO_SPIRV or lowering_of(op, target) is None:
        return None
    route = Route(Place.GPU_MODULE, op.dialect.release, conversion=Pass(GPU_TO_SPIRV))
    gap = gap_of(op, None, route, target, has_plain_indices=False)
    return describe_gap(op.key, gap, route) if gap else None


def _is_cast(op: Statement) -> bool:
    return op.parsed.name.endswith("unrealized_conversion_cast")


def _is_cast_at_a_buffer(op: Statement) -> bool:
    """A conversion widens the elements of a buffer that the target cannot store, and leaves a cast at each access."""
    if not _is_cast(op):
        return False
    accesses = (other for other in op.block.ops() if other.parsed.key in ("Load", "Store"))
    return any("StorageBuffer" in access.text and set(access.names) & set(op.names) for access in accesses)


def _as_in_a_kernel(quoted: str, op: Statement) -> ParsedOp:
    """The op that the error quotes is the very one that failed, and its generic form states every type."""
    template = without_names(quoted)[0] if quoted and not quoted.endswith("{") else op.parsed.template
    return parse_template(template, op.parsed.dialect, visible_aliases(op, op.parsed.aliases), bound_for_spirv=True)


def _types_of(op: ParsedOp, is_stored: bool) -> Iterator[Type]:
    """A memref stands for the pointer that it would become."""
    for type_ in (*(use.type for use in op.uses), *(op.results or ())):
        if isinstance(type_, ShapedType) and is_memref(type_):
            yield PointerType(op.dialect.prefix, type_.element, storage_class_of(type_, "shader") or "StorageBuffer")
        else:
            yield PointerType(op.dialect.prefix, type_, "StorageBuffer") if is_stored else type_
