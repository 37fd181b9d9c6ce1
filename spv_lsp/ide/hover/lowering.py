"""The part of a hover that says what becomes of an op when it is converted to SPIR-V."""

from __future__ import annotations

from spv_lsp.dialect.source_dialects import is_source_name
from spv_lsp.ide.hover.checklist import UNMET, Entry, Limits, by_kind, checklist, limits_of
from spv_lsp.ide.hover.emulation import emulation_hover
from spv_lsp.ide.hover.requirements import checklist_of
from spv_lsp.ide.support.markup import Markup, paragraphs
from spv_lsp.ir.nodes import Statement
from spv_lsp.lowering.advice import PARTS
from spv_lsp.lowering.conversion import Lowering, lowering_of, usual_lowering
from spv_lsp.lowering.route import route_of
from spv_lsp.targets.requirement import RequirementUse
from spv_lsp.targets.target import Target, target_scope_of


def lowering_hover(markup: Markup, statement: Statement, default: Target | None) -> str:
    op, target = statement.parsed, limits_of(statement, default).target
    if op.key in PARTS:
        return (
            f"{markup.code(op.key)} is converted to SPIR-V together with the op around it."
            if op.bound_for_spirv
            else ""
        )
    lowering = lowering_of(op, target)
    if lowering is None:
        usual = usual_lowering(op, target)
        return _becomes(markup, op.key, usual, "usually ") if usual else ""
    if lowering.refusal:
        if not is_source_name(op.key) and not route_of(target_scope_of(statement), target).must_convert(op):
            return ""
        message = markup.prose(f"{lowering.refusal.message(op.key)}.")
        return message if lowering.refusal.awaits_pass else f"{UNMET} {message}"
    entries = [
        Entry(one.use.requirement, _cause(markup, one.use, op.key), *one[1:])
        for one in checklist_of(statement, default)
    ]
    return paragraphs(
        _becomes(markup, op.key, lowering),
        emulation_hover(markup, op, lowering, target),
        checklist(markup, by_kind(entries), Limits(target, None)) or "It needs no capability or extension.",
    )


def _becomes(markup: Markup, op: str, lowering: Lowering, how: str = "") -> str:
    result = f"becomes {markup.names(lowering.ops, 'and')}" if lowering.ops else "disappears"
    built_ins = [name.removeprefix("BuiltIn.") for name in lowering.keywords if name.startswith("BuiltIn.")]
    reads = f" It reads the built-in {markup.names(built_ins, 'and')}." if built_ins else ""
    conversion = markup.code(f"--convert-{op.partition('.')[0]}-to-spirv")
    return f"{markup.code(op)} {how}{result} in {conversion}.{reads}"


def _cause(markup: Markup, use: RequirementUse, op: str) -> str:
    """A requirement's subject starts a message, as in "f64 cannot be emulated, so it". Here it ends a line."""
    if use.subject.startswith(f"{op} becomes "):
        return ""
    clause = use.subject.removesuffix(", which").removesuffix(", so it").removesuffix(f", so {op}")
    return markup.prose(f"for {clause}" if clause == use.subject else f"since {clause.replace(f'{op} ', 'it ')}")
