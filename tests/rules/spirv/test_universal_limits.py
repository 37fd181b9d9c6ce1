"""The sizes that no module may exceed. The texts are too long for a case file."""

import pytest
from marks import analyse
from rules.case_files import cases_in
from validator import complaints


def nested(opening, closing, depth):
    return f"{opening * depth}f32{closing * depth}"


def parameters(count):
    return f'spirv.func @f({", ".join(f"%a{n}: f32" for n in range(count))}) "None" {{\nspirv.Return\n}}'


def members(count):
    return f"spirv.GlobalVariable @v : !spirv.ptr<!spirv.struct<({', '.join(['f32'] * count)})>, Private>"


def levels(count):
    return f"spirv.GlobalVariable @v : !spirv.ptr<{nested('!spirv.struct<(', ')>', count)}, Private>"


def indices(count):
    array = nested("!spirv.array<1 x ", ">", count)
    return (
        f"main\n%a = spirv.Undef : {array}\n%x = spirv.CompositeExtract %a[{', '.join(['0 : i32'] * count)}] : {array}"
    )


def cases(count):
    targets = "".join(f",\n{n}: ^end" for n in range(count))
    switch = f"spirv.Switch %n : i32, [\ndefault: ^end{targets}\n]"
    return f"main\n%n = spirv.Undef : i32\nspirv.mlir.selection {{\n{switch}\n^end:\nspirv.mlir.merge\n}}"


@pytest.mark.parametrize(
    ("build", "limit"), [(parameters, 255), (members, 16_383), (levels, 255), (indices, 255), (cases, 16_383)]
)
def test_the_limit_is_that_of_spirv_val(build, limit):
    texts = [next(cases_in("", f"=== ok: \nin GLCompute\n{build(count)}")).bad for count in (limit, limit + 1)]
    (found,) = analyse(texts[1]).diagnostics()
    assert found.code == "universal-limit"
    assert f"at most {limit:,}" in found.message
    if limit < 1000:  # the long texts take seconds
        assert analyse(texts[0]).diagnostics() == []
    at_limit, beyond = complaints(texts)
    assert at_limit == ""
    assert str(limit) in beyond
