"""Which of the configured devices have a capability or an extension."""

from __future__ import annotations

from collections.abc import Sequence

from spv_lsp.analysis import Analysis
from spv_lsp.devices.device import Device
from spv_lsp.ide.support.markup import Markup
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import Keyword
from spv_lsp.requirements.devices import devices_under, offers
from spv_lsp.targets.target import target_scope_of, targets_of
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import counted

_MOST_NAMED = 10


def devices_having(markup: Markup, analysis: Analysis, op: Statement, word: Span) -> str:
    """Empty for any other word."""
    keyword = next((mark.subject for mark in op.parsed.marked("keyword") if mark.span == word), None)
    if not isinstance(keyword, Keyword) or keyword.enum.name not in ("Capability", "Extension"):
        return ""
    scope = target_scope_of(op)
    among = devices_under(scope, targets_of(scope, analysis.default_target), analysis.devices).devices
    if not among:
        return ""
    answers = {device: offers(device, keyword.name) for device in among}
    having, lacking, unknown = ([one for one in among if answers[one] is answer] for answer in (True, False, None))
    lines = [f"{markup.strong('On')} {len(having)} of {counted(len(among), 'device')}"]
    lines += [f"- {sign} {_names(markup, some)}" for sign, some in (("✓", having), ("✗", lacking)) if some]
    if unknown:
        lines.append(f"- ? {_names(markup, unknown)} (the export does not say)")
    return "\n".join(lines)


def _names(markup: Markup, devices: Sequence[Device]) -> str:
    more = f" and {len(devices) - _MOST_NAMED} more" if len(devices) > _MOST_NAMED else ""
    return ", ".join(markup.code(device.name) for device in devices[:_MOST_NAMED]) + more
