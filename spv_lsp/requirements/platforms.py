"""Where a module is meant to run. That decides among the ways to meet a requirement."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from spv_lsp.devices.device import Device
from spv_lsp.ir.nodes import Statement
from spv_lsp.requirements.devices import DeviceSet, devices_under
from spv_lsp.requirements.host import names_in
from spv_lsp.spec import khronos, vulkan
from spv_lsp.targets.requirement import Requirement, at_least, capability, extension
from spv_lsp.targets.target import Target, api_of, targets_of
from spv_lsp.targets.triple import Triple


@dataclass(frozen=True)
class Platforms:
    api: str | None = None  # the named one, or else the likely one
    devices: DeviceSet = field(default_factory=DeviceSet)
    targets: Sequence[Target] = ()

    @staticmethod
    def of(target_scope: Statement | None, default_target: Target | None, devices: DeviceSet) -> Platforms:
        targets = targets_of(target_scope, default_target)
        api = api_of(target_scope, targets[0] if targets else None)
        return Platforms(api, devices_under(target_scope, targets, devices), targets)

    def refusals(self, item: Requirement) -> tuple[bool, int, int]:
        """For one capability, extension or version: whether the API forbids it, and the devices and targets without.

        The lower, the better.
        """
        is_forbidden = self.api == "Vulkan" and item.kind == "extension" and not vulkan.extension_enablers(*item.names)
        of_targets = extension(*item.names) if item.kind == "extension" else item  # there a newer version stands in
        return (
            is_forbidden,
            len(_lacking(self.devices, item)),
            sum(not target.meets(of_targets) for target in self.targets),
        )

    def forbidden(self, names: Iterable[str]) -> list[str]:
        """The capabilities and extensions among these that Vulkan does not allow, if a target or a device names it."""
        is_named = any(target.api == "Vulkan" for target in self.targets) or bool(self.devices.for_api("Vulkan"))
        known = (name for name in names if name.startswith("SPV_") or khronos.knows_keyword("Capability", name))
        return [name for name in known if not names_in("Vulkan", name)] if is_named and self.api == "Vulkan" else []

    def devices_lost(self, old: Triple, new: Triple, requirements: Sequence[Requirement]) -> set[Device]:
        """Those that take one `requires` and meet the requirements, but refuse the other `requires`.

        Where none is configured for a shader, the least that each version of Vulkan guarantees stands in.
        """
        devices = self.devices if self.devices or self.api != "Vulkan" else _vulkan_presets()
        lost_already = _refusing(devices, old).union(*map(devices.lacking, requirements))
        return _refusing(devices, new) - lost_already


ANYWHERE = Platforms()


@cache
def _vulkan_presets() -> DeviceSet:
    from spv_lsp.devices.presets import NAMES, preset  # only a fix pays for them

    return DeviceSet([preset(name) for name in NAMES if name.startswith("vulkan")])


def _refusing(devices: DeviceSet, triple: Triple) -> set[Device]:
    items = [at_least(triple.version), *map(capability, triple.capabilities), *map(extension, triple.extensions)]
    return {device for item in items for device in _lacking(devices, item)}


def _lacking(devices: DeviceSet, item: Requirement) -> list[Device]:
    lacking: list[Device] = []
    for of_one_api in devices.split():
        lacking += of_one_api.lacking(of_one_api.declaring(*item.names) if item.kind == "extension" else item)
    return lacking
