"""The target that a status bar shows."""

import pytest
from marks import at_cursor

from spv_lsp.ide.status import status_at

ALIAS = "#env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>\n"
TARGETED = "module attributes {spirv.target_env = #env} {\n}\n"
REQUIRING = "spirv.module Physical64 OpenCL requires #spirv.vce<v1.1, [Kernel], []> {\n}\n"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (f"// RUN: $0\n{ALIAS}{TARGETED}", "SPIR-V 1.3 Shader"),
        (f"$0{ALIAS}{TARGETED}", "SPIR-V 1.3 Shader"),
        (f"{ALIAS}{TARGETED}$0", "SPIR-V 1.3 Shader"),
        (f"$0\nmodule {{\n{REQUIRING}}}", "SPIR-V 1.1 Kernel"),
        (f"mod$0ule {{\n{REQUIRING}}}", "SPIR-V 1.1 Kernel"),
        (f"{ALIAS}{TARGETED}// -----\n$0\n{REQUIRING}", "SPIR-V 1.1 Kernel"),
        (f"$0{ALIAS}{TARGETED}{REQUIRING}", None),
        (f"{ALIAS}{TARGETED}func.func $0@f() {{\n  return\n}}", None),
        (f"{ALIAS}{TARGETED}func.func @f() {{\n$0\n  return\n}}", None),
    ],
)
def test_outside_modules_the_only_one_counts(text, label):
    status = status_at(*at_cursor(text))
    assert (status and status.label) == label


def test_the_files_own_target_comes_before_the_setting():
    assert status_at(*at_cursor(f"$0{ALIAS}{TARGETED}", target="vulkan1.1")).label == "SPIR-V 1.3 Shader"
    assert status_at(*at_cursor("$0\nmodule {\n}", target="vulkan1.1")).label == "vulkan1.1"
