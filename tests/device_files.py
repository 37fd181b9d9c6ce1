"""Write small exports of made-up devices, in the layouts of `vulkaninfo --json` and `clinfo --json`."""

import json

from spv_lsp.devices.files import load_devices


def block(name=None, features=(), extensions=(), properties=None, **limits):
    """`features` are those of Vulkan 1.0 that the device has, or a whole table of structs."""
    if not isinstance(features, dict):
        features = {"VkPhysicalDeviceFeatures": dict.fromkeys(features, True)}
    own = {"limits": limits, **({"deviceName": name} if name else {})}
    return {
        "extensions": dict.fromkeys(extensions, 1),
        "features": features,
        "properties": {"VkPhysicalDeviceProperties": own, **(properties or {})},
    }


def subgroups(*operations, stages=("COMPUTE",), **more):
    """For the `properties` of a block."""
    return {
        "VkPhysicalDeviceSubgroupProperties": {
            "supportedOperations": [f"VK_SUBGROUP_FEATURE_{name}_BIT" for name in operations],
            "supportedStages": [f"VK_SHADER_STAGE_{name}_BIT" for name in stages],
            **more,
        }
    }


def vulkaninfo(name, version="1.1.0", **contents):
    profile = {"version": 1, "api-version": version, "label": f"{name} driver 1.0", "capabilities": ["device"]}
    return {"capabilities": {"device": block(name, **contents)}, "profiles": {"VP_VULKANINFO_test": profile}}


def clinfo(name, version="3.0", extensions="", il="SPIR-V_1.0 SPIR-V_1.2", **queries):
    device = {
        "CL_DEVICE_NAME": name,
        "CL_DEVICE_VERSION": f"OpenCL {version} made-up 9.9",
        "CL_DEVICE_EXTENSIONS": extensions,
        "CL_DEVICE_IL_VERSION": il,
        **{f"CL_DEVICE_{query}": answer for query, answer in queries.items()},
    }
    return {"platforms": [{"CL_PLATFORM_NAME": "made-up"}], "devices": [{"online": [device]}]}


def saved(folder, *exports):
    """The paths of new files in a folder."""
    first = len(list(folder.glob("device*.json")))
    paths = [folder / f"device{first + number:03}.json" for number in range(len(exports))]
    for path, export in zip(paths, exports, strict=True):
        path.write_text(json.dumps(export))
    return paths


def loaded(folder, *exports):
    devices, problems = load_devices(saved(folder, *exports))
    assert problems == ()
    return devices
