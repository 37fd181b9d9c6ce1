"""Small modules that each take one thing of a device."""

from typing import NamedTuple

_MODES = {
    "GLCompute": ['"LocalSize", 1, 1, 1'],
    "Fragment": ['"OriginUpperLeft"'],
    "Geometry": ['"Triangles"', '"OutputTriangleStrip"', '"OutputVertices", 1', '"Invocations", 1'],
    "TessellationEvaluation": ['"Triangles"'],
    "TaskEXT": ['"LocalSize", 1, 1, 1'],
    "MeshEXT": ['"LocalSize", 1, 1, 1', '"OutputPoints"', '"OutputVertices", 4', '"OutputPrimitivesEXT", 4'],
}
BLOCK = "!spirv.struct<(i32 [0]), Block>"


class Shader(NamedTuple):
    capabilities: str = ""
    body: str = ""
    declarations: str = ""
    extensions: str = ""
    modes: tuple = ()  # each replaces the stage's usual one of that name
    stage: str = "GLCompute"
    listed: str = ""  # the entry point's interface
    version: str = "1.3"
    models: str = "Logical GLSL450"
    abi: str = ""  # in place of the entry point
    arguments: str = ""
    end: str = "spirv.Return"
    target: str = ""

    def text(self):
        is_kernel = self.stage == "Kernel"
        capabilities = ", ".join(["Kernel, Addresses" if is_kernel else "Shader", *self.capabilities.split()])
        replaced = {mode.split(",")[0] for mode in self.modes}
        modes = [*(mode for mode in _MODES.get(self.stage, ()) if mode.split(",")[0] not in replaced), *self.modes]
        entry = [f'spirv.EntryPoint "{self.stage}" {", ".join(["@main", *self.listed.split()])}']
        entry += [f"spirv.ExecutionMode @main {mode}" for mode in modes]
        abi = f"attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<{self.abi}>}}" if self.abi else ""
        target = f"attributes {{spirv.target_env = {self.target}}}" if self.target else ""
        lines = [
            f"spirv.module {'Physical64 OpenCL' if is_kernel else self.models} requires "
            f"#spirv.vce<v{self.version}, [{capabilities}], [{', '.join(self.extensions.split())}]> {target} {{",
            self.declarations,
            f'spirv.func @main({self.arguments}) "None" {abi} {{',
            "%zero = spirv.Constant 0 : i32",
            "%one = spirv.Constant 1 : i32",
            self.body,
            self.end,
            "}",
            *([] if self.abi else entry),
            "}",
        ]
        return "\n".join(lines)


def arithmetic(capability, scalar):
    one, add = ("1.0", "FAdd") if scalar[0] == "f" else ("1", "IAdd")
    return Shader(capability, f"%x = spirv.Constant {one} : {scalar}\n%y = spirv.{add} %x, %x : {scalar}")


def using(storage_class, member, binding="", access='%value = spirv.Load "{storage_class}" %at : {scalar}', **more):
    """A shader that accesses the first scalar or vector of a variable."""
    scalar = member.rpartition(" x ")[2].partition(",")[0].removesuffix(">" if "vector" not in member else "?")
    scalar = scalar.replace(">>", ">")
    struct = f"!spirv.struct<({member})>" if storage_class == "Workgroup" else f"!spirv.struct<({member} [0]), Block>"
    pointer, indices = f"!spirv.ptr<{struct}, {storage_class}>", ["%zero"] * (1 if member == scalar else 2)
    body = f"""%data = spirv.mlir.addressof @data : {pointer}
        %at = spirv.AccessChain %data[{", ".join(indices)}] : {pointer}, {", ".join(["i32"] * len(indices))}
            -> !spirv.ptr<{scalar}, {storage_class}>
        {access.format(storage_class=storage_class, scalar=scalar)}"""
    return Shader(body=body, declarations=f"spirv.GlobalVariable @data {binding} : {pointer}", **more)


def storing(stage):
    store = 'spirv.Store "StorageBuffer" %at, %one : i32'
    return using("StorageBuffer", "i32", "bind(0, 0)", store, stage=stage)


def listing(stage, *variables, **more):
    """A shader whose entry point lists variables, each given by what follows its name."""
    declarations = "\n".join(f"spirv.GlobalVariable @v{number} {rest}" for number, rest in enumerate(variables))
    listed = " ".join(f"@v{number}" for number in range(len(variables)))
    return Shader(declarations=declarations, listed=listed, stage=stage, **{"version": "1.4", **more})


def located(location, content, storage_class):
    return f"{{location = {location} : i32}} : !spirv.ptr<{content}, {storage_class}>"


def image(dim="Dim2D", use="NoSampler", texels="Rgba8"):
    return f"!spirv.image<f32, {dim}, NoDepth, NonArrayed, SingleSampled, {use}, {texels}>"


def descriptors(count, resource=BLOCK, storage_class="StorageBuffer", index="%zero", **more):
    """A shader that reads one of an array of descriptors. `%chosen` and `%thread` can be the index too."""
    array = f"!spirv.array<{count} x {resource}>" if count else f"!spirv.rtarray<{resource}>"
    pointer, is_buffer = f"!spirv.ptr<{array}, {storage_class}>", resource == BLOCK
    ids = "!spirv.ptr<vector<3xi32>, Input>"
    built_in = "WorkgroupId" if index == "%chosen" else "GlobalInvocationId"
    read, indices = ("i32", f"{index}, %zero") if is_buffer else (resource, index)
    body = f"""%ids = spirv.mlir.addressof @ids : {ids}
        %all = spirv.Load "Input" %ids : vector<3xi32>
        {"%x" if index == "%zero" else index} = spirv.CompositeExtract %all[0 : i32] : vector<3xi32>
        %data = spirv.mlir.addressof @data : {pointer}
        %at = spirv.AccessChain %data[{indices}] : {pointer}, i32{", i32" * is_buffer}
            -> !spirv.ptr<{read}, {storage_class}>
        %value = spirv.Load "{storage_class}" %at : {read}"""
    declarations = f"""spirv.GlobalVariable @data bind(0, 0) : {pointer}
        spirv.GlobalVariable @ids built_in("{built_in}") : {ids}"""
    return Shader(body=body, declarations=declarations, listed="@ids", modes=('"LocalSize", 8, 1, 1',), **more)


def shared_atomic(scalar, capabilities):
    is_float = scalar[0] == "f"
    add = f"""%x = spirv.Constant {"1.0" if is_float else 1} : {scalar}
        %old = spirv.{"EXT.AtomicFAdd" if is_float else "AtomicIAdd"} <Workgroup> <None> %at, %x
            : !spirv.ptr<{scalar}, Workgroup>"""
    extensions = "SPV_EXT_shader_atomic_float_add" * is_float
    return using("Workgroup", scalar, access=add, capabilities=capabilities, extensions=extensions)


def float_modes(*modes):
    """Each as in "DenormPreserve 32"."""
    names = " ".join(dict.fromkeys(mode.split()[0] for mode in modes))
    return Shader(names, extensions="SPV_KHR_float_controls", modes=tuple('"{}", {}'.format(*m.split()) for m in modes))


def two_stages(written, read, location=0):
    """A vertex shader that gives location 0, and a fragment shader that takes a location."""
    declarations = f"""spirv.GlobalVariable @out {located(0, written, "Output")}
        spirv.GlobalVariable @in {located(location, read, "Input")}
        spirv.func @vertex() "None" {{
          spirv.Return
        }}
        spirv.EntryPoint "Vertex" @vertex, @out"""
    body = f"""%in = spirv.mlir.addressof @in : !spirv.ptr<{read}, Input>
        %value = spirv.Load "Input" %in : {read}"""
    return Shader(body=body, declarations=declarations, stage="Fragment", listed="@in")


def matrices(body=None, scope="Subgroup", **more):
    body = body or f"%matrix = spirv.Undef : !spirv.coopmatrix<16x16xf32, {scope}, MatrixAcc>"
    more = {"modes": ('"LocalSize", 32, 1, 1',), "version": "1.6", **more}
    extensions = "SPV_KHR_cooperative_matrix"
    return Shader(
        "CooperativeMatrixKHR VulkanMemoryModel", body, extensions=extensions, models="Logical Vulkan", **more
    )


def mesh(*variables, stage="MeshEXT", **more):
    end = {"end": "spirv.EXT.EmitMeshTasks %one, %one, %one : i32, i32, i32"} if stage == "TaskEXT" else {}
    return listing(stage, *variables, capabilities="MeshShadingEXT", extensions="SPV_EXT_mesh_shader", **end | more)


def kernel(body, capabilities="", arguments="", **more):
    return Shader(capabilities, body, stage="Kernel", arguments=arguments, version="1.0", **more)
