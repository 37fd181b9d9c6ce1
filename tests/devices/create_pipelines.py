"""Create a pipeline for each shader on the first Vulkan device, under Khronos's validation layer.

Reads a JSON list of {path, stage, sets, push_constants} from standard input, and prints a JSON list with the layer's
errors for each. It is a program of its own because the loader reads its environment once, and a driver can crash.
"""

import json
import sys
from pathlib import Path

import vulkan as vk

errors = []


def on_message(_severity, _kind, data, _user):
    errors.append(vk.ffi.string(data.pMessage).decode())
    return vk.VK_TRUE  # keep the faulty call from the driver


def create_instance():
    instance = vk.vkCreateInstance(
        vk.VkInstanceCreateInfo(
            pApplicationInfo=vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 3, 0)),
            ppEnabledLayerNames=["VK_LAYER_KHRONOS_validation"],
            ppEnabledExtensionNames=["VK_EXT_debug_utils"],
        ),
        None,
    )
    listener = vk.VkDebugUtilsMessengerCreateInfoEXT(
        messageSeverity=vk.VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        messageType=vk.VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | vk.VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
        pfnUserCallback=on_message,
    )
    vk.vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT")(instance, listener, None)
    return instance, listener


def create_device(physical):
    """With every feature and every shader extension that it has."""
    chain = [vk.VkPhysicalDeviceShaderAtomicFloatFeaturesEXT()]
    for struct in ("Vulkan11Features", "Vulkan12Features", "Vulkan13Features", "Features2"):
        chain.append(getattr(vk, f"VkPhysicalDevice{struct}")(pNext=chain[-1]))
    vk.vkGetPhysicalDeviceFeatures2(physical, chain[-1])
    extensions = [one.extensionName for one in vk.vkEnumerateDeviceExtensionProperties(physical, None)]
    description = vk.VkDeviceCreateInfo(
        pNext=chain[-1],
        pQueueCreateInfos=[vk.VkDeviceQueueCreateInfo(queueFamilyIndex=0, pQueuePriorities=[1.0])],
        ppEnabledExtensionNames=[name for name in extensions if "shader" in name],
    )
    return vk.vkCreateDevice(physical, description, None)


def create_layout(device, stage, sets, push_constants):
    """A storage buffer at binding 0 of each set."""
    buffer = vk.VkDescriptorSetLayoutBinding(
        binding=0, descriptorType=vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, descriptorCount=1, stageFlags=stage
    )
    one_set = vk.vkCreateDescriptorSetLayout(device, vk.VkDescriptorSetLayoutCreateInfo(pBindings=[buffer]), None)
    ranges = [vk.VkPushConstantRange(stageFlags=stage, size=push_constants)] if push_constants else None
    description = vk.VkPipelineLayoutCreateInfo(pSetLayouts=[one_set] * sets, pPushConstantRanges=ranges)
    return vk.vkCreatePipelineLayout(device, description, None)


def create_pipeline(device, path, stage, sets, push_constants):
    code = Path(path).read_bytes()
    bit = vk.VK_SHADER_STAGE_COMPUTE_BIT if stage == "GLCompute" else vk.VK_SHADER_STAGE_VERTEX_BIT
    module = vk.vkCreateShaderModule(device, vk.VkShaderModuleCreateInfo(codeSize=len(code), pCode=code), None)
    layout = create_layout(device, bit, sets, push_constants)
    shader = vk.VkPipelineShaderStageCreateInfo(stage=bit, module=module, pName="main")
    if stage == "GLCompute":
        vk.vkCreateComputePipelines(
            device, None, 1, [vk.VkComputePipelineCreateInfo(stage=shader, layout=layout)], None
        )
        return
    rendering = vk.VkPipelineRenderingCreateInfo()
    description = vk.VkGraphicsPipelineCreateInfo(
        pNext=rendering,
        pStages=[shader],
        pVertexInputState=vk.VkPipelineVertexInputStateCreateInfo(),
        pInputAssemblyState=vk.VkPipelineInputAssemblyStateCreateInfo(topology=vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
        pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(rasterizerDiscardEnable=True, lineWidth=1.0),
        layout=layout,
    )
    vk.vkCreateGraphicsPipelines(device, None, 1, [description], None)


def main():
    instance, _listener = create_instance()
    device = create_device(vk.vkEnumeratePhysicalDevices(instance)[0])
    assert not errors, errors
    verdicts = []
    for shader in json.load(sys.stdin):
        try:
            create_pipeline(device, **shader)
        except (vk.VkError, KeyError):  # the binding has no exception for VK_ERROR_VALIDATION_FAILED_EXT
            if not errors:
                raise
        verdicts.append(errors.copy())
        errors.clear()
    json.dump(verdicts, sys.stdout)


if __name__ == "__main__":
    main()
