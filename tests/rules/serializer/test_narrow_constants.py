"""The serializers of 15 and 16 extend the sign of a narrow integer. Each release's own tools are the judge."""

import pytest
from marks import analyse
from validator import complaint

KERNEL = """spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses, Int16, Int8], []> {{
  spirv.SpecConstant @s = {}
  spirv.func @main() "None" {{
    %c = spirv.Constant {}
    spirv.Return
  }}
  spirv.EntryPoint "Kernel" @main
}}"""


@pytest.mark.parametrize("release", [15, 16, 19])
@pytest.mark.parametrize(
    ("default", "value", "has_top_bit"),
    [
        ("1 : i16", "-7 : i16", True),
        ("1 : i8", "65529 : ui16", True),
        ("1 : i16", "dense<[1, 200]> : vector<2xi8>", True),
        ("-1 : i8", "-7 : i32", True),
        ("127 : i8", "32767 : i16", False),
    ],
)
def test_a_narrow_constant_with_its_top_bit_set(default, value, has_top_bit, release):
    text = KERNEL.format(default, value).replace("spirv.", "spv." if release == 15 else "spirv.")
    codes = [found.code for found in analyse(text, release=release).diagnostics() if found.severity == "warning"]
    is_broken = has_top_bit and release <= 16
    assert codes == ["unwritable-constant"] * is_broken
    assert ("high-order bits" in complaint(text, release=release)) == is_broken
