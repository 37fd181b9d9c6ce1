"""Short texts that stand for huge types, and functions with very many arguments."""

import pytest
from marks import analyse

from spv_lsp.ide.outline import outline


def doubling(name, first, step):
    steps = (f"!{name}{number + 1} = {step.replace('$', f'!{name}{number}')}\n" for number in range(40))
    return f"!{name}0 = {first}\n{''.join(steps)}"


@pytest.mark.parametrize("step", ["!spirv.struct<($, $)>", "tuple<$, $>", "($) -> $"])
@pytest.mark.parametrize("last", [9, 40])
def test_aliases_that_each_use_the_one_before_twice(step, last):
    """Whatever visited each occurrence would never end."""
    text = f"""{doubling("a", "!other.a", step)}{doubling("b", "!other.a<>", step)}
        spirv.func @f(%x: !a{last}) -> i32 "None" {{
          spirv.ReturnValue %x : !b{last}
        }}"""
    analysis = analyse(text, target="vulkan1.1")
    [found] = [one for one in analysis.diagnostics() if one.severity == "error"]
    assert found.range.start.line == 84
    assert len(found.message) <= 1000
    assert outline(analysis)[-1].name == "@f"


def test_functions_with_many_arguments_share_a_template_but_not_their_names():
    def function(name, numbers):
        arguments = ", ".join(f"%a{number}: {'i32' if place else 'f32'}" for place, number in enumerate(numbers))
        return f'module {{\nspirv.func @{name}({arguments}) "None" {{\n%r = spirv.Not %a0 : i32\nspirv.Return\n}}\n}}\n'

    found = analyse(function("f", range(50)) + function("f", range(49, -1, -1))).diagnostics()
    assert [(one.code, one.range.start.line) for one in found] == [("type-mismatch", 2)]
