"""Write what the configured devices have in common as a module's `spirv.target_env`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spv_lsp.analysis import Analysis
from spv_lsp.devices.device import in_common
from spv_lsp.fixes.kept_comments import keeping_comments
from spv_lsp.ir.nodes import Statement
from spv_lsp.requirements.devices import devices_under
from spv_lsp.syntax.templates import REGION_OPEN
from spv_lsp.targets.of_devices import target_env_text
from spv_lsp.targets.target import targets_of
from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import Range, TextEdit
from spv_lsp.text.span import Span

_MODULES = ("module", "builtin.module", "gpu.module")
_empty_dictionary = re.compile(r"\battributes\s*\{(?=\s*\})").search


def device_target_fixes(analysis: Analysis, module: Statement) -> Iterator[Fix]:
    """One for each client API that the module may be for."""
    parsed = module.parsed
    if parsed.key not in _MODULES or not (module.regions and parsed.complete) or "targets" in parsed.attributes:
        return
    for among in devices_under(module, targets_of(module, None), analysis.devices).split():
        first, text = among.devices[0], target_env_text(in_common(among.devices), parsed.dialect)
        whose = first.name if len(among) == 1 else f"what the {len(among)} {first.api} devices have in common"
        if edit := _edit(module, text):
            yield keeping_comments(Fix(f"Write {whose} as the target", (edit,)), analysis.source)


def _edit(module: Statement, text: str) -> TextEdit | None:
    """An alias is replaced and not edited, since other modules may use it."""
    parsed = module.parsed
    key = f"{parsed.dialect.prefix}.target_env"
    if key in parsed.attributes:
        span = parsed.attributes[key].span
        return TextEdit(module.range(span), text) if module.word(span) != text else None
    if parsed.is_generic:
        return None
    if parsed.attribute_keys:
        offset, text = min(parsed.attribute_keys.values()).start, f"{key} = {text}, "
    elif empty := _empty_dictionary(parsed.template):
        offset, text = empty.end(), f"{key} = {text}"
    else:
        offset, text = parsed.template.index(REGION_OPEN), f"attributes {{{key} = {text}}} "
        text = text if parsed.template[offset - 1].isspace() else f" {text}"
    start = module.range(Span(offset, offset + 1)).start
    return TextEdit(Range(start, start), text)
