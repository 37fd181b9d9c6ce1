"""A version with capabilities and extensions, apart from any text."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from spv_lsp.dialect.model import Dialect, Version
from spv_lsp.spec import khronos
from spv_lsp.targets.requirement import LOWEST_VERSION, Requirement, spell


@dataclass(frozen=True)
class Triple:
    dialect: Dialect
    is_requires: bool  # a module's own triple, which spirv-val judges; MLIR judges that of a target
    version: Version = LOWEST_VERSION
    capabilities: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()

    def closure(self, capability: str) -> frozenset[str]:
        """A capability with all that it implies. MLIR and the specification disagree about a few."""
        return (specified_closure if self.is_requires else mlir_closure)(self.dialect, capability)

    @cached_property
    def implied(self) -> frozenset[str]:
        """The capabilities with all that they imply."""
        return frozenset().union(*map(self.closure, self.capabilities))

    def meets(self, requirement: Requirement) -> bool:
        if requirement.kind == "capability":
            return not self.implied.isdisjoint(requirement.names)
        if requirement.kind == "extension":
            in_core = requirement.core is not None and self.version >= requirement.core
            return in_core or any(name in self.extensions for name in requirement.names)
        return (
            self.version >= requirement.version
            if requirement.kind == "min-version"
            else self.version <= requirement.version
        )

    def without(self, name: str) -> Triple:
        capabilities = tuple(other for other in self.capabilities if other != name)
        return replace(self, capabilities=capabilities, extensions=tuple(e for e in self.extensions if e != name))

    def __str__(self) -> str:
        lists = f"[{', '.join(self.capabilities)}], [{', '.join(self.extensions)}]"
        return f"#{self.dialect.prefix}.vce<v{spell(self.version)}, {lists}>"


def crosses_sides(triple: Triple, requirement: Requirement, api: str | None) -> bool:
    """Whether every way to meet a requirement would give a shader the capability Kernel, or a kernel Shader."""
    other = {"Vulkan": "Kernel", "OpenCL": "Shader"}.get(api or "")
    if requirement.kind != "capability" or other is None or other in triple.implied:
        return False
    return all(other in triple.closure(name) for name in requirement.names)


@lru_cache(maxsize=1024)
def mlir_closure(dialect: Dialect, capability: str) -> frozenset[str]:
    case = dialect.enums["Capability"].cases.get(capability)
    return frozenset([capability]).union(*(mlir_closure(dialect, name) for name in (case.implies if case else ())))


@lru_cache(maxsize=1024)
def specified_closure(dialect: Dialect, capability: str) -> frozenset[str]:
    if not khronos.knows_keyword("Capability", capability):  # a fork's own
        return mlir_closure(dialect, capability)
    implied = (khronos.spelling_in(dialect, "Capability", name) for name in khronos.implied_capabilities(capability))
    return frozenset([capability, *filter(None, implied)])
