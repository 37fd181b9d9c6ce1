"""Which of the configured devices lack what code needs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from spv_lsp.devices.device import Device, in_common, mask_of
from spv_lsp.devices.vulkan_names import SUBGROUP_SIZE
from spv_lsp.dialect.model import Dialect
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.attributes import ArrayAttr, TargetEnvAttr
from spv_lsp.requirements.features import FeatureRequirement, MatrixRequirement, UntoldRequirement
from spv_lsp.spec import khronos
from spv_lsp.targets.environment import Environment, environment_of_device
from spv_lsp.targets.requirement import Requirement, extension
from spv_lsp.targets.target import Target, api_of, module_of

DeviceRequirement = Requirement | FeatureRequirement | MatrixRequirement | UntoldRequirement


class DeviceSet:
    """Remembers its answers, so that an edit costs the same with a hundred devices as with one."""

    def __init__(self, devices: Sequence[Device] = ()) -> None:
        self.devices = tuple(devices)
        self._by_api: dict[str, DeviceSet] = {}
        self._answers: dict[DeviceRequirement, dict[bool | None, tuple[Device, ...]]] = {}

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
        return self._by_answer(requirement)[False]

    def silent_on(self, requirement: DeviceRequirement) -> tuple[Device, ...]:
        """Those whose file does not tell whether they meet it."""
        return self._by_answer(requirement)[None]

    def _by_answer(self, requirement: DeviceRequirement) -> dict[bool | None, tuple[Device, ...]]:
        if requirement not in self._answers:
            answers = {device: meets(device, requirement) for device in self.devices}
            self._answers[requirement] = {
                wanted: tuple(device for device in answers if answers[device] is wanted) for wanted in (False, None)
            }
        return self._answers[requirement]

    @cached_property
    def environments(self) -> dict[Environment, list[Device]]:
        found: dict[Environment, list[Device]] = {}
        for device in self.devices:
            found.setdefault(environment_of_device(device), []).append(device)
        return found

    def declaring(self, name: str) -> Requirement:
        """What it takes to declare an extension. Vulkan has a list of them, so there a newer SPIR-V does not do."""
        return Requirement("extension", (name,)) if self.devices[0].api == "Vulkan" else extension(name)

    @cached_property
    def common(self) -> Device:
        """What all have in common. They must be for one client API."""
        return in_common(self.devices)

    def as_target(self, dialect: Dialect) -> Target:
        return Target.of_device(dialect, self.common)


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


def meets(device: Device, requirement: DeviceRequirement) -> bool | None:
    """None where the device's file does not tell."""
    if not isinstance(requirement, Requirement):
        return _meets_refinement(device, requirement)
    if not requirement.names:
        # A device takes every older version too. One that takes no SPIR-V is reported once, for the whole module.
        is_moot = requirement.kind == "max-version"
        return is_moot or device.spirv_version is None or requirement.version <= device.spirv_version
    if requirement.core and device.spirv_version and requirement.core <= device.spirv_version:
        return True
    return _either(*(offers(device, name) for name in requirement.names))


def _either(*answers: bool | None) -> bool | None:
    return True if True in answers else None if None in answers else False


def _meets_refinement(
    device: Device, requirement: FeatureRequirement | MatrixRequirement | UntoldRequirement
) -> bool | None:
    """What the capability or the feature that it refines has settled is not said again."""
    coarser = _has_feature_or_capability(device, requirement.refines) if requirement.refines else True
    if device.api != requirement.api or coarser is False:
        return True
    answer = None
    if isinstance(requirement, FeatureRequirement):
        answer = _has_feature(device, requirement.feature)
        if size := requirement.unless_subgroup_size:
            answer = _either(answer, _always_has_subgroup_size(device, size))
    elif isinstance(requirement, MatrixRequirement) and (shapes := device.limits.matrix_shapes):
        has_unlisted_shapes = "cooperativeMatrixFlexibleDimensions" in device.features
        answer = any(map(requirement.fits, shapes)) or (None if has_unlisted_shapes else False)
    return True if answer is None and coarser is None else answer


def _always_has_subgroup_size(device: Device, size: int) -> bool | None:
    """From SPIR-V 1.6 on, a driver may pick any size in its range unless the pipeline asks for one."""
    limits = device.limits
    if SUBGROUP_SIZE in device.unknown:
        return None
    may_vary = device.api_version >= (1, 3) and limits.min_subgroup_size != limits.max_subgroup_size
    return limits.subgroup_size == size and not may_vary


def _has_feature_or_capability(device: Device, name: str) -> bool | None:
    return _has_feature(device, name) if name[0].islower() else offers(device, name)


def _has_feature(device: Device, feature: str) -> bool | None:
    return feature in device.features or (None if mask_of(feature) in device.unknown else False)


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
