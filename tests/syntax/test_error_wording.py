"""A syntax error names what is missing, and offers the quotes or the sigil that a word lacks."""

import pytest
from marks import analyse


@pytest.mark.parametrize(
    ("op", "message"),
    [
        ("spirv.ReturnValue %a", "expected ':' and a type after a value"),
        ("spirv.MemoryBarrier <Device>", "expected ',' and memory semantics after '<Device>'"),
        ("spirv.MemoryBarrier <Device> <None>", "expected ',', found '<None>'"),
        ("%0 = spirv.Bitcast %a : i32 -> f32", "expected 'to', found '->'; did you mean 'to'?"),
        ("%0 = spirv.Load Function %a : i32", "a storage class goes in quotes here; did you mean '\"Function\"'?"),
        ('%0 = spirv.Undef : !spirv.ptr<f32, "Input">', "a storage class has no quotes here; did you mean 'Input'?"),
        ("spirv.Branch next", "expected a block (^name), found 'next'; did you mean '^next'?"),
    ],
)
def test_message(op, message):
    analysis = analyse(f'spirv.func @f(%a: i32) "None" {{\n  {op}\n  spirv.Return\n}}')
    assert [found.message for found in analysis.diagnostics()] == [message]
