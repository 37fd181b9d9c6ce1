"""What the passes of mlir-opt do to a kernel. A pass that is not listed here may do anything at all."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from spv_lsp.dialect.release_changes import ReleaseRange
from spv_lsp.pipeline.model import Pass, Pipeline

GPU_TO_SPIRV = "convert-gpu-to-spirv"
ALL_TO_SPIRV = ("test-convert-to-spirv", "convert-to-spirv")  # one pass with most dialects' patterns; its older name
VULKAN_RUNNER = "test-vulkan-runner-pipeline"
OUTLINING = "gpu-kernel-outlining"
SINKING = "gpu-launch-sink-index-computations"
ATTACH_TARGET = "spirv-attach-target"
ENTRY_POINT_ABI = "test-spirv-entry-point-abi"
MAP_MEMORY_SPACES = "map-memref-spirv-storage-class"
LOWER_ABI = "spirv-lower-abi-attrs"
UPDATE_VCE = "spirv-update-vce"
SERIALIZATION = "gpu-module-to-binary"
EMULATE_FLOATS = "arith-emulate-unsupported-floats"
EXTEND_MATH = "math-extend-to-supported-types"
FOLD_VIEWS = "fold-memref-alias-ops"
EXPAND_MATH = "math-expand-ops"
TOSA_TO_ARITH = "tosa-to-arith"
_TOSA_IN_32_BITS = {"include-apply-rescale": "true", "use-32-bit": "true"}
# Stands for the flags of a RUN line that we cannot read. Like any unknown pass, it may do anything.
UNREAD_FLAGS = Pass("unread-flags")
WITH_WIDE_INDEX = Pass(GPU_TO_SPIRV, (("use-64bit-index", "true"),))

# --convert-gpu-to-spirv reads a gpu.module's list of targets, and each conversion hands the first on to its result.
READ_LISTED_TARGETS = ReleaseRange(first=22)
# Under SPIR-V 1.4 or later, --spirv-lower-abi-attrs lists all the variables that an entry point uses.
LIST_BUFFERS = ReleaseRange(first=20)
# --convert-gpu-to-spirv has the patterns of scf and vector, and knows OpenCL's memory spaces.
CONVERT_WHOLE_KERNELS = ReleaseRange(first=18)
# Outlining starts each kernel with a cf.br.
OUTLINE_WITH_A_BRANCH = ReleaseRange(last=17)

# The dialects that have a --convert-NAME-to-spirv, in an order in which those can run.
CONVERTED_DIALECTS = {
    "complex": ReleaseRange(first=17),
    "math": ReleaseRange(),
    "index": ReleaseRange(first=18),
    "ub": ReleaseRange(first=17),
    "tensor": ReleaseRange(),
    "vector": ReleaseRange(),
    "memref": ReleaseRange(),
    "scf": ReleaseRange(),
    "cf": ReleaseRange(),
    "arith": ReleaseRange(),
    "func": ReleaseRange(),
}
DIALECT_CONVERSIONS = {f"convert-{dialect}-to-spirv": dialect for dialect in CONVERTED_DIALECTS}


class Rewrite(NamedTuple):
    """A pass that replaces ops which no conversion takes."""

    # The start of an op's name, and ops that stand for what it becomes. The first key that fits counts.
    # A `?` marks one that only some uses leave.
    leaves: Mapping[str, tuple[str, ...]]
    releases: ReleaseRange = ReleaseRange()
    is_advised: bool = True  # False if another pass does the same in fewer steps

    def left_of(self, op: str) -> tuple[str, ...] | None:
        """None if the pass does not take the op."""
        return next((left for start, left in self.leaves.items() if op.startswith(start)), None)


def _each(dialect: str, names: str, *left: str) -> dict[str, tuple[str, ...]]:
    return {f"{dialect}.{name}": left for name in names.split()}


_PARTS = ("complex.re",)
# In an order in which they can run: none leaves what an earlier one takes.
REWRITES = {
    TOSA_TO_ARITH: Rewrite({"tosa.apply_scale": ()}),
    "convert-linalg-to-loops": Rewrite(
        _each("linalg", "conv depthwise pooling", "affine.apply", "scf.for")
        | {"linalg.generic": ("?affine.apply", "scf.for"), "linalg.": ("scf.for",)},
        ReleaseRange(first=17),
    ),
    "convert-linalg-to-affine-loops": Rewrite({"linalg.": ("affine.for",)}, is_advised=False),
    "convert-linalg-to-parallel-loops": Rewrite({"linalg.": ("?scf.parallel",)}, is_advised=False),
    FOLD_VIEWS: Rewrite(
        _each("memref", "subview expand_shape", "?affine.apply")
        | {"memref.collapse_shape": ("?affine.delinearize_index",)}
    ),
    "affine-expand-index-ops": Rewrite(
        _each("affine", "delinearize_index linearize_index", "?affine.apply"), is_advised=False
    ),
    "lower-affine": Rewrite(
        {
            "affine.parallel": ("scf.parallel",),
            "affine.delinearize_index": ("?arith.floordivsi",),
            "affine.prefetch": ("memref.prefetch",),
            **_each("affine", "for if", "scf.for"),
            "affine.": (),
        }
    ),
    "scf-forall-to-for": Rewrite({"scf.forall": ("scf.for",)}, ReleaseRange(first=19)),
    "scf-forall-to-parallel": Rewrite({"scf.forall": ("scf.parallel",)}, ReleaseRange(first=19)),
    "scf-parallel-for-to-nested-fors": Rewrite({"scf.parallel": ("scf.for",)}, ReleaseRange(first=22)),
    "canonicalize": Rewrite({"scf.execute_region": (), "memref.cast": ()}),
    "convert-complex-to-standard": Rewrite(
        _each("complex", "angle atan2 log pow sqrt rsqrt", *_PARTS, "math.atan2")
        | _each("complex", "abs cos div exp sign sin tan", *_PARTS, "math.absf")
        | _each("complex", "mul", *_PARTS, "?math.absf")
        | _each("complex", "add sub neg conj eq neq", *_PARTS)
    ),
    EXTEND_MATH: Rewrite({}, ReleaseRange(first=20)),
    EXPAND_MATH: Rewrite(
        _each("math", "clampf ctlz fma")
        | _each("math", "acosh asinh atanh ceil cosh exp2 fpowi powf round rsqrt sinh tan", "?math.exp"),
        ReleaseRange(first=22),
    ),
    "arith-expand": Rewrite(_each("arith", "ceildiv floordiv scaling_ max min")),
    EMULATE_FLOATS: Rewrite({}, ReleaseRange(first=17)),
}

# These also drop the ops whose results are not used.
REMOVE_DEAD_OPS = frozenset(["cse", "remove-dead-values"])
# And these fold what they can, too.
FOLD = frozenset(
    [
        "canonicalize", "sccp", "inline", FOLD_VIEWS, "convert-linalg-to-loops",
        "convert-linalg-to-affine-loops", "convert-linalg-to-parallel-loops", "affine-expand-index-ops", EXPAND_MATH,
        EXTEND_MATH, *ALL_TO_SPIRV,
    ]
)  # fmt: skip

_ON_SPIRV_MODULES = (
    LOWER_ABI, UPDATE_VCE, "spirv-rewrite-inserts", "spirv-unify-aliased-resource", "spirv-webgpu-prepare",
    "spirv-promote-to-replicated-constants",
)  # fmt: skip
# The op that a pass is restricted to. As a flag, it runs on those that stand directly in the top module.
ANCHORS = {
    **dict.fromkeys(_ON_SPIRV_MODULES, "spirv.module"),
    **dict.fromkeys(
        (
            "gpu-async-region", "llvm-request-c-wrappers", "gpu-map-parallel-loops", "gpu-eliminate-barriers",
            "lower-vector-mask", "lower-vector-multi-reduction", "affine-loop-tile", "affine-parallelize",
        ),
        "func.func",
    ),
    ENTRY_POINT_ABI: "gpu.module",
}  # fmt: skip
# These bring no new kind of op into a kernel, and take none out.
_HARMLESS = frozenset(
    [
        OUTLINING, SINKING, ATTACH_TARGET, ENTRY_POINT_ABI, MAP_MEMORY_SPACES, *_ON_SPIRV_MODULES, "gpu-async-region",
        "llvm-request-c-wrappers", "gpu-map-parallel-loops", "convert-parallel-loops-to-gpu", "strip-debuginfo",
        "convert-affine-for-to-gpu", "loop-invariant-code-motion", "reconcile-unrealized-casts", "print-ir",
        "print-op-stats", "snapshot-op-locations", "spirv-canonicalize-gl", "symbol-dce", "control-flow-sink",
    ]
)  # fmt: skip
KNOWN = frozenset([GPU_TO_SPIRV, VULKAN_RUNNER, *DIALECT_CONVERSIONS, *REWRITES, *REMOVE_DEAD_OPS, *FOLD, *_HARMLESS])


def converts_modules(candidate: Pass) -> bool:
    """Whether it makes a spirv.module of each gpu.module, and fails if any op is left."""
    return candidate.name == GPU_TO_SPIRV or (
        candidate.name in ALL_TO_SPIRV and candidate.is_set("convert-gpu-modules")
    )


def conversion_of_modules(pipeline: Pipeline) -> Pass | None:
    return next(filter(converts_modules, pipeline.passes), None)


def reads_listed_targets(conversion: Pass | None, release: int) -> bool:
    """Every other pass looks only for the attribute spirv.target_env."""
    return conversion is not None and conversion.name == GPU_TO_SPIRV and READ_LISTED_TARGETS.includes(release)


def dialects_converted_by(conversion: Pass, release: int) -> frozenset[str]:
    if conversion.name in DIALECT_CONVERSIONS:
        return frozenset([DIALECT_CONVERSIONS[conversion.name]])
    if conversion.name == GPU_TO_SPIRV:
        later = ["scf", "vector"] if CONVERT_WHOLE_KERNELS.includes(release) else []
        return frozenset(["gpu", "arith", "memref", *later])
    if conversion.name in ALL_TO_SPIRV:
        return frozenset(["gpu", "arith", "memref", "scf", "vector", "func", "index", "ub"])
    return frozenset()


def rewriter_for(op: str, release: int) -> Pass | None:
    """The pass to name for an op that no conversion takes, with the options that make it take just that."""
    for name, rewrite in REWRITES.items():
        if rewrite.is_advised and rewrite.releases.includes(release) and rewrite.left_of(op) is not None:
            options = {EXPAND_MATH: {"ops": op.partition(".")[2]}, TOSA_TO_ARITH: _TOSA_IN_32_BITS}.get(name, {})
            return Pass(name, tuple(options.items()))
    return None


def all_in_one_conversion(release: int) -> Pass | None:
    """The pass that converts a gpu.module with the patterns of index, func and ub too, and so needs no casts."""
    return Pass(ALL_TO_SPIRV[release == 20], (("convert-gpu-modules", "true"),)) if release >= 20 else None


def place_of_result(conversion: Pass, is_for_opencl: bool, release: int) -> tuple[str, ...]:
    """The anchors of a pass that is to run on the spirv.module."""
    if conversion.name == GPU_TO_SPIRV:
        is_nested = is_for_opencl and CONVERT_WHOLE_KERNELS.includes(release)
    else:
        is_nested = conversion.is_set("nest-in-gpu-module")
    return ("gpu.module", "spirv.module") if is_nested else ("spirv.module",)


def in_working_order(passes: Iterable[Pass]) -> tuple[Pass, ...]:
    """Each once, of the passes that run on a gpu.module before its conversion."""
    order = [ENTRY_POINT_ABI, *REWRITES, MAP_MEMORY_SPACES, *DIALECT_CONVERSIONS]
    return tuple(sorted(set(passes), key=lambda member: (order.index(member.name), member)))


def leaves_spirv_alone(later: Pass) -> bool:
    """Of a pass after the conversion."""
    return later.name in KNOWN or is_for_the_host(later)


def is_for_the_host(later: Pass) -> bool:
    """Of a pass after the conversion: whether it prepares the program that launches the kernels."""
    is_named = later.name in (SERIALIZATION, "convert-scf-to-cf", "expand-strided-metadata")
    return is_named or later.name.endswith("-to-llvm") or later.anchors[:1] == ("func.func",)
