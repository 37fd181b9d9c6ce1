import pytest
from gpu_kernels import kernel
from lsp_client import CAPABILITIES, Client
from lsp_connection import ResponseError

PASSES = "convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs,spirv-update-vce)"
EXP = kernel("%r = math.exp %x : f32", "%x: f32")
WITH_MATH = f"builtin.module(gpu.module(convert-math-to-spirv),{PASSES})"


@pytest.fixture(scope="module")
def client():
    with Client(CAPABILITIES) as client:
        yield client


def lens_of(client, text):
    client.open(text)
    lenses = client.request("textDocument/codeLens", client.document())
    [lens] = [lens for lens in lenses if lens["command"]["command"] == "spv-lsp.showPipeline"]
    assert "gpu.module" in text.split("\n")[lens["range"]["start"]["line"]]
    return lens["command"]


def click(client, lens):
    return client.request("workspace/executeCommand", {key: lens[key] for key in ("command", "arguments")})


def test_the_lens_shows_the_derived_pipeline_whatever_the_file_runs(client):
    for text in EXP, f"// RUN: mlir-opt %s --canonicalize\n{EXP}":
        lens = lens_of(client, text)
        assert lens["title"] == f"Pipeline: {WITH_MATH}" and click(client, lens) == {"pipeline": WITH_MATH}


def test_the_lens_names_what_stands_in_the_way(client):
    lens = lens_of(client, EXP.replace("math.exp", "math.erf"))
    assert lens["title"] == "No pipeline: math.erf at line 7 stands in the way"
    with pytest.raises(ResponseError, match="converts only in a kernel"):
        click(client, lens)


def test_a_long_file_is_analysed_again_only_at_a_click(client):
    lens = lens_of(client, "// RUN: mlir-opt %s --canonicalize\n" + "\n" * 300 + EXP)
    assert lens["title"] == "Work out the pipeline" and click(client, lens) == {"pipeline": WITH_MATH}
