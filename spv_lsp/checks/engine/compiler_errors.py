"""Mark the op that a compiler's error names, in the dump before the failure, and say why it failed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from spv_lsp.checks.api.problem import Finding, Related
from spv_lsp.checks.codes.logs import COMPILER_ERROR
from spv_lsp.checks.queries.shortfalls import shortfall
from spv_lsp.ir.nodes import Statement
from spv_lsp.ir.parse_cache import visible_aliases
from spv_lsp.logs.dumps import CompilerError, Dump, ops_in
from spv_lsp.logs.log import Log
from spv_lsp.lowering.conversion import lowering_of
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.type_classes import storage_class_of
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import PointerType, ShapedType, Type
from spv_lsp.requirements.of_types import type_requirements
from spv_lsp.syntax.ops.other_dialects import is_source_op
from spv_lsp.syntax.statements import parse_template
from spv_lsp.syntax.templates import without_names
from spv_lsp.targets.target import Target, device_target_around, target_of
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

_MOST_ERRORS = 20  # each costs a search of some dumps
_LONGEST_QUOTE = 300
_takes_a_constant = re.compile(r" %c(?:st|\d)").search
_types_in = re.compile(r"\b(?:\w+<[^<>]*|[su]?i\d+|b?f\d+\w*|index)").findall


def compiler_errors(log: Log, default_target: Target | None) -> list[Finding]:
    """After the first error, a compiler says for each op around the culprit that it failed too. Those are left out."""
    findings: dict[Statement, Finding] = {}
    for error in islice(log.errors, _MOST_ERRORS):
        op = _named_op(error, log)
        if op in findings or (findings and (op is None or op.parsed.symbol)):
            continue
        said = shortened(error.message.text, _LONGEST_QUOTE)
        line = _span_of(error)
        if op is None:
            severity = Severity.INFORMATION if error.message.op else None  # it is about code that this log lacks
            problem = COMPILER_ERROR.at(line, said, severity=severity, from_parser=True)
            findings[error.statement] = error.statement, problem
            continue
        reason = _reason(error, op, default_target)
        message = f"{reason}; the compiler says: {said}" if reason else f"the compiler says: {said}"
        note = Related(error.statement, line, "the compiler's error")
        findings[op] = op, COMPILER_ERROR.at(None, message, related=(note,))
    return list(findings.values())


def _span_of(error: CompilerError) -> Span:
    return Span(*map(error.statement.template_offset, (error.message.start, error.message.end)))


def _named_op(error: CompilerError, log: Log) -> Statement | None:
    """The failing pass may have made the op itself. Then only its own dump can show it."""
    message = error.message
    if not message.op:
        return None
    wanted = set(_types_in(message.quoted.rpartition(" : (")[2]))
    result = message.quoted.partition(" ")[0]

    def likeness(op: Statement) -> tuple[int, bool, bool]:
        written = set(_types_in(op.text))
        same_types = len(wanted & written) - len(written - wanted)
        return same_types, op.text.startswith(f"{result} "), not _takes_a_constant(op.text)  # which would be folded

    for code in _latest_code(error, log):
        if candidates := [op for op in ops_in(code) if _has_name(op, message.op)]:
            return max(candidates, key=likeness)
    return None


def _has_name(op: Statement, name: str) -> bool:
    return op.parsed.name in (name, name.removeprefix("func."), name.removeprefix("builtin."))


def _latest_code(error: CompilerError, log: Log) -> Iterator[list[Statement]]:
    """First each function as the last dump before the error shows it, and then the dump of the failed pass."""
    line = error.statement.line
    earlier = [dump for dump in log.dumps.values() if dump.start.line < line and not dump.banner.failed]
    following = next((dump for dump in log.dumps.values() if dump.start.line > line), None)
    failed = following if following and following.banner.failed else None
    latest = {name: op for dump in earlier for name, op in dump.functions.items()}
    concerned = [op for name, op in latest.items() if failed and name in failed.functions]
    yield concerned or (_top_level(earlier[-1]) if earlier else [])
    if concerned:
        yield _top_level(earlier[-1])
    if failed:
        yield _top_level(failed)


def _top_level(dump: Dump) -> list[Statement]:
    return list(dump.chunk.all_blocks[0].ops())


def _reason(error: CompilerError, op: Statement, default_target: Target | None) -> str | None:
    """Only for a conversion to SPIR-V, which is all that we know the rules of."""
    scope = op.block.region.target_scope
    target = target_of(scope, None) or device_target_around(scope) or default_target
    if target is None or not error.message.text.startswith(("failed to legalize", "failed to convert")):
        return None
    parsed = _as_in_a_kernel(error.message.quoted, op)
    lowering = lowering_of(parsed, target)
    if lowering and lowering.refusal and is_source_op(parsed.name):  # a compiler has patterns for its own dialects
        return lowering.refusal.message(parsed.key)
    causes = [(use.requirement, use.subject) for use in (lowering.uses if lowering else ())]
    for type_ in _types_of(parsed):
        causes += [(requirement, subject) for requirement, subject, _ in type_requirements(type_, parsed.dialect)]
    for requirement, subject in sorted(causes, key=lambda cause: cause[0].kind != "capability"):
        if not target.meets(requirement):
            return shortfall(requirement, target, subject, op.parsed.span).message
    return None


def _as_in_a_kernel(quoted: str, op: Statement) -> ParsedOp:
    """The op that the error quotes is the very one that failed, and its generic form states every type."""
    template = without_names(quoted)[0] if quoted and not quoted.endswith("{") else op.parsed.template
    return parse_template(template, op.parsed.dialect, visible_aliases(op, op.parsed.aliases), bound_for_spirv=True)


def _types_of(op: ParsedOp) -> Iterator[Type]:
    """A memref stands for the pointer that it would become."""
    for type_ in (*(use.type for use in op.uses), *(op.results or ())):
        if isinstance(type_, ShapedType) and is_memref(type_):
            yield PointerType(op.dialect.prefix, type_.element, storage_class_of(type_, "shader") or "StorageBuffer")
        else:
            yield type_
