import pytest

from spv_lsp.pipeline.parser import parse_pipeline

USUAL = (
    "builtin.module(convert-gpu-to-spirv{use-64bit-index=true},spirv.module(spirv-lower-abi-attrs,spirv-update-vce))"
)
FLAGS = "--convert-gpu-to-spirv=use-64bit-index -spirv-lower-abi-attrs --spirv-update-vce"


@pytest.mark.parametrize(
    "written",
    [
        USUAL,
        f"'{USUAL}'",
        USUAL.replace(",", " ,\r\n  ").replace("(", "(\n"),
        USUAL.removeprefix("builtin.module(")[:-1],
        f"--pass-pipeline='{USUAL}'",
        f'mlir-opt in.mlir -pass-pipeline "{USUAL}" -o out.mlir',
        ["--pass-pipeline", USUAL],
        [f"--pass-pipeline={USUAL}"],
        FLAGS,
        FLAGS.split(),
        FLAGS.replace(" ", " \\\n") + " --split-input-file --mlir-print-ir-after-all",
        ['--convert-gpu-to-spirv="use-64bit-index=true"', "spirv-lower-abi-attrs", "--spirv-update-vce"],
    ],
)
def test_forms_of_one_pipeline(written):
    assert str(parse_pipeline(written)) == USUAL


@pytest.mark.parametrize(
    "written",
    [
        "builtin.module(spirv-attach-target{caps={Shader, Int8} module='a b)' ver=v1.3},gpu.module())",
        ["--spirv-attach-target=caps={Shader, Int8} module='a b)' ver=v1.3"],
    ],
)
def test_options_with_spaces(written):
    [attach] = parse_pipeline(written).passes
    assert [attach.option(key) for key in ("caps", "module", "ver")] == ["Shader, Int8", "a b)", "v1.3"]


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("builtin.module(cse", "the '(' after builtin.module is not closed"),
        ("builtin.module(cse))", "one ')' too many"),
        ("builtin.module(cse,)", "expected the name of a pass at ')'"),
        ("builtin.module(cse canonicalize)", "expected ',' before 'canonicalize)'"),
        ("builtin.module(cse{a=1)", "the { before 'a=1)' is not closed"),
        ("--cse='a", "no closing quotation"),
        ("--cse{a=1}", "options follow '='"),
        ("vulkan", "did you mean 'vulkan-runner'?"),
        ("--split-input-file", "names no pass"),
        ("a(" * 100, "nested more than 32 deep"),
        pytest.param("cse," * 30_000, "at most 100,000 characters", id="long"),
    ],
)
def test_refusals(written, reason):
    with pytest.raises(ValueError) as error:
        parse_pipeline(written)
    assert reason in str(error.value)
