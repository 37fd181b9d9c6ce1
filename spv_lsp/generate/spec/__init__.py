"""The generators of `spec/data/`: what Khronos publishes about SPIR-V and Vulkan."""
