"""Write what the configured devices have in common as a module's `spirv.target_env`."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.analysis import Analysis
from spv_lsp.devices.device import in_common
from spv_lsp.fixes.kept_comments import keeping_comments
from spv_lsp.ir.nodes import Statement
from spv_lsp.requirements.devices import devices_under
from spv_lsp.targets.of_devices import target_env_text
from spv_lsp.targets.target import targets_of
from spv_lsp.targets.triple_edits import target_env_edit
from spv_lsp.text.diagnostic import Fix

_MODULES = ("module", "builtin.module", "gpu.module")


def device_target_fixes(analysis: Analysis, module: Statement) -> Iterator[Fix]:
    """One for each client API that the module may be for."""
    parsed = module.parsed
    if parsed.key not in _MODULES or not (module.regions and parsed.complete) or "targets" in parsed.attributes:
        return
    for among in devices_under(module, targets_of(module, None), analysis.devices).split():
        first, text = among.devices[0], target_env_text(in_common(among.devices), parsed.dialect)
        whose = first.name if len(among) == 1 else f"what the {len(among)} {first.api} devices have in common"
        if edit := target_env_edit(module, text):
            yield keeping_comments(Fix(f"Write {whose} as the target", (edit,)), analysis.source)
