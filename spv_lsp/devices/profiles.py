"""Read a Vulkan Profiles file, which is also what `vulkaninfo --json` writes.

A file has named blocks of features, and profiles. A profile lists the blocks that it has, where a nested list means
any one of them, and the other profiles that it requires. A block can bring others along under `requirements`, and can
hold only for the devices that have what it lists under `depends`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from spv_lsp.devices.device import Device, DeviceError, in_common, most_generous, with_offers_of
from spv_lsp.devices.json_values import Json, items, table, text, versions_in, wrong
from spv_lsp.devices.profile_blocks import Block, read_block
from spv_lsp.devices.vulkan_support import untold, vulkan_device
from spv_lsp.dialect.model import Version
from spv_lsp.text.spelling import shortened

# The exports of vulkan.gpuinfo.org name the device only in their label: "Apple M1 driver 0.2.1911 on Osx 11.2".
_driver_in_label = re.compile(r" driver [0-9]").search


Blocks = tuple[Block, ...]


@dataclass(frozen=True)
class Profile:
    name: str
    label: str
    api_version: Version
    blocks: Blocks  # a device has all of them
    choices: tuple[tuple[Blocks, ...], ...]  # and one alternative of each of these
    requires: tuple[str, ...]  # the names of other profiles


def is_profiles(document: Json) -> bool:
    return "profiles" in document and "capabilities" in document


def read_profiles(document: Json) -> dict[str, Profile]:
    written, profiles = table(document, "capabilities"), table(document, "profiles")
    if not profiles:
        raise DeviceError("lists no profile")
    blocks: dict[str, Block] = {}
    is_from_gpuinfo = any(
        "gpuinfo" in f"{name} {text(table(profiles, name), 'description')}".lower() for name in profiles
    )

    def blocks_of(listed: object) -> Blocks:
        """A block, and those that it brings along."""
        pending, reached = [listed], dict[str, Block]()
        for name in pending:  # which grows meanwhile
            if not isinstance(name, str) or name not in written:
                shown = shortened(str(name))
                raise DeviceError(f"has a profile that lists '{shown}', which is not under 'capabilities'")
            if name not in blocks:
                blocks[name] = read_block(table(written, name), is_from_gpuinfo)
            if name not in reached:
                reached[name] = blocks[name]
                pending += items(table(written, name), "requirements")
        return tuple(reached.values())

    return {name: _profile(name, table(profiles, name), blocks_of) for name in profiles}


def _profile(name: str, profile: Json, blocks_of: Callable[[object], Blocks]) -> Profile:
    versions = versions_in(text(profile, "api-version"))
    if not versions or versions[0] < (1, 0):
        raise wrong("api-version", profile.get("api-version"), 'a version of Vulkan such as "1.3.280"')
    listed = (entry if isinstance(entry, list) else [entry] for entry in items(profile, "capabilities"))
    choices = [tuple(map(blocks_of, names)) for names in listed]
    return Profile(
        name,
        text(profile, "label"),
        versions[0],
        tuple(block for choice in choices if len(choice) == 1 for block in choice[0]),
        tuple(choice for choice in choices if len(choice) > 1),
        tuple(map(str, items(profile, "profiles"))),
    )


def profile_device(profile: Profile, find: Callable[[str], Profile | None]) -> Device:
    """What every device that fits a profile offers. `find` gives a profile that another requires."""
    required = _with_required(profile, find)[1:]
    version = max(one.api_version for one in (profile, *required))
    inherited = [_of_own_blocks(other, other.api_version) for other in required]
    own = profile.blocks
    device_name = next((block.device_name for block in own if block.device_name), None) or _labelled_device(profile)
    device = replace(
        with_offers_of(_of_own_blocks(profile, version), inherited),
        name=device_name or profile.name,
        vendor_id=next((block.vendor_id for block in own if block.vendor_id), None),
        kind=next((block.kind for block in own if block.kind), None),
    )
    if not device_name:
        # A profile for many devices states the least that they have: "subgroupSize": 4 means 4 or more.
        return replace(device, limits=replace(device.assured, subgroup_size=None))
    blocks = (block for each in (profile, *required) for block in chain(each.blocks, *chain(*each.choices)))
    return replace(device, unknown=untold(device, {name for block in blocks for name in block.told}))


def _of_own_blocks(profile: Profile, version: Version) -> Device:
    """Alternatives can enable one capability in different ways, so each is worked out before they are compared."""
    shared = [
        in_common([_device(profile.blocks + alternative, version) for alternative in choice])
        for choice in profile.choices
    ]
    return with_offers_of(_device(profile.blocks, version), shared)


def _with_required(profile: Profile, find: Callable[[str], Profile | None]) -> list[Profile]:
    found, names = [profile], {profile.name}
    for one in found:  # grows while it is walked
        for name in one.requires:
            if name in names:
                continue
            required = find(name)
            if required is None:
                raise DeviceError(
                    f"has the profile {shortened(one.name)}, which requires {shortened(name)}; "
                    "put the file that defines it in the same folder"
                )
            names.add(name)
            found.append(required)
    return found


def _device(blocks: Blocks, version: Version) -> Device:
    """One block can give what another depends on."""
    holding = [block for block in blocks if not block.depends]
    while True:
        device = _with_all(holding, version)
        met = [block for block in blocks if block.depends <= device.features]
        if len(met) <= len(holding):
            return device
        holding = met


def _with_all(blocks: Sequence[Block], version: Version) -> Device:
    features: dict[str, bool] = {}
    for block in blocks:
        features = {**block.features, **features} | {name: True for name, has in block.features.items() if has}
    return vulkan_device("", version, features, most_generous([block.limits for block in blocks]))


def _labelled_device(profile: Profile) -> str:
    driver = _driver_in_label(profile.label)
    return profile.label[: driver.start()] if driver else ""
