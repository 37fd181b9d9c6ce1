"""What SPIR-V says of each execution mode. A mode that was renamed stands here under both names."""

from __future__ import annotations

from typing import NamedTuple

ORIGINS = frozenset({"OriginUpperLeft", "OriginLowerLeft"})
QUAD_GROUPS = ("DerivativeGroupQuadsNV", "DerivativeGroupQuadsKHR")
LINEAR_GROUPS = ("DerivativeGroupLinearNV", "DerivativeGroupLinearKHR")
TASK_MODELS = ("TaskEXT", "TaskNV")
MESH_MODELS = ("MeshEXT", "MeshNV")

_TESSELLATION = ("TessellationControl", "TessellationEvaluation")
_DEPTHS = "DepthGreater DepthLess DepthUnchanged"
_INTERLOCKS = """PixelInterlockOrderedEXT PixelInterlockUnorderedEXT SampleInterlockOrderedEXT
    SampleInterlockUnorderedEXT ShadingRateInterlockOrderedEXT ShadingRateInterlockUnorderedEXT"""
_FRONT_STENCILS = "StencilRefUnchangedFrontAMD StencilRefGreaterFrontAMD StencilRefLessFrontAMD"
_BACK_STENCILS = "StencilRefUnchangedBackAMD StencilRefGreaterBackAMD StencilRefLessBackAMD"
_SPACINGS = "SpacingEqual SpacingFractionalEven SpacingFractionalOdd"
_GEOMETRY_INPUTS = "InputPoints InputLines InputLinesAdjacency InputTrianglesAdjacency"
_GEOMETRY_OUTPUTS = "OutputLineStrip OutputTriangleStrip"
_MESH_OUTPUTS = "OutputLinesEXT OutputTrianglesEXT OutputLinesNV OutputTrianglesNV"

# The execution models that a mode is for. A mode that is not here suits all.
MODELS = {
    mode: models
    for models, modes in {
        ("Fragment",): f"""OriginUpperLeft OriginLowerLeft PixelCenterInteger EarlyFragmentTests DepthReplacing
            EarlyAndLateFragmentTestsAMD {_DEPTHS} {_INTERLOCKS} {_FRONT_STENCILS} {_BACK_STENCILS}""",
        ("Kernel",): "LocalSizeHint LocalSizeHintId VecTypeHint ContractionOff",
        ("GLCompute", "Kernel", *TASK_MODELS, *MESH_MODELS): "LocalSize LocalSizeId",
        ("Geometry",): f"Invocations {_GEOMETRY_INPUTS} {_GEOMETRY_OUTPUTS}",
        _TESSELLATION: f"VertexOrderCw VertexOrderCcw PointMode Quads Isolines {_SPACINGS}",
        MESH_MODELS: f"OutputPrimitivesEXT OutputPrimitivesNV {_MESH_OUTPUTS}",
        ("Geometry", *_TESSELLATION): "Triangles",
        ("Geometry", *MESH_MODELS): "OutputPoints",
        ("Geometry", *_TESSELLATION, *MESH_MODELS): "OutputVertices",
    }.items()
    for mode in modes.split()
}

# What a mode decides, where several modes decide the same.
QUESTIONS = {
    mode: question
    for question, modes in {
        "origin": "OriginUpperLeft OriginLowerLeft",
        "promise about the depth that it writes": _DEPTHS,
        "kind of interlock": _INTERLOCKS,
        "promise about the front stencil": _FRONT_STENCILS,
        "promise about the back stencil": _BACK_STENCILS,
        "spacing": _SPACINGS,
        "vertex order": "VertexOrderCw VertexOrderCcw",
        "kind of primitive to work on": f"Triangles Quads Isolines {_GEOMETRY_INPUTS}",
        "kind of output primitive": f"OutputPoints {_GEOMETRY_OUTPUTS} {_MESH_OUTPUTS}",
    }.items()
    for mode in modes.split()
}

# These take the width of a float, and may be given once for each.
PER_WIDTH = frozenset({
    "DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve", "RoundingModeRTE", "RoundingModeRTZ",
    "RoundingModeRTPINTEL", "RoundingModeRTNINTEL", "FloatingPointModeALTINTEL", "FloatingPointModeIEEEINTEL",
})  # fmt: skip


class ModeChoice(NamedTuple):
    """Something that an entry point must say with one of several modes."""

    what: str
    modes: tuple[str, ...]
    offered: int | None = None  # how many of the first modes to recommend; None for all
    placeholders: str = ""  # how a message shows the mode's values
    values: str = ""  # those that a fix writes
    vuid: str | None = None  # if only Vulkan needs it


SIZE_RULE = "VUID-StandaloneSpirv-None-10685"
_SIZE = ModeChoice("a workgroup size in Vulkan", ("LocalSize", "LocalSizeId"), 1, ", x, y, z", ", 1, 1, 1", SIZE_RULE)
NEEDED = {
    "Fragment": [ModeChoice("an origin", ("OriginUpperLeft", "OriginLowerLeft"), 1)],
    "GLCompute": [_SIZE],
    "TaskEXT": [_SIZE],
    "Geometry": [
        ModeChoice("an input primitive", ("Triangles", *_GEOMETRY_INPUTS.split())),
        ModeChoice("an output primitive", ("OutputPoints", *_GEOMETRY_OUTPUTS.split())),
    ],
    "MeshEXT": [
        _SIZE,
        ModeChoice("an output primitive", ("OutputPoints", "OutputLinesEXT", "OutputTrianglesEXT")),
        ModeChoice("an upper bound for its vertices", ("OutputVertices",), 1, ", n", ", 1"),
        ModeChoice("an upper bound for its primitives", ("OutputPrimitivesEXT",), 1, ", n", ", 1"),
    ],
}
