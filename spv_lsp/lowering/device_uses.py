"""What an op asks of a device: as it stands, or as the SPIR-V that it will become."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from spv_lsp.ir.nodes import Statement
from spv_lsp.lowering.conversion import Lowering
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.route import route_of
from spv_lsp.lowering.type_classes import Side, storage_class_of
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import I32, UNKNOWN, FloatType, IntegerType, PointerType, Type, scalar_of
from spv_lsp.requirements.features import FeatureUse
from spv_lsp.requirements.judging import device_circumstances, specified_under
from spv_lsp.requirements.of_features import feature_uses_of, synchronizing_uses
from spv_lsp.requirements.of_types import ARITHMETIC
from spv_lsp.targets.requirement import RequirementUse, capability
from spv_lsp.targets.target import Target

DeviceUses = Callable[[ParsedOp], Iterable[RequirementUse | FeatureUse]]


def device_uses_under(scope: Statement | None, target: Target | None, api: str) -> DeviceUses:
    """For the ops in a target scope. `target` is the one that the conversion goes by."""
    facts, route = device_circumstances(scope, api), route_of(scope, target)

    def uses(op: ParsedOp) -> Iterable[RequirementUse | FeatureUse]:
        lowering = route.lowering(op, target) if target else None
        if lowering is None:
            return (*narrowed(specified_under(op, facts)), *feature_uses_of(op))
        side: Side = "kernel" if api == "OpenCL" else "shader"
        return (*narrowed(lowering.uses), *feature_uses_of(op), *_lowered_feature_uses(op, lowering, side))

    return uses


def narrowed(uses: Iterable[RequirementUse]) -> list[RequirementUse]:
    """Of "Int8" and "Int8 or ...", only the first is left, so that one lack is reported once.

    A subgroup reduction needs "Arithmetic or Clustered" as an op, and "Arithmetic or Ballot" for its keyword Reduce.
    Drivers mean the one that both name.
    """
    kept: list[RequirementUse] = []
    for use in uses:
        for index, other in enumerate(kept):
            shared = tuple(name for name in other.requirement.names if name in use.requirement.names)
            if not shared or use.requirement.kind != "capability":
                continue
            if len(shared) == len(use.requirement.names) < len(other.requirement.names):
                kept[index] = use
                break
            if shared == other.requirement.names or all(name.startswith("GroupNonUniform") for name in shared):
                kept[index] = other._replace(requirement=capability(*shared))
                break
        else:
            kept.append(use)
    return kept


def _lowered_feature_uses(op: ParsedOp, lowering: Lowering, side: Side) -> Iterator[FeatureUse]:
    scope = next((word.removeprefix("Scope.") for word in lowering.keywords if word.startswith("Scope.")), None)
    for key in (name.partition(".")[2] for name in lowering.ops):
        is_group = key.startswith("Group")
        if is_group or "Atomic" in key or key == "ControlBarrier":
            data = _pointer(op, lowering, side) if "Atomic" in key else _value(op, lowering)
            execution, memory = None if "Atomic" in key else scope, None if is_group else scope
            # The conversions give every barrier and every atomic this order.
            yield from synchronizing_uses(op, key, data, execution, memory, ["AcquireRelease"])


def _value(op: ParsedOp, lowering: Lowering) -> Type:
    return _widened(op.uses[0].type, lowering) if op.uses else UNKNOWN


def _pointer(op: ParsedOp, lowering: Lowering, side: Side) -> Type:
    memref = next(filter(is_memref, (use.type for use in op.uses)), None)
    if memref is None:
        return UNKNOWN
    return PointerType(op.dialect.prefix, _widened(memref.element, lowering), storage_class_of(memref, side) or "")


def _widened(of: Type, lowering: Lowering) -> Type:
    """A narrow type that the target lacks takes no feature, just as i32."""
    scalar = scalar_of(of)
    arithmetic = ARITHMETIC.get((scalar.kind, scalar.width)) if isinstance(scalar, IntegerType | FloatType) else None
    return I32 if arithmetic in lowering.emulated else of
