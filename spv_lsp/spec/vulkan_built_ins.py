"""What Vulkan asks of each built-in variable that the dialect can name, with the id of each rule."""

from __future__ import annotations

from typing import NamedTuple

from spv_lsp.model.types import ArrayType, IntegerType, MatrixType, Type, VectorType

_STAGES = {
    "vertex": "Vertex",
    "control": "TessellationControl",
    "evaluation": "TessellationEvaluation",
    "geometry": "Geometry",
    "fragment": "Fragment",
    "mesh": "MeshEXT MeshNV",
    "nv-mesh": "MeshNV",
    "task": "TaskEXT TaskNV",
    "compute": "GLCompute MeshEXT MeshNV TaskEXT TaskNV",
    "intersection": "IntersectionKHR",
    "hit": "AnyHitKHR ClosestHitKHR",
    "miss": "MissKHR",
    "launch": "RayGenerationKHR CallableKHR",
}
# A row has the name, the type and its rule, the rule that names the stages, and then for each group of stages the
# storage classes and their rule. `f32[]` is an array of any length. Integers may have any sign.
_TABLE = """
BaryCoordKHR                vector<3xf32>   4156 4154 fragment=Input:4155
BaryCoordNoPerspKHR         vector<3xf32>   4162 4160 fragment=Input:4161
BaseInstance                i32             4183 4181 vertex=Input:4182
BaseVertex                  i32             4186 4184 vertex=Input:4185
ClipDistance                f32[]           4191 4187 vertex,mesh=Output:4188 fragment=Input:4189
                                                      control,evaluation,geometry=Input,Output:4190
CullDistance                f32[]           4200 4196 vertex,mesh=Output:4197 fragment=Input:4198
                                                      control,evaluation,geometry=Input,Output:4199
CullMaskKHR                 i32             6737 6735 intersection,hit,miss=Input:6736
CullPrimitiveEXT            i1              7036 7034 mesh=Output:7035
CurrentRayTimeNV            f32             4944 4942 intersection,hit,miss=Input:4943
DeviceIndex                 i32             4206 -    any=Input:4205
DrawIndex                   i32             4209 4207 vertex,mesh,task=Input:4208
FragCoord                   vector<4xf32>   4212 4210 fragment=Input:4211
FragDepth                   f32             4215 4213 fragment=Output:4214
FragInvocationCountEXT      i32             4219 4217 fragment=Input:4218
FragSizeEXT                 vector<2xi32>   4222 4220 fragment=Input:4221
FragStencilRefEXT           integer         4225 4223 fragment=Output:4224
FrontFacing                 i1              4231 4229 fragment=Input:4230
FullyCoveredEXT             i1              4234 4232 fragment=Input:4233
GlobalInvocationId          vector<3xi32>   4238 4236 compute=Input:4237
HelperInvocation            i1              4241 4239 fragment=Input:4240
HitKindKHR                  i32             4244 4242 hit=Input:4243
HitTNV                      f32             4247 4245 hit=Input:4246
IncomingRayFlagsKHR         i32             4250 4248 intersection,hit,miss=Input:4249
InstanceCustomIndexKHR      i32             4253 4251 intersection,hit=Input:4252
InstanceId                  i32             4256 4254 intersection,hit=Input:4255
InstanceIndex               i32             4265 4263 vertex=Input:4264
InvocationId                i32             4259 4257 control,geometry=Input:4258
LaunchIdKHR                 vector<3xi32>   4268 4266 launch,intersection,hit,miss=Input:4267
LaunchSizeKHR               vector<3xi32>   4271 4269 launch,intersection,hit,miss=Input:4270
Layer                       i32             4276 4272 fragment=Input:4275 vertex,evaluation,geometry,mesh=Output:4274
LocalInvocationId           vector<3xi32>   4283 4281 compute=Input:4282
LocalInvocationIndex        i32             4286 4284 compute=Input:4285
NumSubgroups                i32             4295 4293 compute=Input:4294
NumWorkgroups               vector<3xi32>   4298 4296 compute=Input:4297
ObjectRayDirectionKHR       vector<3xf32>   4301 4299 intersection,hit=Input:4300
ObjectRayOriginKHR          vector<3xf32>   4304 4302 intersection,hit=Input:4303
ObjectToWorldKHR            4xvector<3xf32> 4307 4305 intersection,hit=Input:4306
PatchVertices               i32             4310 4308 control,evaluation=Input:4309
PointCoord                  vector<2xf32>   4313 4311 fragment=Input:4312
PointSize                   f32             4317 4314 vertex,mesh=Output:4315
                                                      control,evaluation,geometry=Input,Output:4316
Position                    vector<4xf32>   4321 4318 vertex,mesh=Output:4319
                                                      control,evaluation,geometry=Input,Output:4320
PrimitiveId                 i32             4337 4330 control,evaluation,fragment,intersection,hit=Input:4334
                                                      mesh=Output:4336 geometry=Input,Output:4335
PrimitiveLineIndicesEXT     vector<2xi32>[] 7050 7047 mesh=Output:7049
PrimitivePointIndicesEXT    i32[]           7044 7041 mesh=Output:7043
PrimitiveShadingRateKHR     i32             4486 4484 vertex,geometry,mesh=Output:4485
PrimitiveTriangleIndicesEXT vector<3xi32>[] 7056 7053 mesh=Output:7055
RayGeometryIndexKHR         i32             4347 4345 intersection,hit=Input:4346
RayTmaxKHR                  f32             4350 4348 intersection,hit,miss=Input:4349
RayTminKHR                  f32             4353 4351 intersection,hit,miss=Input:4352
SMCountNV                   i32             4364 -    any=Input:4363
SMIDNV                      i32             4366 -    any=Input:4365
SampleId                    i32             4356 4354 fragment=Input:4355
SampleMask                  i32[]           4359 4357 fragment=Input,Output:4358
SamplePosition              vector<2xf32>   4362 4360 fragment=Input:4361
ShadingRateKHR              i32             4492 4490 fragment=Input:4491
SubgroupEqMask              vector<4xi32>   4371 -    any=Input:4370
SubgroupGeMask              vector<4xi32>   4373 -    any=Input:4372
SubgroupGtMask              vector<4xi32>   4375 -    any=Input:4374
SubgroupId                  i32             4369 4367 compute=Input:4368
SubgroupLeMask              vector<4xi32>   4377 -    any=Input:4376
SubgroupLocalInvocationId   i32             4381 -    any=Input:4380
SubgroupLtMask              vector<4xi32>   4379 -    any=Input:4378
SubgroupSize                i32             4383 -    any=Input:4382
TessCoord                   vector<3xf32>   4389 4387 evaluation=Input:4388
TessLevelInner              f32[2]          4397 4394 control=Output:4395 evaluation=Input:4396
TessLevelOuter              f32[4]          4393 4390 control=Output:4391 evaluation=Input:4392
VertexIndex                 i32             4400 4398 vertex=Input:4399
ViewIndex                   i32             4403 4401 vertex,control,evaluation,geometry,fragment,mesh=Input:4402
ViewportIndex               i32             4408 4404 fragment=Input:4407 vertex,evaluation,geometry,mesh=Output:4406
ViewportMaskNV              i32[]           4411 4409 vertex,evaluation,geometry,nv-mesh=Output:4410
WarpIDNV                    i32             4421 -    any=Input:4420
WarpsPerSMNV                i32             4419 -    any=Input:4418
WorkgroupId                 vector<3xi32>   4424 4422 compute=Input:4423
WorldRayDirectionKHR        vector<3xf32>   4430 4428 intersection,hit,miss=Input:4429
WorldRayOriginKHR           vector<3xf32>   4433 4431 intersection,hit,miss=Input:4432
WorldToObjectKHR            4xvector<3xf32> 4436 4434 intersection,hit=Input:4435
"""
# Where a stage sees several vertices or primitives at once, a variable is an array with a value for each.
PER_VERTEX = ("Position", "PointSize", "ClipDistance", "CullDistance")
PER_PRIMITIVE = ("CullPrimitiveEXT", "Layer", "PrimitiveId", "PrimitiveShadingRateKHR", "ViewportIndex")


class Access(NamedTuple):
    models: tuple[str, ...]  # the execution models; none stands for all
    storage_classes: tuple[str, ...]
    rule: str


class BuiltIn(NamedTuple):
    name: str
    type: str  # as the table spells it
    type_rule: str
    stage_rule: str | None
    accesses: tuple[Access, ...]

    def fits(self, found: Type) -> bool:
        if self.type == "integer":
            return isinstance(found, IntegerType) and found.width > 1
        if isinstance(found, ArrayType):
            return self.type in (f"{signless(found.element)}[]", f"{signless(found.element)}[{found.length}]")
        return self.type == signless(found)

    @property
    def type_in_words(self) -> str:
        element, is_array, length = self.type.removesuffix("]").partition("[")
        if is_array:
            return f"an array of {length} {element}".replace("  ", " ")
        return {"integer": "an integer", "4xvector<3xf32>": "a matrix of 4 x vector<3xf32>"}.get(element, element)

    @property
    def storage_classes(self) -> list[str]:
        return sorted({name for access in self.accesses for name in access.storage_classes})

    def access_from(self, model: str) -> Access | None:
        return next((access for access in self.accesses if model in access.models or not access.models), None)


def signless(found: Type) -> str:
    """How the table spells a scalar, a vector or a matrix. Any other type gives only its kind."""
    if isinstance(found, MatrixType):
        return f"{found.columns}x{found.element}"
    if isinstance(found, VectorType):
        return f"vector<{found.length}x{signless(found.element)}>"
    return f"i{found.width}" if isinstance(found, IntegerType) else found.kind if found.parts else str(found)


def vuid(built_in: str, number: int | str) -> str:
    return f"VUID-{built_in}-{built_in}-{number:0>5}"


def _row(name: str, of: str, type_rule: str, stage_rule: str, *groups: str) -> BuiltIn:
    accesses = []
    for group in groups:
        stages, classes, rule = group.replace("=", ":").split(":")
        models = [model for stage in stages.split(",") if stage != "any" for model in _STAGES[stage].split()]
        accesses.append(Access(tuple(models), tuple(classes.split(",")), vuid(name, rule)))
    stages_by = None if stage_rule == "-" else vuid(name, stage_rule)
    return BuiltIn(name, of, vuid(name, type_rule), stages_by, tuple(accesses))


BUILT_INS = {row.name: row for row in (_row(*line.split()) for line in _TABLE.replace("\n ", " ").strip().split("\n"))}
