"""What OpenCL's environment wants of a device for the scopes and the orders of barriers, atomics and group ops."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from spv_lsp.devices.device import flag_of
from spv_lsp.devices.opencl_support import ATOMICS, COLLECTIVES, FENCES, SUB_GROUPS, float_atomic
from spv_lsp.requirements.features import FeatureRequirement

Cause = tuple[FeatureRequirement, str]  # with the words for the keyword that causes it: "the memory scope Device"

_SCOPES = {"Invocation": "WORK_ITEM", "Workgroup": "WORK_GROUP", "Device": "DEVICE", "CrossDevice": "ALL_DEVICES"}
_ORDERS = {"SequentiallyConsistent": "SEQ_CST", "AcquireRelease": "ACQ_REL", "Acquire": "ACQ_REL", "Release": "ACQ_REL"}
_MEMORIES = {"CrossWorkgroup": ["GLOBAL"], "Workgroup": ["LOCAL"], "Generic": ["GLOBAL", "LOCAL"]}


def of_execution_scope(key: str, scope: str | None) -> Iterator[Cause]:
    """The capability Groups comes with either of two queries. The extension of a non-uniform op brings its scope."""
    is_collective = key.startswith("Group") and "NonUniform" not in key
    refines = "Groups" if is_collective else None
    if scope == "Subgroup" and "NonUniform" not in key:
        yield FeatureRequirement("OpenCL", SUB_GROUPS, refines), "the execution scope Subgroup"
    elif scope == "Workgroup" and is_collective:
        yield FeatureRequirement("OpenCL", COLLECTIVES, refines), "the execution scope Workgroup"


def of_memory_order(key: str, scope: str | None, semantics: Iterable[str]) -> Iterator[Cause]:
    """Of an atomic or a barrier."""
    query = ATOMICS if "Atomic" in key else FENCES
    if scope == "Subgroup":
        yield FeatureRequirement("OpenCL", SUB_GROUPS), "the memory scope Subgroup"
    elif scope in _SCOPES and (scope, query) != ("Invocation", ATOMICS):  # which no device has
        feature = flag_of(query, f"CL_DEVICE_ATOMIC_SCOPE_{_SCOPES[scope]}")
        yield FeatureRequirement("OpenCL", feature), f"the memory scope {scope}"
    order = next((keyword for keyword in semantics if keyword in _ORDERS), "Relaxed")
    feature = flag_of(query, f"CL_DEVICE_ATOMIC_ORDER_{_ORDERS.get(order, 'RELAXED')}")
    yield FeatureRequirement("OpenCL", feature), f"the order {order}"


def of_float_addition(width: int, storage_class: str) -> Iterator[FeatureRequirement]:
    for memory in _MEMORIES.get(storage_class, ()):
        yield FeatureRequirement("OpenCL", float_atomic(width, memory, "ADD"), f"AtomicFloat{width}AddEXT")
