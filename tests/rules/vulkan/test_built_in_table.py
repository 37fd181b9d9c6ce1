"""The type of every built-in in our table, against spirv-val."""

import pytest
from marks import analyse
from validator import complaint, environment_of

from spv_lsp.checks.rules.vulkan import built_ins

_MODES = {"GLCompute": '"LocalSize", 1, 1, 1', "Fragment": '"OriginUpperLeft"'}


def module(head="", body="", listed="", *, model="GLCompute", mode=None, version="1.3", needs="", vulkan=False):
    """`needs` are further capabilities and extensions."""
    names = ["Kernel", "Addresses"] if model == "Kernel" else ["Shader"]
    capabilities = ", ".join(names + [name for name in needs.split() if not name.startswith("SPV_")])
    extensions = ", ".join(name for name in needs.split() if name.startswith("SPV_"))
    triple = f"#spirv.vce<v{version}, [{capabilities}], [{extensions}]>"
    target = f"attributes {{spirv.target_env = #spirv.target_env<{triple}, api=Vulkan, #spirv.resource_limits<>>}}"
    mode = _MODES.get(model, "") if mode is None else mode
    return f"""spirv.module {"Physical64 OpenCL" if model == "Kernel" else "Logical GLSL450"}
    requires {triple} {target if vulkan else ""} {{
  {head}
  spirv.func @main() "None" {{
    {body}
    spirv.Return
  }}
  spirv.EntryPoint "{model}" @main{listed}
  {mode and f"spirv.ExecutionMode @main {mode}"}
}}
"""


def vulkan(*parts, **options):
    return module(*parts, **options, vulkan=True)


def variable(of, storage_class, decorations="bind(0, 0)"):
    return f"spirv.GlobalVariable @v {decorations} : !spirv.ptr<{of}, {storage_class}>\n"


def address(of, storage_class):
    return f"%p = spirv.mlir.addressof @v : !spirv.ptr<{of}, {storage_class}>\n"


def load_of(of, storage_class):
    return f'{address(of, storage_class)}%x = spirv.Load "{storage_class}" %p : {of}\n'


def verdict(text):
    return complaint(text, environment_of(text))


def reported(text):
    return [diagnostic for diagnostic in analyse(text).diagnostics() if diagnostic.severity != "hint"]


def _written(shape):
    element = f"vector<{shape.lanes}x{shape.scalar}>" if shape.lanes else shape.scalar
    return element if shape.length == 0 else f"!spirv.array<{shape.length or 1} x {element}>"


_STAGES = {
    "Vertex Output": "Position PointSize ClipDistance CullDistance Layer ViewportIndex PrimitiveShadingRateKHR",
    "Fragment Output": "FragDepth",
    "Fragment Input": "PrimitiveId SampleMask",
    "TessellationEvaluation Input": "TessLevelInner TessLevelOuter",
}
_NEEDS = """Tessellation ClipDistance CullDistance SampleRateShading DrawParameters DeviceGroup MultiView ShaderLayer
    ShaderViewportIndex GroupNonUniformBallot Geometry FragmentFullyCoveredEXT SPV_EXT_fragment_fully_covered
    FragmentDensityEXT SPV_EXT_fragment_invocation_density FragmentShadingRateKHR SPV_KHR_fragment_shading_rate
    ShaderSMBuiltinsNV SPV_NV_shader_sm_builtins RayTracingKHR SPV_KHR_ray_tracing RayCullMaskKHR
    SPV_KHR_ray_cull_mask FragmentBarycentricKHR SPV_KHR_fragment_shader_barycentric"""


def _using(name, of):
    """spirv-val checks the type of an input wherever it is declared, and that of the others where they are used."""
    stage = next((stage for stage, names in _STAGES.items() if name in names.split()), None)
    if stage is None:
        return vulkan(variable(of, "Input", f'built_in("{name}")'), needs=_NEEDS, version="1.5")
    model, storage_class = stage.split()
    extra = "{patch}" if name.startswith("Tess") else "{flat}" if stage == "Fragment Input" else ""
    mode = '"OriginUpperLeft"\nspirv.ExecutionMode @main "DepthReplacing"' if model == "Fragment" else None
    declared = variable(of, storage_class, f'built_in("{name}") {extra}')
    return vulkan(declared, load_of(of, storage_class), ", @v", model=model, mode=mode, needs=_NEEDS, version="1.5")


@pytest.mark.parametrize(("name", "shape"), (built_ins._INPUTS | built_ins._OTHERS).items(), ids=str)
def test_the_type_of_a_built_in(name, shape):
    right, wrong = _using(name, _written(shape)), _using(name, "!spirv.array<2 x vector<2xf32>>")
    assert "built-in-type" not in {found.code for found in reported(right)}
    assert "built-in-type" in {found.code for found in reported(wrong)}
    assert verdict(right) == ""
    assert "BuiltIn" in verdict(wrong)
