"""Our table of built-ins, against the text of Vulkan's rules and against spirv-val."""

import re

import pytest
from marks import analyse
from rules.vulkan.registry import valid_usage
from validator import complaints

from spv_lsp.dialect.releases import NEWEST, load
from spv_lsp.spec.vulkan_built_ins import BUILT_INS

_CAPABILITIES = """Shader, Tessellation, ClipDistance, CullDistance, SampleRateShading, DrawParameters, DeviceGroup,
    MultiView, ShaderLayer, ShaderViewportIndex, GroupNonUniformBallot, Geometry, FragmentFullyCoveredEXT,
    FragmentDensityEXT, FragmentShadingRateKHR, ShaderSMBuiltinsNV, RayTracingKHR, RayCullMaskKHR, MeshShadingEXT,
    FragmentBarycentricKHR, StencilExportEXT, RayTracingNV, RayTracingMotionBlurNV, ShaderViewportMaskNV"""
_EXTENSIONS = """SPV_EXT_fragment_fully_covered, SPV_EXT_fragment_invocation_density, SPV_KHR_fragment_shading_rate,
    SPV_NV_shader_sm_builtins, SPV_KHR_ray_tracing, SPV_KHR_ray_cull_mask, SPV_KHR_fragment_shader_barycentric,
    SPV_EXT_mesh_shader, SPV_EXT_shader_stencil_export, SPV_NV_ray_tracing, SPV_NV_ray_tracing_motion_blur,
    SPV_NV_viewport_array2, SPV_EXT_shader_viewport_index_layer"""
_MODES = {
    "GLCompute": ['"LocalSize", 1, 1, 1'],
    "Fragment": ['"OriginUpperLeft"', '"DepthReplacing"'],
    "Geometry": ['"InputPoints"', '"OutputPoints"', '"OutputVertices", 1'],
}
# Cases in built_ins.txt cover those of mesh shaders, which need more around them.
_NOT_FOR_MESHES = [one for one in BUILT_INS.values() if one.accesses[0].models[:1] != ("MeshEXT",)]


def _written(of):
    element, is_array, length = of.removesuffix("]").partition("[")
    other = {"integer": "i32", "4xvector<3xf32>": "!spirv.matrix<4 x vector<3xf32>>"}
    return f"!spirv.array<{length or 1} x {element}>" if is_array else other.get(of, of)


def _loading(built_in, of):
    access = built_in.accesses[0]
    model, storage_class = next(iter(access.models), "GLCompute"), access.storage_classes[0]
    is_flat = (model, storage_class) == ("Fragment", "Input")
    decorations = "{patch}" if built_in.name.startswith("TessLevel") else "{flat}" * is_flat
    triple, pointer = f"#spirv.vce<v1.5, [{_CAPABILITIES}], [{_EXTENSIONS}]>", f"!spirv.ptr<{of}, {storage_class}>"
    modes = "\n".join(f"spirv.ExecutionMode @main {mode}" for mode in _MODES.get(model, ()))
    return f"""spirv.module Logical GLSL450 requires {triple}
        attributes {{spirv.target_env = #spirv.target_env<{triple}, api=Vulkan, #spirv.resource_limits<>>}} {{
      spirv.GlobalVariable @v built_in("{built_in.name}") {decorations} : {pointer}
      spirv.func @main() "None" {{
        %p = spirv.mlir.addressof @v : {pointer}
        %x = spirv.Load "{storage_class}" %p : {of}
        spirv.Return
      }}
      spirv.EntryPoint "{model}" @main, @v
      {modes}
    }}"""


def _cited(text):
    return [found.citation.label for found in analyse(text).diagnostics() if found.code.startswith("built-in")]


def test_spirv_val_takes_each_in_its_type_and_stage():
    texts = {one.name: _loading(one, _written(one.type)) for one in _NOT_FOR_MESHES}
    assert {name: cited for name, text in texts.items() if (cited := _cited(text))} == {}
    assert {name: said for name, said in zip(texts, complaints(list(texts.values())), strict=True) if said} == {}


def test_another_type_breaks_the_rule_that_we_cite():
    texts = {one: _loading(one, "!spirv.array<2 x vector<2xf32>>") for one in _NOT_FOR_MESHES}
    assert [one.name for one, text in texts.items() if _cited(text) != [one.type_rule]] == []
    verdicts = zip(texts, complaints(list(texts.values())), strict=True)
    unchecked = {one.name for one, said in verdicts if one.type_rule not in said and "BuiltIn" not in said}
    assert unchecked == {"CurrentRayTimeNV", "ViewportMaskNV"}


def _named(text, enum):
    """The dialect's keywords in a rule. Khronos has older names for the stages of ray tracing."""
    words = re.findall(r"\w+", re.sub(r"(?<=Hit)NV", "KHR", text))
    return set(words) & load(NEWEST).enums[enum].cases.keys()


@pytest.mark.parametrize("built_in", BUILT_INS.values(), ids=lambda one: one.name)
def test_the_stages_and_storage_classes_are_those_that_the_rules_name(built_in):
    rules, models = valid_usage(), load(NEWEST).enums["ExecutionModel"].cases.keys()
    if built_in.stage_rule:
        ours = {model for access in built_in.accesses for model in access.models} & models
        assert ours == _named(rules[built_in.stage_rule], "ExecutionModel")
    for access in built_in.accesses:
        assert _named(rules[access.rule], "StorageClass") == set(access.storage_classes)
