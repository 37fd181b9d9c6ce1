"""Where a module is meant to run. That decides among the ways to meet a requirement."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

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
        return is_forbidden, len(self._lacking(item)), sum(not target.meets(of_targets) for target in self.targets)

    def forbidden(self, names: Iterable[str]) -> list[str]:
        """The capabilities and extensions among these that Vulkan does not allow, if a target or a device names it."""
        is_named = any(target.api == "Vulkan" for target in self.targets) or bool(self.devices.for_api("Vulkan"))
        known = (name for name in names if name.startswith("SPV_") or khronos.knows_keyword("Capability", name))
        return [name for name in known if not names_in("Vulkan", name)] if is_named and self.api == "Vulkan" else []

    def devices_lost(self, old: Triple, new: Triple, requirements: Sequence[Requirement]) -> set[Device]:
        """Those that take one `requires` and meet the requirements, but refuse the other `requires`."""
        lost_already = self._refusing(old).union(*map(self.devices.lacking, requirements))
        return self._refusing(new) - lost_already

    def _refusing(self, triple: Triple) -> set[Device]:
        items = [at_least(triple.version), *map(capability, triple.capabilities), *map(extension, triple.extensions)]
        return {device for item in items for device in self._lacking(item)}

    def _lacking(self, item: Requirement) -> list[Device]:
        lacking: list[Device] = []
        for devices in self.devices.split():
            lacking += devices.lacking(devices.declaring(*item.names) if item.kind == "extension" else item)
        return lacking


ANYWHERE = Platforms()
