"""The frame that the examples of these codes share."""

from __future__ import annotations

import re
from textwrap import dedent


def shader(
    declarations: str = "",
    body: str = "",
    ending: str = "",
    *,
    capabilities: str = "Shader",
    vulkan: bool = False,
) -> str:
    """A whole module for a code's example. It is a compute shader unless `ending` has another entry point."""
    triple = f"#spirv.vce<v1.3, [{capabilities}], []>"
    environment = f"#spirv.target_env<{triple},\n    api=Vulkan, #spirv.resource_limits<>>"
    target = f"attributes {{\n  spirv.target_env = {environment}\n}} "
    ending = ending or 'spirv.EntryPoint "GLCompute" @main\nspirv.ExecutionMode @main "LocalSize", 64, 1, 1'
    function = f'spirv.func @main() "None" {{\n{_lines(body)}  spirv.Return\n}}'
    function = re.sub(r"(?m)^  (?=\^)(?![^{]*mlir.merge)", "", function)  # a label is level with the op around it
    members = _lines(declarations) + _lines(function) + _lines(ending)
    return f"spirv.module Logical GLSL450 requires {triple} {target if vulkan else ''}{{\n{members}}}\n"


def _lines(text: str) -> str:
    return "".join(f"  {line}\n" for line in dedent(text).strip().splitlines())
