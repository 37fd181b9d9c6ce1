"""Hover on an op: of SPIR-V, or of a dialect that is lowered to it."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.dialect.model import OpSpec
from spv_lsp.dialect.source_dialects import source_dialect_url
from spv_lsp.ide.hover.checklist import Entry, Limits, by_kind, checklist, judged, limits_of
from spv_lsp.ide.hover.lowering import lowering_hover
from spv_lsp.ide.hover.requirements import checklist_of
from spv_lsp.ide.support.markup import Markup, paragraphs
from spv_lsp.ide.support.synopsis import synopsis
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.requirements.judging import all_type_requirements, keyword_requirements
from spv_lsp.spec import khronos
from spv_lsp.spec.summaries import specification_url, summary
from spv_lsp.syntax.ops.other_dialects import source_spec, spec_of
from spv_lsp.targets.requirement import (
    HIGHEST_VERSION,
    LOWEST_VERSION,
    Requirement,
    RequirementUse,
    requirements_in,
    spell,
)
from spv_lsp.targets.target import Target


def op_hover(markup: Markup, statement: Statement, parsed: ParsedOp, default: Target | None) -> str:
    """`parsed` is the statement's own, or that of the op that it wraps."""
    if not parsed.is_spirv:
        return _source_op(markup, statement, default)
    spec, limits = parsed.spec, limits_of(statement, default)
    if spec is None:
        return ""
    if statement.parsed.is_verifiable:
        verdicts = checklist_of(statement, default)
        entries = [Entry(one.use.requirement, _cause(markup, one.use, parsed.name), *one[1:]) for one in verdicts]
    else:
        entries = list(_as_far_as_read(markup, parsed, spec, limits))
    entries = _with_version_range(spec, entries, limits)
    documentation = spec.documentation or ""
    return paragraphs(
        markup.block(synopsis(spec, parsed.dialect).text),
        markup.prose(summary(spec)),
        checklist(markup, by_kind(entries), limits),
        _link(markup, spec),
        markup.documentation(documentation.removeprefix(summary(spec))),
    )


def _cause(markup: Markup, use: RequirementUse, op: str) -> str:
    subject = use.subject.removesuffix(", which").removesuffix(", so it").removesuffix(", so " + op)
    if subject == op:
        return "by the specification" if use.source == "khronos" and not use.requirement.names else ""
    if use.source == "lowering" and subject.startswith(f"{op} becomes "):
        return ""
    if subject == use.subject:
        return markup.prose(f"for {subject}")
    return markup.prose(f"since {subject.replace(f'{op} ', 'it ')}")


def _as_far_as_read(markup: Markup, parsed: ParsedOp, spec: OpSpec, limits: Limits) -> Iterator[Entry]:
    """The checks say nothing about the requirements of an op with an error, but most of them are plain."""
    yield from (judged(requirement, "", limits) for requirement in requirements_in(spec.availability))
    for keyword in (mark.subject for mark in parsed.marked("keyword")):
        if keyword.enum.name not in ("Capability", "Extension"):
            for requirement in keyword_requirements(parsed.dialect, keyword.enum.name, keyword.name):
                yield judged(requirement, markup.prose(f"for the {keyword.enum.noun} {keyword.name}"), limits)
    types = parsed.marked("type")[-50:]
    for mark in types:
        if not any(outer is not mark and outer.span.start < mark.span.start < outer.span.end for outer in types):
            for requirement, subject, _ in all_type_requirements(mark.subject, parsed.dialect):
                yield judged(requirement, markup.prose(f"for {subject}"), limits)


def _with_version_range(spec: OpSpec, entries: list[Entry], limits: Limits) -> list[Entry]:
    """The op's own first and last version make one line, even where every version has it."""
    own = [entry for entry in entries if not entry.requirement.names and not entry.cause]
    lowest = [entry.requirement.version for entry in own if entry.requirement.kind == "min-version"]
    first = max(lowest, default=spec.availability.min_version or LOWEST_VERSION)
    words = f"SPIR-V {spell(first)} to {spell(spec.availability.max_version or HIGHEST_VERSION)}"
    ranges = own or [judged(Requirement("min-version"), "", limits)]
    return [entry._replace(words=words) for entry in ranges] + [entry for entry in entries if entry not in own]


def _link(markup: Markup, spec: OpSpec) -> str:
    entry = khronos.instruction_of(spec)
    name = f"{spec.extended[0]} {entry.khronos_name}" if entry and spec.extended else entry and entry.khronos_name
    return markup.link(f"{name} in the specification" if name else "MLIR's manual", specification_url(spec))


def _source_op(markup: Markup, statement: Statement, default: Target | None) -> str:
    """What an op of gpu, arith or another source dialect is, and what becomes of it."""
    parsed, lowered = statement.parsed, lowering_hover(markup, statement, default)
    declared = source_spec(parsed.name, parsed.dialect)
    if declared is None:
        return lowered
    followed = spec_of(parsed.name, parsed.dialect, bound_for_spirv=True)
    return paragraphs(
        markup.block(synopsis(followed, parsed.dialect).text if followed else declared.name),
        markup.prose(summary(declared)),
        lowered,
        markup.link("MLIR's manual", source_dialect_url(declared.name)),
        markup.documentation((declared.documentation or "").removeprefix(summary(declared))),
    )
