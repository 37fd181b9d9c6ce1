"""What a target or a `requires` triple allows, and which ones apply to an op."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from spv_lsp.dialect import khronos
from spv_lsp.dialect.model import Dialect, Version
from spv_lsp.ir.nodes import Statement
from spv_lsp.syntax.attributes import ArrayAttr, Attribute, TargetEnvAttr, TripleAttr, UnknownAttr
from spv_lsp.syntax.statements import read_form
from spv_lsp.targets.history import ABSORBED_IN
from spv_lsp.targets.needs import HIGHEST_VERSION, Need, highest_version, version_named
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

    def meets(self, need: Need) -> bool:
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


def holder_of(statement: Statement) -> Statement | None:
    """The nearest op, this one included, that can declare a target or a triple."""
    return statement.regions[0].holder if statement.regions else statement.block.region.holder


def _declared(holder: Statement) -> Attribute | None:
    form = holder.form
    found = form.attributes.get(f"{form.dialect.prefix}.target_env")
    listed = form.attributes.get("targets")
    if found is None and isinstance(listed, ArrayAttr):
        found = next((one for one in listed.elements if isinstance(one, TargetEnvAttr | UnknownAttr)), None)
        if isinstance(found, TargetEnvAttr) and listed.alias and not found.alias:
            return TargetEnvAttr(**{**vars(found), "alias": listed.alias})
    hidden = not form.complete or (not form.spec and form.faults) or isinstance(listed, UnknownAttr)
    return found or (UnknownAttr(form.span) if hidden else None)


def stated_limits(holder: Statement) -> object:
    """Equal for two texts of an op as long as they declare the same resource limits."""
    declared = _declared(holder)
    if not isinstance(declared, TargetEnvAttr) or declared.limits is None:
        return type(declared)
    return {
        key: [getattr(one, "value", getattr(one, "values", None)) for one in getattr(limit, "elements", (limit,))]
        for key, limit in declared.limits.entries.items()
    }


def target_of(holder: Statement | None, default: Target | None) -> Target | None:
    """The nearest `spirv.target_env`. None if there is no target, or if an error hides it."""
    while holder:
        declared = _declared(holder)
        if isinstance(declared, TargetEnvAttr):
            return Target(holder.form.dialect, declared.triple, declared, holder)
        if declared:
            return None
        holder = holder.block.region.holder
    return default


def module_of(holder: Statement | None) -> Statement | None:
    """The nearest `spirv.module`."""
    while holder and not (holder.form.is_spirv and holder.form.key == "module"):
        holder = holder.block.region.holder
    return holder


def requires_of(holder: Statement | None) -> Target | None:
    module = module_of(holder)
    triple = module.form.attributes.get("vce_triple") if module else None
    return Target(module.form.dialect, triple, None, module) if module and isinstance(triple, TripleAttr) else None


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
    form = read_form(f"#target = {written}", dialect, {})
    if form.faults:
        raise ValueError(form.faults[0].message)
    if not isinstance(form.value, TargetEnvAttr):
        raise ValueError("expected #spirv.vce<...> or #spirv.target_env<...>")
    return Target(dialect, form.value.triple, form.value)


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
