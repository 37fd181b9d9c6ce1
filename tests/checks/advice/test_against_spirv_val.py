"""Each warning appears exactly where the serializer or spirv-val objects, and for the same reason."""

import pytest
from marks import analyse
from validator import complaint

from spv_lsp.checks.rules import all_codes
from spv_lsp.checks.rules.vulkan import built_ins
from spv_lsp.text.source import apply_edits

_MODES = {"GLCompute": '"LocalSize", 1, 1, 1', "Fragment": '"OriginUpperLeft"'}
STRUCT = "!spirv.struct<(f32 [0])>"
LOCATION = "{location = 0 : i32}"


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


def store_to(storage_class, decorations="bind(0, 0)"):
    body = f"""{address(STRUCT, storage_class)}
        %zero = spirv.Constant 0 : i32
        %one = spirv.Constant 1.0 : f32
        %q = spirv.AccessChain %p[%zero] : !spirv.ptr<{STRUCT}, {storage_class}>, i32
            -> !spirv.ptr<f32, {storage_class}>
        spirv.Store "{storage_class}" %q, %one : f32"""
    return variable(STRUCT, storage_class, decorations), body


def increment(storage_class):
    pointer = f"!spirv.ptr<i32, {storage_class}>"
    body = f"{address('i32', storage_class)}%old = spirv.AtomicIIncrement <Workgroup> <None> %p : {pointer}"
    return variable("i32", storage_class, ""), body


def buffer(members, storage_class="StorageBuffer"):
    return variable(f"!spirv.struct<({members})>", storage_class)


def image_access(op, image_format):
    image = f"!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, {image_format}>"
    access = {
        "read": f"%t = spirv.ImageRead %x, %at : {image}, vector<2xi32> -> vector<4xf32>",
        "write": f"spirv.ImageWrite %x, %at, %white : {image}, vector<2xi32>, vector<4xf32>",
    }
    body = f"""{load_of(image, "UniformConstant")}
        %at = spirv.Constant dense<0> : vector<2xi32>
        %white = spirv.Constant dense<1.0> : vector<4xf32>
        {access[op]}"""
    return variable(image, "UniformConstant"), body


def branches(text):
    """From lines like `a? b c` (a conditional branch that ends block a), `b: c`, `c: merge` and `d: return`."""
    lines = []
    for line in text.split(","):
        label, *targets = line.split()
        lines += [] if label[:-1] == "entry" else [f"^{label[:-1]}:"]
        plain = {"merge": "spirv.mlir.merge", "return": "spirv.Return"}.get(targets[0], f"spirv.Branch ^{targets[0]}")
        lines.append(f"spirv.BranchConditional %c, ^{targets[0]}, ^{targets[1]}" if label[-1] == "?" else plain)
    return "\n".join(lines)


def flow(text, construct=None):
    inner = f"spirv.mlir.{construct} {{\n{branches(text)}\n}}" if construct else f"{branches(text)}\n^end:"
    return f"%c = spirv.Constant true\n{inner}"


FORK = flow("entry? a end, a: end")
SWITCH = "%n = spirv.Constant 1 : i32\n%s spirv.Switch %n : i32, [default: ^a, 0: ^b]\n^a:\nspirv.Branch ^b\n^b:\n%s"
HELPER = 'spirv.func @helper() "None" {\n%s\nspirv.Return\n}\n'
CALL = "spirv.FunctionCall @helper() : () -> ()"
MATRIX = "!spirv.matrix<2 x vector<4xf32>>"
INPUT, PRIVATE = variable("f32", "Input", LOCATION), variable("f32", "Private", "")
ADD = "%a = spirv.Constant 1.0 : f32\n%b = spirv.FAdd %a, %a {KEY} : f32"
POSITIONS = variable("!spirv.array<3 x vector<4xf32>>", "Input", 'built_in("Position")')
TRIANGLES = '"Triangles"\nspirv.ExecutionMode @main "OutputPoints"\nspirv.ExecutionMode @main "OutputVertices", 1'

# By code: a part of the tool's complaint, and the module.
REJECTED = {
    "unknown-built-in": [("invalid BuiltIn", module(variable("i32", "Input", 'built_in("VertexIdx")')))],
    "unknown-decoration": [
        ("unhandled attribute", module(variable(STRUCT, "Uniform", "bind(0, 0) {readonly}"))),
        ("unhandled attribute", module(variable("i32", "Input", '{builtin = "VertexIndex"}'))),
        ("unhandled attribute", module(body=ADD.replace("KEY", "no_contracton"))),
    ],
    "execution-mode-operands": [
        ("expected more operands", module(mode='"LocalSize"')),
        ("expected no more operands", module(mode='"LocalSize", 1, 1, 1, 1')),
        ("expected no more operands", module(model="Fragment", mode='"OriginUpperLeft", 1')),
        ("product of zero", module(mode='"LocalSize", 8, 0, 1')),
    ],
    "dangling-symbol": [
        ("missing <id> for function mian", vulkan().replace("Mode @main", "Mode @mian")),
        ("needs to be defined before", module('spirv.EntryPoint "Vertex" @main', mode="")),
    ],
    "misplaced-execution-mode": [
        ("not the Entry Point operand", module(HELPER % "" + 'spirv.ExecutionMode @helper "LocalSize", 1, 1, 1')),
        ("only be used with the Fragment", module(mode='"DepthReplacing"')),
        ("only be used with the Kernel", module(mode='"ContractionOff"', needs="Kernel")),
        ("Kernel or GLCompute", module(model="Vertex", mode='"LocalSize", 1, 1, 1')),
    ],
    "missing-execution-mode": [
        ("require either the LocalSize", vulkan(mode="")),
        ("require either an OriginUpperLeft", module(model="Fragment", mode="")),
    ],
    "entry-point-signature": [
        ("parameter count is not zero", module().replace("@main()", "@main(%n: i32)")),
        (
            "return type is not void",
            module(body="%n = spirv.Constant 1 : i32", model="Kernel")
            .replace("@main()", "@main() -> i32")
            .replace("Return", "ReturnValue %n : i32"),
        ),
    ],
    "missing-interface-variable": [
        ("not listed as an interface", module(INPUT, load_of("f32", "Input"))),
        ("not listed as an interface", module(INPUT + HELPER % load_of("f32", "Input"), CALL)),
        ("not listed as an interface", module(PRIVATE, load_of("f32", "Private"), version="1.4")),
    ],
    "surplus-interface-variable": [
        ("1.3 or earlier", module(PRIVATE, "", ", @v")),
        ("non-unique", module(PRIVATE, "", ", @v, @v", version="1.4")),
    ],
    "unstructured-branch": [
        ("must be structured", module(body=FORK)),
        ("must be structured", module(HELPER % FORK)),
        ("must be structured", module(body=flow("entry? a m, a? b c, b: m, c: m, m: merge", "selection"))),
        ("must be structured", module(body=flow("entry: h, h? a m, a? b c, b: n, c: n, n: h, m: merge", "loop"))),
        ("must be structured", module(body=flow("entry: h, h? b c, b: m, c: n, n: h, m: merge", "loop"))),
        ("preceded by an OpSelectionMerge", module(body=SWITCH.replace("%s", ""))),
    ],
    "read-only-storage": [
        ("read-only", module(*store_to("PushConstant", ""))),
        ("read-only", module(*store_to("UniformConstant"))),
        ("cannot store to Uniform", vulkan(*store_to("Uniform"))),
        ("storage class Input", module(*increment("Input"), ", @v")),
    ],
    "missing-layout": [
        ("Offset", module(buffer("f32"))),
        ("Offset", module(buffer("f32", "Uniform"))),
        ("Offset", module(buffer("!spirv.struct<(f32)> [0]", "PushConstant"))),
        ("ArrayStride", module(buffer("!spirv.array<4 x f32> [0]"))),
        ("stride 0", vulkan(buffer("!spirv.rtarray<f32> [0]"))),
        ("stride 0", vulkan(buffer("!spirv.array<2 x !spirv.array<2 x f32>, stride=8> [0]"))),
        ("MatrixStride", module(buffer(f"{MATRIX} [0, ColMajor]"))),
        ("RowMajor or ColMajor", module(buffer(f"{MATRIX} [0, MatrixStride=16]"))),
    ],
    "bool-in-interface": [
        ("OpTypeBool", module(buffer("!spirv.array<2 x vector<2xi1>, stride=16> [0]", "Uniform"))),
        ("OpTypeBool", module(variable("i1", "Output", LOCATION))),
    ],
    "unbound-resource": [
        ("missing DescriptorSet", vulkan(variable(STRUCT, "Uniform", ""))),
        ("missing Binding", vulkan(variable(STRUCT, "StorageBuffer", "{descriptor_set = 0 : i32}"))),
        ("missing DescriptorSet", vulkan(image_access("read", "Rgba8")[0].replace("bind(0, 0)", ""))),
    ],
    "resource-type": [
        ("has illegal type", vulkan(variable("f32", "Uniform"))),
        ("has illegal type", vulkan(variable(f"!spirv.array<2 x {STRUCT}>", "PushConstant", ""))),
        ("has illegal type", vulkan(variable("f32", "UniformConstant"))),
    ],
    "built-in-type": [
        ("must be a constant", vulkan(variable("vector<3xi32>", "Input", 'built_in("WorkgroupSize")'))),
        ("Input storage class", vulkan(variable("vector<3xi32>", "Output", 'built_in("WorkgroupId")'), "", ", @v")),
    ],
    "missing-capability": [
        ("StorageImageReadWithoutFormat", vulkan(*image_access("read", "Unknown"))),
        ("StorageImageWriteWithoutFormat", vulkan(*image_access("write", "Unknown"))),
    ],
    "capability-not-in-vulkan": [("Capability Addresses is not allowed", vulkan(needs="Addresses"))],
}

ACCEPTED = [
    *(module(variable(STRUCT, "Uniform", f"bind(0, 0) {{{key}}}")) for key in ("aliased", "NonWritable")),
    module(body=ADD.replace("KEY", "no_contraction")),
    module(mode=""),
    module(model="Kernel").replace("@main()", "@main(%n: i32)"),
    module(INPUT + HELPER % load_of("f32", "Input")),
    module(INPUT + HELPER % (load_of("f32", "Input") + CALL), CALL, ", @v, @v"),
    module(PRIVATE, load_of("f32", "Private")),
    module(PRIVATE, load_of("f32", "Private"), ", @v", version="1.4"),
    module(body=FORK, model="Kernel"),
    module(body=flow("entry? end end")),
    module(body=flow("entry: return, dead? a end, a: end")),
    module(body=flow("entry? a m, a? b m, b: m, m: merge", "selection")),
    module(body=flow("entry? a b, a? b c, b: m, c: m, m: merge", "selection")),
    module(body=flow("entry: h, h? a m, a? b n, b? c m, c: n, n: h, m: merge", "loop")),
    module(body=flow("entry: h, h: a, a: n, n? h m, m: merge", "loop")),
    module(body=SWITCH.replace("%s", "spirv.mlir.selection {\n", 1).replace("%s", "spirv.mlir.merge\n}")),
    module(*store_to("Uniform")),
    vulkan(*store_to("StorageBuffer")),
    vulkan(*increment("Workgroup")),
    module(buffer(f"!spirv.array<2 x {MATRIX}, stride=32> [0, RowMajor, MatrixStride=16]")),
    module(variable("!spirv.array<2 x !spirv.struct<(f32)>>", "StorageBuffer")),
    vulkan(variable("!spirv.struct<(i1, !spirv.array<4 x f32>)>", "Workgroup", "")),
    vulkan(variable("i1", "Input", 'built_in("FrontFacing")'), "", ", @v", model="Fragment"),
    vulkan(POSITIONS, "", ", @v", model="Geometry", mode=TRIANGLES, needs="Geometry"),
    module(variable(STRUCT, "Uniform", "")),
    vulkan(variable(STRUCT, "PushConstant", "")),
    vulkan(variable(STRUCT, "Uniform", "{descriptorSet = 0 : i32, binding = 1 : i32}")),
    vulkan(variable("!spirv.array<2 x !spirv.struct<(f32 [0]), Block>>", "StorageBuffer")),
    vulkan(*image_access("read", "Rgba8")),
    vulkan(*image_access("write", "Unknown"), needs="StorageImageWriteWithoutFormat"),
    module(*image_access("read", "Unknown")),
    module(needs="Linkage"),
]


def verdict(text):
    environment = "vulkan1.1" if "<v1.3" in text else "vulkan1.2"
    return complaint(text, environment if "api=Vulkan" in text else None)


def reported(text):
    return [diagnostic for diagnostic in analyse(text).diagnostics() if diagnostic.severity != "hint"]


@pytest.mark.parametrize(
    ("code", "reason", "text"),
    [pytest.param(code, *case, id=f"{code}-{n}") for code, cases in REJECTED.items() for n, case in enumerate(cases)],
)
def test_rejected(code, reason, text):
    count = 2 if code == "missing-capability" else 1  # both the target and `requires` lack it
    assert [(found.code, found.severity) for found in reported(text)] == [(code, "warning")] * count
    assert reason in verdict(text)


@pytest.mark.parametrize("text", ACCEPTED, ids=range(len(ACCEPTED)))
def test_accepted(text):
    assert reported(text) == []
    assert verdict(text) == ""


@pytest.mark.parametrize("name", sorted(REJECTED.keys() - {"missing-capability"}))
def test_the_examples_of_a_code(name):
    code = all_codes()[name]
    assert verdict(code.bad)
    assert verdict(code.good) == ""


@pytest.mark.parametrize(
    "text",
    [text for code in ("missing-interface-variable", "surplus-interface-variable") for _, text in REJECTED[code]],
    ids=range(5),
)
def test_interface_fixes(text):
    (found,) = reported(text)
    assert verdict(apply_edits(text, list(found.fixes[0].edits))) == ""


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
