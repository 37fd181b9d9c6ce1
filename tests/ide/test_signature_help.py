import pytest
from marks import at_cursor

from spv_lsp.ide.signature import signature_help


def signature(op, **options):
    return signature_help(*at_cursor(f"func.func @f(%a: i32) {{\n  {op}\n  return\n}}", **options))


def test_the_label_is_the_syntax_of_the_op():
    found = signature("%0 = spirv.GroupNonUniformElect $0")
    assert found.label == "%result = spirv.GroupNonUniformElect <execution_scope> : result-type"
    assert found.parameters[0].description.startswith("a scope: CrossDevice, Device")


@pytest.mark.parametrize(
    ("op", "active"),
    [
        ("%0 = spirv.IAdd $0", "%operand1"),
        ("%0 = spirv.IAdd %$0a, %a : i32", "%operand1"),
        ("%0 = spirv.IAdd %a, $0", "%operand2"),
        ("%0 = spirv.IAdd %a,\n    $0", "%operand2"),
        ("%0 = spirv.IAdd %a, %a : $0", "result-type"),
        ("%0 = spirv.IAdd %a, %a : vector<4x$0", "result-type"),
        ('%0 = spirv.Load "$0', '"storage_class"'),
        ('%0 = spirv.Load "Function" $0', "%ptr"),
        ("%0 = spirv.AccessChain %a[%a, $0", "%indices..."),
        ("%0 = spirv.AccessChain %a[%a] : !spirv.ptr<f32, $0", "base_ptr-type"),
        ("spirv.ControlBarrier <Device>, <$0>", "<memory_scope>"),
        ("%0 = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %a cluster_size($0", "%cluster_size"),
    ],
)
def test_the_active_parameter(op, active):
    found = signature(op)
    start, end, _ = found.parameters[found.active]
    assert found.label[start:end] == active


@pytest.mark.parametrize(
    "op",
    ["%0 = spirv.IA$0dd", "other.op $0", '%0 = "spirv.Not"($0', "spirv.Return $0", "%0 = spirv.Not %a : i32\n  $0"],
)
def test_no_signature(op):
    assert signature(op) is None


def test_an_older_release():
    assert signature("spv.MemoryBarrier $0", release=15).label == "spv.MemoryBarrier memory_scope, memory_semantics"
