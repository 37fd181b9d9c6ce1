"""Name a module's client API: in its target, or in a new one that allows what the module needs."""

from __future__ import annotations

from dataclasses import replace

from spv_lsp.analysis import Analysis
from spv_lsp.checks.codes.environments import API_NOT_NAMED
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import TargetEnvAttr
from spv_lsp.reports.minimal_triple import requirements_of
from spv_lsp.targets.target import Target, api_of, module_of, requires_of, target_of, target_scope_of
from spv_lsp.targets.triple_edits import target_env_edit
from spv_lsp.text.diagnostic import Diagnostic, Fix
from spv_lsp.text.source import Range, TextEdit


def api_fixes(analysis: Analysis, diagnostic: Diagnostic) -> list[Fix]:
    """The API is the user's to choose, so this counts as a guess. MLIR 15 has no way to write it."""
    if diagnostic.code != API_NOT_NAMED.name or diagnostic.origin is None:
        return []
    module = module_of(target_scope_of(diagnostic.origin.statement))
    api = api_of(module, None)
    if module is None or api is None or "ClientAPI" not in analysis.dialect.enums:
        return []
    target = target_of(module, None)
    edit = _naming_in(target, api) if target else _new_target(analysis, module, api)
    title = f"Name {api} in the target" if target else f"Give the module a target that names {api}"
    return [Fix(title, (edit,), preferred=True, is_guess=True)] if edit else []


def _naming_in(target: Target, api: str) -> TextEdit | None:
    writer = target.owner
    written: object = writer and writer.parsed.attributes.get(f"{target.dialect.prefix}.target_env")
    if writer and isinstance(written, TargetEnvAttr) and written.alias:
        writer = writer.region.chunk.aliases.first.get(written.alias)
        written = writer and writer.parsed.value
    if writer is None or not isinstance(written, TargetEnvAttr) or written.api:
        return None
    end = writer.range(written.triple.span).end
    return TextEdit(Range(end, end), f", api={api}")


def _new_target(analysis: Analysis, module: Statement, api: str) -> TextEdit | None:
    needed, others = requirements_of(analysis, module).triple, (requires_of(module), analysis.default_target)
    triples = [*(other.listed for other in others if other), needed]
    triple = replace(
        needed,
        version=max(triple.version for triple in triples),
        capabilities=tuple(dict.fromkeys(name for triple in triples for name in triple.capabilities)),
        extensions=tuple(dict.fromkeys(name for triple in triples for name in triple.extensions)),
    )
    prefix = analysis.dialect.prefix
    return target_env_edit(module, f"#{prefix}.target_env<{triple}, api={api}, #{prefix}.resource_limits<>>")
