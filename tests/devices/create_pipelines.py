"""Create pipelines on the first Vulkan device, under Khronos's validation layer, from our report on each module alone.

Reads a JSON list of jobs from standard input, and prints for each the layer's `errors` and the `buffers` after a run.

    path        the binary
    report      the module's JSON from `spv-lsp requirements`, which gives the stages and the layout
    without     features to leave off, of all that the device has; or instead
    run         `buffers` by "set,binding", `push_constants` and `constants` by id, all in hex. The device then has
                only what the report's lines on the host name, and one workgroup is dispatched.

It is a program of its own because the loader reads its environment once, and a driver can crash.
"""

import json
import sys
from functools import cache
from pathlib import Path

import vulkan as vk

errors = []


def on_message(_severity, _kind, data, _user):
    errors.append(vk.ffi.string(data.pMessage).decode())
    return vk.VK_TRUE  # keep the faulty call from the driver


@cache
def physical_device():
    instance = vk.vkCreateInstance(
        vk.VkInstanceCreateInfo(
            pApplicationInfo=vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0)),
            ppEnabledLayerNames=["VK_LAYER_KHRONOS_validation"],
            ppEnabledExtensionNames=["VK_EXT_debug_utils"],
        ),
        None,
    )
    physical_device.listener = vk.VkDebugUtilsMessengerCreateInfoEXT(
        messageSeverity=vk.VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        messageType=vk.VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | vk.VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
        pfnUserCallback=on_message,
    )
    vk.vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT")(instance, physical_device.listener, None)
    return vk.vkEnumeratePhysicalDevices(instance)[0]


@cache
def create_device(without=(), only=None):
    """With every feature and every shader extension that it has, or with `only` some."""
    chain = [vk.VkPhysicalDeviceShaderAtomicFloatFeaturesEXT()]
    for struct in ("Vulkan11Features", "Vulkan12Features", "Vulkan13Features", "Features2"):
        chain.append(getattr(vk, f"VkPhysicalDevice{struct}")(pNext=chain[-1]))
    vk.vkGetPhysicalDeviceFeatures2(physical_device(), chain[-1])
    for features in (*chain[:-1], chain[-1].features):
        for name in set(dir(features)) - {"sType", "pNext"}:
            if name in without or (only is not None and name not in only):
                setattr(features, name, vk.VK_FALSE)
    extensions = [
        extension.extensionName for extension in vk.vkEnumerateDeviceExtensionProperties(physical_device(), None)
    ]
    description = vk.VkDeviceCreateInfo(
        pNext=chain[-1],
        pQueueCreateInfos=[vk.VkDeviceQueueCreateInfo(queueFamilyIndex=0, pQueuePriorities=[1.0])],
        ppEnabledExtensionNames=[name for name in extensions if ("shader" in name if only is None else name in only)],
    )
    return vk.vkCreateDevice(physical_device(), description, None)


def create_layouts(device, entries):
    """Those of the sets, and that of the pipeline."""
    bound = [(binding, getattr(vk, entry["stage"])) for entry in entries for binding in entry["bindings"]]
    sets = []
    for number in range(max((binding["set"] + 1 for binding, _ in bound), default=0)):
        bindings = [
            vk.VkDescriptorSetLayoutBinding(
                binding=binding["binding"],
                descriptorType=getattr(vk, binding["descriptor_type"]),
                descriptorCount=binding["count"],
                stageFlags=stage,
            )
            for binding, stage in bound
            if binding["set"] == number
        ]
        description = vk.VkDescriptorSetLayoutCreateInfo(pBindings=bindings or None)
        sets.append(vk.vkCreateDescriptorSetLayout(device, description, None))
    ranges = [
        vk.VkPushConstantRange(stageFlags=getattr(vk, entry["stage"]), offset=pushed["offset"], size=pushed["size"])
        for entry in entries
        if (pushed := entry["push_constants"])
    ]
    description = vk.VkPipelineLayoutCreateInfo(pSetLayouts=sets or None, pPushConstantRanges=ranges or None)
    return sets, vk.vkCreatePipelineLayout(device, description, None)


def stage_of(entry, module, constants):
    data, places = b"", []
    for constant in entry["specialization_constants"]:
        if value := constants.get(str(constant["id"])):
            places.append(vk.VkSpecializationMapEntry(constant["id"], len(data), constant["size"]))
            data += bytes.fromhex(value)[: constant["size"]]
    specialization = vk.VkSpecializationInfo(pMapEntries=places, dataSize=len(data), pData=vk.ffi.from_buffer(data))
    size = vk.VkPipelineShaderStageRequiredSubgroupSizeCreateInfo(requiredSubgroupSize=entry["subgroup_size"] or 0)
    stage_of.alive = [*getattr(stage_of, "alive", ()), data, specialization, size]  # the structs only point at them
    return vk.VkPipelineShaderStageCreateInfo(
        pNext=size if entry["subgroup_size"] else None,
        stage=getattr(vk, entry["stage"]),
        module=module,
        pName=entry["name"],
        pSpecializationInfo=specialization if places else None,
    )


def create_pipeline(device, path, entries, layout, constants):
    code = Path(path).read_bytes()
    module = vk.vkCreateShaderModule(device, vk.VkShaderModuleCreateInfo(codeSize=len(code), pCode=code), None)
    stages, models = [stage_of(entry, module, constants) for entry in entries], [entry["model"] for entry in entries]
    if models == ["GLCompute"]:
        description = vk.VkComputePipelineCreateInfo(stage=stages[0], layout=layout)
        return vk.vkCreateComputePipelines(device, None, 1, [description], None)[0]
    rendering = vk.VkPipelineRenderingCreateInfo()
    description = vk.VkGraphicsPipelineCreateInfo(
        pNext=rendering,
        pStages=stages,
        pVertexInputState=vk.VkPipelineVertexInputStateCreateInfo(),
        pInputAssemblyState=vk.VkPipelineInputAssemblyStateCreateInfo(topology=vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        pViewportState=vk.VkPipelineViewportStateCreateInfo(viewportCount=1, scissorCount=1),
        pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(
            rasterizerDiscardEnable="Fragment" not in models, lineWidth=1.0
        ),
        pMultisampleState=vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=vk.VK_SAMPLE_COUNT_1_BIT),
        pDynamicState=vk.VkPipelineDynamicStateCreateInfo(
            pDynamicStates=[vk.VK_DYNAMIC_STATE_VIEWPORT, vk.VK_DYNAMIC_STATE_SCISSOR]
        ),
        layout=layout,
    )
    return vk.vkCreateGraphicsPipelines(device, None, 1, [description], None)[0]


def create_buffer(device, binding, content):
    """As large as the report says, or as the content if the host chooses the length."""
    size = max(binding["size"], len(content)) if binding["stride"] else binding["size"]
    usage = getattr(vk, binding["descriptor_type"].replace("DESCRIPTOR_TYPE", "BUFFER_USAGE") + "_BIT")
    buffer = vk.vkCreateBuffer(device, vk.VkBufferCreateInfo(size=size, usage=usage), None)
    allocation = vk.VkMemoryAllocateInfo(allocationSize=vk.vkGetBufferMemoryRequirements(device, buffer).size)
    memory = vk.vkAllocateMemory(device, allocation, None)
    vk.vkBindBufferMemory(device, buffer, memory, 0)
    mapped = vk.vkMapMemory(device, memory, 0, size, 0)
    mapped[: min(size, 4096)] = content.ljust(min(size, 4096), b"\0")
    return buffer, mapped


def dispatch(device, entry, sets, layout, pipeline, run):
    sizes = [
        vk.VkDescriptorPoolSize(getattr(vk, binding["descriptor_type"]), binding["count"])
        for binding in entry["bindings"]
    ]
    pool = vk.vkCreateDescriptorPool(device, vk.VkDescriptorPoolCreateInfo(maxSets=len(sets), pPoolSizes=sizes), None)
    bound = vk.vkAllocateDescriptorSets(device, vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=sets))
    written = {}
    for binding in entry["bindings"]:
        place = f"{binding['set']},{binding['binding']}"
        buffer, mapped = create_buffer(device, binding, bytes.fromhex(run["buffers"].get(place, "")))
        write = vk.VkWriteDescriptorSet(
            dstSet=bound[binding["set"]],
            dstBinding=binding["binding"],
            descriptorType=getattr(vk, binding["descriptor_type"]),
            pBufferInfo=[vk.VkDescriptorBufferInfo(buffer, 0, len(mapped))] * binding["count"],
        )
        vk.vkUpdateDescriptorSets(device, 1, [write], 0, None)
        written |= {place: mapped} if "write" in binding["access"] else {}
    if errors:
        return {}
    commands = vk.vkCreateCommandPool(device, vk.VkCommandPoolCreateInfo(), None)
    allocation = vk.VkCommandBufferAllocateInfo(commandPool=commands, commandBufferCount=1)
    (recorder,), point = vk.vkAllocateCommandBuffers(device, allocation), vk.VK_PIPELINE_BIND_POINT_COMPUTE
    vk.vkBeginCommandBuffer(recorder, vk.VkCommandBufferBeginInfo())
    vk.vkCmdBindPipeline(recorder, point, pipeline)
    vk.vkCmdBindDescriptorSets(recorder, point, layout, 0, len(sets), bound, 0, None)
    if pushed := entry["push_constants"]:
        data = vk.ffi.from_buffer(bytes.fromhex(run["push_constants"]))
        vk.vkCmdPushConstants(recorder, layout, vk.VK_SHADER_STAGE_COMPUTE_BIT, pushed["offset"], pushed["size"], data)
    vk.vkCmdDispatch(recorder, 1, 1, 1)
    vk.vkEndCommandBuffer(recorder)
    queue = vk.vkGetDeviceQueue(device, 0, 0)
    vk.vkQueueSubmit(queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[recorder])], None)
    vk.vkQueueWaitIdle(queue)
    return {place: bytes(mapped).hex() for place, mapped in written.items()}


def carry_out(path, report, without=(), run=None):
    named = tuple(item["name"] for item in report["host"]["items"])
    device, entries = create_device(tuple(without), named if run else None), report["entry_points"]
    sets, layout = create_layouts(device, entries)
    pipeline = create_pipeline(device, path, entries, layout, (run or {}).get("constants", {}))
    return dispatch(device, entries[0], sets, layout, pipeline, run) if run else {}


def main():
    results = []
    for job in json.load(sys.stdin):
        buffers = {}
        try:
            buffers = carry_out(**job)
        except (vk.VkError, KeyError):  # the binding has no exception for VK_ERROR_VALIDATION_FAILED_EXT
            if not errors:
                raise
        results.append({"errors": errors.copy(), "buffers": buffers})
        errors.clear()
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
