"""What a target or a `requires` triple allows, and which ones apply to an op."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from spv_lsp.dialect import khronos
from spv_lsp.dialect.model import Dialect, Version
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import ArrayAttr, Attribute, TargetEnvAttr, TripleAttr, UnknownAttr
from spv_lsp.syntax.statements import parse_template
from spv_lsp.targets.absorbed_extensions import ABSORBED_IN
from spv_lsp.targets.requirements import HIGHEST_VERSION, Requirement, highest_version, version_named
from spv_lsp.targets.triple import Triple
from spv_lsp.text.spelling import closest, did_you_mean, shortened

_NAME_LIST = re.compile(r"\[\s*([A-Z]\w*+(?>(?:\s*+,\s*+[A-Z]\w*+)*))\s*\]")


@dataclass(frozen=True, eq=False)
class Target:
    """A `spirv.target_env`, or a module's `requires`. A part with a misspelling in it allows anything."""

    dialect: Dialect
    triple: TripleAttr
    environment: TargetEnvAttr | None = None  # None for `requires`
    owner: Statement | None = None  # the op that declares it; None for the configured default
    preset: str | None = None

    @cached_property
    def version(self) -> Version | None:
        return version_named(self.triple.version.name) if self.triple.version.case else None

    @property
    def is_requires(self) -> bool:
        return self.environment is None

    @cached_property
    def listed(self) -> Triple:
        """What is written. A misspelt version counts as the highest."""
        capabilities = tuple(keyword.name for keyword in self.triple.capabilities)
        extensions = tuple(keyword.name for keyword in self.triple.extensions)
        return Triple(self.dialect, self.is_requires, self.version or HIGHEST_VERSION, capabilities, extensions)

    @cached_property
    def capabilities(self) -> frozenset[str] | None:
        """With those that they imply."""
        return self.listed.implied if all(keyword.case for keyword in self.triple.capabilities) else None

    @cached_property
    def extensions(self) -> frozenset[str] | None:
        """With those that the version has absorbed."""
        if self.version is None or not all(keyword.case for keyword in self.triple.extensions):
            return None
        absorbed = (name for name, version in ABSORBED_IN.items() if version <= self.version)
        return frozenset([*self.listed.extensions, *absorbed])

    @property
    def is_whole(self) -> bool:
        """Whether nothing in the triple is misspelt."""
        return self.capabilities is not None and self.extensions is not None

    def meets(self, need: Requirement) -> bool:
        if self.listed.meets(need):
            return True
        if not need.names:
            return self.version is None
        return (self.capabilities if need.kind == "capability" else self.extensions) is None

    @property
    def writer(self) -> Statement | None:
        """The statement that the spans of the triple's parts refer to: the owner, or an alias's definition."""
        alias = self.triple.alias or (self.environment.alias if self.environment else None)
        return self.owner.region.chunk.aliases.first.get(alias) if self.owner and alias else self.owner


def target_scope_of(statement: Statement) -> Statement | None:
    """The nearest op, this one included, that can declare a target or a triple."""
    return statement.regions[0].target_scope if statement.regions else statement.block.region.target_scope


def _declared(target_scope: Statement) -> Attribute | None:
    parsed = target_scope.parsed
    found = parsed.attributes.get(f"{parsed.dialect.prefix}.target_env")
    listed = parsed.attributes.get("targets")
    if found is None and isinstance(listed, ArrayAttr):
        found = next((one for one in listed.elements if isinstance(one, TargetEnvAttr | UnknownAttr)), None)
        if isinstance(found, TargetEnvAttr) and listed.alias and not found.alias:
            return TargetEnvAttr(**{**vars(found), "alias": listed.alias})
    hidden = not parsed.complete or (not parsed.spec and parsed.errors) or isinstance(listed, UnknownAttr)
    return found or (UnknownAttr(parsed.span) if hidden else None)


def stated_limits(target_scope: Statement) -> object:
    """Equal for two texts of an op as long as they declare the same resource limits."""
    declared = _declared(target_scope)
    if not isinstance(declared, TargetEnvAttr) or declared.limits is None:
        return type(declared)
    return {
        key: [getattr(one, "value", getattr(one, "values", None)) for one in getattr(limit, "elements", (limit,))]
        for key, limit in declared.limits.entries.items()
    }


def target_of(target_scope: Statement | None, default: Target | None) -> Target | None:
    """The nearest `spirv.target_env`. None if there is no target, or if an error hides it."""
    while target_scope:
        declared = _declared(target_scope)
        if isinstance(declared, TargetEnvAttr):
            return Target(target_scope.parsed.dialect, declared.triple, declared, target_scope)
        if declared:
            return None
        target_scope = target_scope.block.region.target_scope
    return default


def module_of(target_scope: Statement | None) -> Statement | None:
    """The nearest `spirv.module`."""
    while target_scope and not (target_scope.parsed.is_spirv and target_scope.parsed.key == "module"):
        target_scope = target_scope.block.region.target_scope
    return target_scope


def requires_of(target_scope: Statement | None) -> Target | None:
    module = module_of(target_scope)
    triple = module.parsed.attributes.get("vce_triple") if module else None
    return Target(module.parsed.dialect, triple, None, module) if module and isinstance(triple, TripleAttr) else None


def parse_target(text: str, dialect: Dialect) -> Target:
    """The default target that a setting names. Raises ValueError with the reason if it names none."""
    written, prefix = text.strip(), f"#{dialect.prefix}"
    for spelling in ("#spirv.", "#spv."):  # one setting serves files of every release
        written = written.replace(spelling, f"{prefix}.")
    if not written.startswith("#"):
        return _preset(written, dialect)
    if written.startswith(f"{prefix}.vce"):
        written = f"{prefix}.target_env<{written}, {prefix}.resource_limits<>>"
    written = _NAME_LIST.sub(lambda found: _respelt(found[1], dialect), written)
    parsed = parse_template(f"#target = {written}", dialect, {})
    if parsed.errors:
        raise ValueError(parsed.errors[0].message)
    if not isinstance(parsed.value, TargetEnvAttr):
        raise ValueError("expected #spirv.vce<...> or #spirv.target_env<...>")
    return Target(dialect, parsed.value.triple, parsed.value)


def _respelt(names: str, dialect: Dialect) -> str:
    """A setting describes a device, which can have more than one release knows. A misspelling stays, to be reported."""
    kept = []
    for name in names.replace(",", " ").split():
        enum = "Extension" if name.startswith("SPV_") else "Capability"
        is_real = name in ABSORBED_IN or khronos.knows_keyword(enum, name)  # some extensions add nothing to the grammar
        kept.append(khronos.spelling_in(dialect, enum, name) if is_real else name)
    return f"[{', '.join(filter(None, kept))}]"


def _preset(name: str, dialect: Dialect) -> Target:
    from spv_lsp.dialect.vulkan import PRESETS

    if name not in PRESETS:
        names = list(PRESETS)
        kinds = f"#spirv.vce<...>, #spirv.target_env<...> or a preset from {names[0]} to {names[-1]}"
        raise ValueError(f"expected {kinds}, not '{shortened(name)}'{did_you_mean(closest(name, names))}")
    preset = PRESETS[name]
    limits = (
        f"max_compute_shared_memory_size = {preset.max_compute_shared_memory_size}, "
        f"max_compute_workgroup_invocations = {preset.max_compute_workgroup_invocations}, "
        f"max_compute_workgroup_size = [{', '.join(f'{size} : i32' for size in preset.max_compute_workgroup_size)}]"
    )
    triple = Triple(
        dialect, False, min(preset.version, highest_version(dialect)), preset.capabilities, preset.extensions
    )
    target = parse_target(f"#spirv.target_env<{triple}, #spirv.resource_limits<{limits}>>", dialect)
    assert target.environment
    return replace(target, environment=replace(target.environment, api="Vulkan"), preset=name)
