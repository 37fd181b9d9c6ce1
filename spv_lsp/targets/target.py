"""What a target or a `requires` triple allows, and which ones apply to an op."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from spv_lsp.dialect.model import Dialect, Version
from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.syntax.attributes import ArrayAttr, Attribute, TargetEnvAttr, TripleAttr, UnknownAttr
from spv_lsp.syntax.statements import read_form
from spv_lsp.targets.needs import Need, version_named

# The extensions that MLIR takes a target to have, from each version on.
ABSORBED: dict[Version, tuple[str, ...]] = {
    (1, 3): (
        "SPV_KHR_16bit_storage", "SPV_KHR_device_group", "SPV_KHR_multiview", "SPV_KHR_shader_draw_parameters",
        "SPV_KHR_storage_buffer_storage_class", "SPV_KHR_variable_pointers",
    ),
    (1, 4): (
        "SPV_GOOGLE_decorate_string", "SPV_GOOGLE_hlsl_functionality1", "SPV_KHR_float_controls",
        "SPV_KHR_no_integer_wrap_decoration",
    ),
    (1, 5): (
        "SPV_EXT_descriptor_indexing", "SPV_EXT_physical_storage_buffer", "SPV_EXT_shader_viewport_index_layer",
        "SPV_KHR_8bit_storage", "SPV_KHR_physical_storage_buffer", "SPV_KHR_vulkan_memory_model",
    ),
    (1, 6): (
        "SPV_EXT_demote_to_helper_invocation", "SPV_KHR_integer_dot_product", "SPV_KHR_non_semantic_info",
        "SPV_KHR_terminate_invocation",
    ),
}  # fmt: skip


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

    @cached_property
    def capabilities(self) -> frozenset[str] | None:
        """With those that they imply."""
        if not all(keyword.case for keyword in self.triple.capabilities):
            return None
        return implied_by((keyword.name for keyword in self.triple.capabilities), self.dialect)

    @cached_property
    def extensions(self) -> frozenset[str] | None:
        """With those that the version has absorbed."""
        if self.version is None or not all(keyword.case for keyword in self.triple.extensions):
            return None
        absorbed = (name for version, names in ABSORBED.items() if version <= self.version for name in names)
        return frozenset([*(keyword.name for keyword in self.triple.extensions), *absorbed])

    def meets(self, need: Need) -> bool:
        if need.kind == "min-version":
            return self.version is None or self.version >= need.version
        if need.kind == "max-version":
            return self.version is None or self.version <= need.version
        allowed = self.capabilities if need.kind == "capability" else self.extensions
        return allowed is None or not allowed.isdisjoint(need.names)

    @property
    def writer(self) -> Statement | None:
        """The statement that the spans of the triple's parts refer to: the owner, or an alias's definition."""
        alias = self.triple.alias or (self.environment.alias if self.environment else None)
        return self.owner.region.chunk.aliases.first.get(alias) if self.owner and alias else self.owner


def implied_by(capabilities: Iterable[str], dialect: Dialect) -> frozenset[str]:
    """Capabilities with all that they imply."""
    cases, pending, found = dialect.enums["Capability"].cases, list(capabilities), set()
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            pending += cases[name].implies if name in cases else ()
    return frozenset(found)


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


def limits_at(region: Region, default: Target | None) -> list[Target]:
    """The target and the `requires` triple that code in a region is held to."""
    return [found for found in (target_of(region.holder, default), requires_of(region.holder)) if found]


def parse_target(text: str, dialect: Dialect) -> Target:
    """The default target that a setting names. Raises ValueError with the reason if it names none."""
    written, prefix = text.strip(), f"#{dialect.prefix}"
    for spelling in ("#spirv.", "#spv."):  # one setting serves files of every release
        written = written.replace(spelling, f"{prefix}.")
    if not written.startswith("#"):
        raise ValueError(f"expected #spirv.vce<...>, #spirv.target_env<...> or a preset, not '{written}'")
    if written.startswith(f"{prefix}.vce"):
        written = f"{prefix}.target_env<{written}, {prefix}.resource_limits<>>"
    form = read_form(f"#target = {written}", dialect, {})
    if form.faults:
        raise ValueError(form.faults[0].message)
    if not isinstance(form.value, TargetEnvAttr):
        raise ValueError("expected #spirv.vce<...> or #spirv.target_env<...>")
    return Target(dialect, form.value.triple, form.value)
