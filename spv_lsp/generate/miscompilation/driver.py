"""Run compute shaders on a Vulkan driver that needs no GPU. Takes PyPI's `vulkan`."""

from __future__ import annotations

import os
import signal
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple, Self

from spv_lsp.dialect.errors import DialectError

SUBGROUP_SIZE = 4  # SwiftShader's, and lavapipe's once its vectors are limited to 128 bits
_PATIENCE = 60  # seconds, after which a shader is taken to loop for ever, and its process ends


class Software(NamedTuple):
    name: str
    package: str  # Debian's
    manifest: str  # a pattern, from the root of the file system
    has_all_widths: bool  # or only types of 32 bits

    @property
    def manifests(self) -> list[str]:
        return sorted(map(str, Path("/").glob(self.manifest)))

    @property
    def is_installed(self) -> bool:
        return bool(self.manifests and find_spec("vulkan"))


LAVAPIPE = Software("lavapipe", "mesa-vulkan-drivers", "usr/share/vulkan/icd.d/lvp_icd.*", True)
SWIFTSHADER = Software("SwiftShader", "chromium", "usr/lib/chromium/vk_swiftshader_icd.json", False)


class Driver:
    """Runs shaders in another process, since the loader reads its environment only once, and a driver can crash."""

    def __init__(self, software: Software = LAVAPIPE) -> None:
        if not software.is_installed:
            raise DialectError(f"{software.name} is missing: install Debian's {software.package} and PyPI's vulkan")
        self.software = software
        self._process = self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.shutdown()

    def run(self, binary: bytes, buffers: Sequence[bytes], workgroups: int = 1) -> list[bytes] | None:
        """Run `main`, with one buffer for each binding of set 0. Gives them back, or None if it crashes or hangs."""
        try:
            return self._process.submit(_dispatch, self.software, binary, buffers, workgroups).result()
        except BrokenProcessPool:
            self._process = self._start()
            return None

    @staticmethod
    def _start() -> ProcessPoolExecutor:
        # No Vulkan object is ever freed, so the process is replaced now and then.
        return ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=300)


@cache
def _open(software: Software) -> tuple[Any, Any]:
    """The bindings, and a device."""
    os.environ.update(
        VK_ICD_FILENAMES=os.pathsep.join(software.manifests),
        LP_NUM_THREADS="1",
        LP_NATIVE_VECTOR_WIDTH=str(32 * SUBGROUP_SIZE),
        MESA_SHADER_CACHE_DISABLE="true",
    )
    vk = import_module("vulkan")
    application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 2, 0))
    instance = vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)
    [physical] = vk.vkEnumeratePhysicalDevices(instance)
    wanted = software.has_all_widths
    newer = vk.VkPhysicalDeviceVulkan12Features(storageBuffer8BitAccess=wanted, shaderInt8=wanted, shaderFloat16=wanted)
    older = vk.VkPhysicalDeviceVulkan11Features(pNext=newer, storageBuffer16BitAccess=wanted)
    core = vk.VkPhysicalDeviceFeatures(
        robustBufferAccess=True, shaderFloat64=wanted, shaderInt64=wanted, shaderInt16=wanted
    )
    queues = [vk.VkDeviceQueueCreateInfo(queueFamilyIndex=0, pQueuePriorities=[1.0])]
    description = vk.VkDeviceCreateInfo(pNext=older, pQueueCreateInfos=queues, pEnabledFeatures=core)
    return vk, vk.vkCreateDevice(physical, description, None)


def _dispatch(software: Software, binary: bytes, contents: Sequence[bytes], workgroups: int) -> list[bytes]:
    signal.alarm(_PATIENCE)
    vk, device = _open(software)
    buffers, views = zip(*(_buffer(vk, device, content) for content in contents), strict=True)
    set_layout, sets = _descriptor_sets(vk, device, buffers)
    layout = vk.vkCreatePipelineLayout(device, vk.VkPipelineLayoutCreateInfo(pSetLayouts=[set_layout]), None)
    module = vk.vkCreateShaderModule(device, vk.VkShaderModuleCreateInfo(codeSize=len(binary), pCode=binary), None)
    stage = vk.VkPipelineShaderStageCreateInfo(stage=vk.VK_SHADER_STAGE_COMPUTE_BIT, module=module, pName="main")
    description = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
    pipeline = vk.vkCreateComputePipelines(device, None, 1, [description], None)[0]

    pool = vk.vkCreateCommandPool(device, vk.VkCommandPoolCreateInfo(queueFamilyIndex=0), None)
    allocation = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
    commands = vk.vkAllocateCommandBuffers(device, allocation)[0]
    vk.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo())
    vk.vkCmdBindPipeline(commands, vk.VK_PIPELINE_BIND_POINT_COMPUTE, pipeline)
    vk.vkCmdBindDescriptorSets(commands, vk.VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, sets, 0, None)
    vk.vkCmdDispatch(commands, workgroups, 1, 1)
    vk.vkEndCommandBuffer(commands)
    queue = vk.vkGetDeviceQueue(device, 0, 0)
    vk.vkQueueSubmit(queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[commands])], None)
    vk.vkQueueWaitIdle(queue)
    signal.alarm(0)
    return [bytes(view) for view in views]


def _buffer(vk: Any, device: Any, content: bytes) -> tuple[Any, Any]:
    """Its description, and a view of its memory."""
    description = vk.VkBufferCreateInfo(size=len(content), usage=vk.VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
    buffer = vk.vkCreateBuffer(device, description, None)
    size = vk.vkGetBufferMemoryRequirements(device, buffer).size
    memory = vk.vkAllocateMemory(device, vk.VkMemoryAllocateInfo(allocationSize=size, memoryTypeIndex=0), None)
    vk.vkBindBufferMemory(device, buffer, memory, 0)
    view = vk.vkMapMemory(device, memory, 0, len(content), 0)
    view[:] = content
    return vk.VkDescriptorBufferInfo(buffer=buffer, range=len(content)), view


def _descriptor_sets(vk: Any, device: Any, buffers: Sequence[Any]) -> tuple[Any, Any]:
    """The layout of set 0, and a list that holds that set."""
    kind, stage = vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, vk.VK_SHADER_STAGE_COMPUTE_BIT
    bindings = [
        vk.VkDescriptorSetLayoutBinding(binding=number, descriptorType=kind, descriptorCount=1, stageFlags=stage)
        for number in range(len(buffers))
    ]
    layout = vk.vkCreateDescriptorSetLayout(device, vk.VkDescriptorSetLayoutCreateInfo(pBindings=bindings), None)
    sizes = [vk.VkDescriptorPoolSize(type=kind, descriptorCount=len(buffers))]
    pool = vk.vkCreateDescriptorPool(device, vk.VkDescriptorPoolCreateInfo(maxSets=1, pPoolSizes=sizes), None)
    sets = vk.vkAllocateDescriptorSets(
        device, vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[layout])
    )
    writes = [
        vk.VkWriteDescriptorSet(dstSet=sets[0], dstBinding=number, descriptorType=kind, pBufferInfo=[buffer])
        for number, buffer in enumerate(buffers)
    ]
    vk.vkUpdateDescriptorSets(device, len(writes), writes, 0, None)
    return layout, sets
