"""The passes that one piece of code goes through on its way to SPIR-V.

Of the pipeline `func.func(cse),gpu.module(convert-math-to-spirv),convert-gpu-to-spirv,spirv.module(spirv-update-vce)`
the route of a gpu.module has the second pass `before` its `conversion`, and the last one `after` it. The first does not
reach it. A route ends at a pass that we do not know, so nothing is claimed of what comes later.

A pipeline is fixed for as long as the IR lives, so a rule may ask for a route without its `Context`.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache

from spv_lsp.dialect import release_changes
from spv_lsp.ir.nodes import Statement
from spv_lsp.lowering.conversion import Lowering, lowering_of, span_of
from spv_lsp.lowering.type_classes import scalar_in
from spv_lsp.model.attributes import ArrayAttr, TargetEnvAttr
from spv_lsp.model.conversion_key import conversion_key_of
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import INDEX, VectorType
from spv_lsp.pipeline import passes as known
from spv_lsp.pipeline.model import Pass, Pipeline
from spv_lsp.targets.requirement import RequirementUse, capability
from spv_lsp.targets.target import Target, attribute_target, pipeline_at

_ARITH_TO_SPIRV = "convert-arith-to-spirv"
_NEVER_UNROLLED = ("memref.", "gpu.", "scf.", "vector.load", "vector.store", "vector.transfer_", "vector.contract")


class Place(Enum):
    HOST = auto()
    FUNCTION = auto()  # under a declared target, where only the conversion of arith insists on success
    LAUNCH = auto()  # the body of a gpu.launch, which is a kernel once it is outlined
    GPU_MODULE = auto()


@dataclass(frozen=True)
class Route:
    place: Place
    release: int
    pipeline: Pipeline | None = None  # None if we only assume the passes
    before: tuple[Pass, ...] = ()
    conversion: Pass | None = None  # of the whole gpu.module, which fails if any op is left
    after: tuple[Pass, ...] = ()
    unknown_pass: Pass | None = None  # that ends the route before any conversion of the module

    def must_convert(self, op: ParsedOp) -> bool:
        """Whether the build fails if the op does not convert."""
        return self.conversion is not None or (op.name.startswith("arith.") and self.runs_before(_ARITH_TO_SPIRV))

    def runs_before(self, name: str) -> bool:
        return name in self._names_before

    def converter_of(self, op: str) -> Pass | None:
        """The first pass that has the patterns for an op's dialect."""
        return self._converters.get(op.partition(".")[0])

    def rewriter_of(self, op: str) -> Pass | None:
        """The pass that replaces an op by others before any conversion sees it."""
        converter = self.converter_of(op)
        for current in self.passes:
            if left_by(current, op) is not None:
                return current
            if current is converter:
                break
        return None

    def unrolls(self, op: ParsedOp) -> bool:
        """Whether the conversion first tries to cut the op's vectors down to at most four elements."""
        key = conversion_key_of(op) if self.converts_all_at_once and not op.key.startswith(_NEVER_UNROLLED) else None
        vectors = [type_ for type_ in key.types if isinstance(type_, VectorType)] if key else []
        return any(len(vector.shape) > 1 or vector.length > 4 for vector in vectors)

    def target_seen_by(self, earlier: Pass, holder: Statement) -> Target | None:
        """A pass finds the attribute spirv.target_env on the op that it runs on and above, but not below."""
        is_nested = "gpu.module" in earlier.anchors or "any" in earlier.anchors
        return next(iter(attribute_target(holder if is_nested else holder.block.region.target_scope) or ()), None)

    def lowering(self, op: ParsedOp, target: Target) -> Lowering | None:
        """What the op becomes under the options of its conversion. None if it need not convert as it stands."""
        if not self.must_convert(op) or (self.pipeline and (self.rewriter_of(op.key) or self.unrolls(op))):
            return None
        lowering = lowering_of(op, target)
        if not lowering or not lowering.ops or not self.pipeline or not (converter := self.converter_of(op.key)):
            return lowering
        return lowering._replace(uses=(*lowering.uses, *_uses_for_options(op, lowering, converter)))

    @cached_property
    def passes(self) -> tuple[Pass, ...]:
        """Up to the conversion, and with it."""
        return (*self.before, self.conversion) if self.conversion else self.before

    @cached_property
    def index_bits(self) -> int:
        return 64 if self.conversion and self.conversion.is_set("use-64bit-index") else 32

    @cached_property
    def folds(self) -> bool:
        """Whether a pass simplifies the code before it is converted, as --canonicalize does."""
        return not known.FOLD.isdisjoint(self._names_before) or self.converts_all_at_once

    @cached_property
    def removes_dead_ops(self) -> bool:
        return self.folds or not known.REMOVE_DEAD_OPS.isdisjoint(self._names_before)

    @cached_property
    def converts_all_at_once(self) -> bool:
        return self.conversion is not None and self.conversion.name in known.ALL_TO_SPIRV

    @cached_property
    def keeps_result(self) -> bool:
        """False if a pass that we do not know may mend the SPIR-V before it is serialized."""
        return all(map(known.leaves_spirv_alone, self.after))

    @cached_property
    def _names_before(self) -> frozenset[str]:
        return frozenset(earlier.name for earlier in self.before)

    @cached_property
    def _converters(self) -> dict[str, Pass]:
        return {
            dialect: converter
            for converter in reversed(self.passes)
            for dialect in known.dialects_converted_by(converter, self.release)
        }


def route_of(target_scope: Statement | None, target: Target | None) -> Route:
    """Of the ops directly under a target scope. Only whether the target is declared in the text matters."""
    if target_scope is None or not release_changes.STRICT_CONVERSIONS.has(target_scope.parsed.dialect):
        return _route(Place.HOST, 0, None)
    place = _place_of(target_scope, is_declared=bool(target and target.owner))
    return _route(place, target_scope.parsed.dialect.release, pipeline_at(target_scope))


def left_by(rewriter: Pass, op: str) -> tuple[str, ...] | None:
    """What a pass makes of an op, as `Rewrite.leaves` says it. None if it leaves the op alone."""
    chosen = rewriter.option("ops") if rewriter.name == known.EXPAND_MATH else ""
    if chosen and op.partition(".")[2] not in chosen.replace(",", " ").split():
        return None
    if rewriter.name == known.TOSA_TO_ARITH and not rewriter.is_set("include-apply-rescale"):
        return None
    if rewriter.name in known.ALL_TO_SPIRV and op.startswith(("arith.ceildiv", "arith.floordiv")):
        return ()
    rewrite = known.REWRITES.get(rewriter.name)
    return rewrite.left_of(op) if rewrite else None


def _place_of(target_scope: Statement | None, is_declared: bool) -> Place:
    while target_scope:
        parsed = target_scope.parsed
        if parsed.key == "gpu.module":
            listed = parsed.attributes.get("targets")
            others = listed.elements if isinstance(listed, ArrayAttr) else ()
            is_ours = not others or any(isinstance(other, TargetEnvAttr) for other in others)
            return Place.GPU_MODULE if is_ours else Place.HOST
        if parsed.key == "gpu.launch":
            return Place.LAUNCH if target_scope.regions[0].bound_for_spirv else Place.HOST
        if "gpu.container_module" in parsed.attributes:
            return Place.HOST
        target_scope = target_scope.block.region.target_scope
    return Place.FUNCTION if is_declared else Place.HOST


@lru_cache(maxsize=64)
def _route(place: Place, release: int, pipeline: Pipeline | None) -> Route:
    if place is Place.HOST:
        return Route(place, release, pipeline)
    if pipeline is None and place is Place.FUNCTION:
        return Route(place, release, before=(Pass(_ARITH_TO_SPIRV),))
    if pipeline is None:
        return Route(place, release, conversion=Pass(known.GPU_TO_SPIRV))
    before: list[Pass] = []
    around = "gpu.module" if place is Place.GPU_MODULE else "func.func"
    for index, current in enumerate(pipeline.passes):
        if not _reaches(current, around):
            continue
        if known.converts_modules(current):
            if around == "gpu.module":
                return Route(place, release, pipeline, tuple(before), current, _until_serialized(pipeline, index + 1))
        elif current.name not in known.KNOWN or current.name in known.ALL_TO_SPIRV:
            return Route(place, release, pipeline, tuple(before), unknown_pass=current)
        else:
            before.append(current)
        if current.name == known.OUTLINING and place is Place.LAUNCH:
            around = "gpu.module"
    return Route(place, release, pipeline, tuple(before))


def _reaches(candidate: Pass, around: str) -> bool:
    anchors = [anchor for anchor in candidate.anchors if anchor not in ("builtin.module", "any")]
    return not anchors or (anchors[0] == around and "spirv.module" not in anchors)


def _until_serialized(pipeline: Pipeline, start: int) -> tuple[Pass, ...]:
    later = pipeline.passes[start:]
    end = next((index for index, member in enumerate(later) if member.name == known.SERIALIZATION), len(later))
    return later[:end]


def _uses_for_options(op: ParsedOp, lowering: Lowering, converter: Pass) -> list[RequirementUse]:
    key, uses = conversion_key_of(op), []
    if key and converter.is_set("use-64bit-index") and INDEX in map(scalar_in, key.results):
        subject = "with use-64bit-index, index becomes i64, which"
        uses.append(RequirementUse(capability("Int64"), subject, span_of(op, INDEX), "lowering"))
    if converter.name == _ARITH_TO_SPIRV and not converter.is_set("emulate-lt-32-bit-scalar-types", default=True):
        subject = f"with emulate-lt-32-bit-scalar-types=false, {op.key}"
        uses += [RequirementUse(capability(name), subject, op.span, "lowering") for name in sorted(lowering.emulated)]
    return uses
