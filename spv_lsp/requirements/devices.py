"""Which of the configured devices lack what code needs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from spv_lsp.devices.device import Device, in_common
from spv_lsp.dialect.model import Dialect
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import ArrayAttr, TargetEnvAttr
from spv_lsp.requirements.of_features import FeatureRequirement, MatrixRequirement
from spv_lsp.spec import khronos
from spv_lsp.targets.environment import Environment, environment_of_device
from spv_lsp.targets.requirement import Requirement, extension
from spv_lsp.targets.target import Target, api_of, module_of

DeviceRequirement = Requirement | FeatureRequirement | MatrixRequirement


class DeviceSet:
    """Remembers its answers, so that an edit costs the same with a hundred devices as with one."""

    def __init__(self, devices: Sequence[Device] = ()) -> None:
        self.devices = tuple(devices)
        self._by_api: dict[str, DeviceSet] = {}
        self._lacking: dict[DeviceRequirement, tuple[Device, ...]] = {}
        self._common: Device | None = None

    def __len__(self) -> int:
        return len(self.devices)

    def for_api(self, api: str) -> DeviceSet:
        if api not in self._by_api:
            devices = [device for device in self.devices if device.api == api]
            self._by_api[api] = self if len(devices) == len(self) else DeviceSet(devices)
        return self._by_api[api]

    def split(self) -> list[DeviceSet]:
        """One set for each client API."""
        return [devices for api in ("Vulkan", "OpenCL") if (devices := self.for_api(api))]

    def lacking(self, requirement: DeviceRequirement) -> tuple[Device, ...]:
        if requirement not in self._lacking:
            self._lacking[requirement] = tuple(device for device in self.devices if not meets(device, requirement))
        return self._lacking[requirement]

    @cached_property
    def environments(self) -> dict[Environment, list[Device]]:
        found: dict[Environment, list[Device]] = {}
        for device in self.devices:
            found.setdefault(environment_of_device(device), []).append(device)
        return found

    def declaring(self, name: str) -> Requirement:
        """What it takes to declare an extension. Vulkan has a list of them, so there a newer SPIR-V does not do."""
        return Requirement("extension", (name,)) if self.devices[0].api == "Vulkan" else extension(name)

    def as_target(self, dialect: Dialect) -> Target:
        """What all have in common. They must be for one client API."""
        self._common = self._common or in_common(self.devices)
        return Target.of_device(dialect, self._common)


def devices_under(target_scope: Statement | None, targets: Sequence[Target], devices: DeviceSet) -> DeviceSet:
    """Those that code is held against: a shader is not held against an OpenCL device, nor a kernel against Vulkan's."""
    apis = {api_of(target_scope, target) for target in targets} or {api_of(target_scope, None)}
    if None in apis or apis >= {"Vulkan", "OpenCL"}:
        return devices
    return devices.for_api(next((api for api in apis if api in ("Vulkan", "OpenCL")), "another"))


def is_bound_for_devices(op: Statement) -> bool:
    """Whether an op is a spirv.module, or a gpu.module that is not for NVVM or the like alone."""
    if op.parsed.key != "gpu.module":
        return op is module_of(op)
    listed = op.parsed.attributes.get("targets")
    others = listed.elements if isinstance(listed, ArrayAttr) else ()
    return not others or any(isinstance(one, TargetEnvAttr) for one in others)


def is_outside(api: str, capability: str) -> bool:
    """Whether a client API does not allow a capability on any device."""
    from spv_lsp.requirements.host import names_in

    return khronos.knows_keyword("Capability", capability) and not names_in(api, capability)


def meets(device: Device, requirement: DeviceRequirement) -> bool:
    if isinstance(requirement, FeatureRequirement):
        is_moot = device.api != requirement.api or (
            requirement.refines is not None and not has(device, requirement.refines)
        )
        return is_moot or requirement.feature in device.features
    if isinstance(requirement, MatrixRequirement):
        shapes = device.limits.matrix_shapes
        return (
            shapes is None
            or "cooperativeMatrixFlexibleDimensions" in device.features
            or any(map(requirement.fits, shapes))
        )
    if requirement.names:
        is_core = (
            requirement.core is not None
            and device.spirv_version is not None
            and requirement.core <= device.spirv_version
        )
        return is_core or any(has(device, name) for name in requirement.names)
    # A device takes every older version too. One that takes no SPIR-V is reported once, for the whole module.
    return (
        requirement.kind == "max-version" or device.spirv_version is None or requirement.version <= device.spirv_version
    )


def has(device: Device, item: str) -> bool:
    """For a capability or a SPIR-V extension. True where the export cannot tell."""
    return offers(device, item) is not False


def offers(device: Device, item: str) -> bool | None:
    """None where the export cannot tell, as of a fork's own capability."""
    is_extension = item.startswith("SPV_")
    if item in device.extensions if is_extension else khronos.capability_name(item) in device.capabilities:
        return True
    if device.api == "OpenCL":
        from spv_lsp.devices.opencl_support import is_decidable

        is_known = is_decidable(item)
    else:
        is_known = is_extension or khronos.knows_keyword("Capability", item)
    return False if is_known and khronos.capability_name(item) not in device.unknown else None
