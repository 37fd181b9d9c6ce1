"""What Khronos's specifications say of SPIR-V and Vulkan, as tables."""
