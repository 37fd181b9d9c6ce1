"""The target that --spirv-attach-target gives a gpu.module, by adding it to the module's list of targets."""

from __future__ import annotations

import re
from functools import lru_cache

from spv_lsp.dialect.model import Dialect
from spv_lsp.pipeline.model import Pass, Pipeline
from spv_lsp.pipeline.passes import ATTACH_TARGET, READ_LISTED_TARGETS, conversion_of_modules, reads_listed_targets
from spv_lsp.targets.requirement import spell
from spv_lsp.targets.triple import Triple

# The option `module` is a regular expression from a file of the workspace. These forms cannot take long to match.
_is_plain_pattern = re.compile(r"\^?(?:\.\*)?[\w.-]*(?:\.?\*)?\$?").fullmatch


@lru_cache(maxsize=64)
def attached_target_text(pipeline: Pipeline, module: str | None, dialect: Dialect, for_conversion: bool) -> str | None:
    """The first that is attached to the module of this name before its conversion. "" if we cannot tell."""
    conversion = conversion_of_modules(pipeline)
    if conversion is None or not READ_LISTED_TARGETS.has(dialect):
        return None
    if for_conversion and not reads_listed_targets(conversion, dialect.release):
        return None
    for attach in pipeline.passes[: pipeline.passes.index(conversion)]:
        pattern = attach.option("module")
        if attach.name != ATTACH_TARGET:
            continue
        if pattern and (module is None or pattern.startswith(("*", "^*", ".**")) or not _is_plain_pattern(pattern)):
            return ""
        if re.search(pattern, module or ""):
            return _target_text(attach, dialect)
    return None


def attaching(triple: Triple, api: str | None) -> Pass:
    lists = {"caps": triple.capabilities, "exts": triple.extensions, "client_api": (api,) if api else ()}
    options = ((key, ",".join(names)) for key, names in lists.items() if names)
    return Pass(ATTACH_TARGET, (("ver", f"v{spell(triple.version)}"), *options))


def _target_text(attach: Pass, dialect: Dialect) -> str:
    def named(option: str, enum: str) -> str:
        """The pass drops a name that it does not know."""
        names = attach.option(option).replace(",", " ").split()
        return ", ".join(name for name in names if name in dialect.enums[enum].cases)

    triple = f"{attach.option('ver', 'v1.0')}, [{named('caps', 'Capability')}], [{named('exts', 'Extension')}]"
    api = named("client_api", "ClientAPI") or "Unknown"
    return f"#spirv.target_env<#spirv.vce<{triple}>, api={api}, #spirv.resource_limits<>>"
