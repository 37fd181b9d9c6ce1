"""Between `#spirv.resource_limits` and plain values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from spv_lsp.devices.device import Limits, MatrixShape
from spv_lsp.dialect.model import Dialect
from spv_lsp.model.attributes import ArrayAttr, Attribute, DenseArrayAttr, EnumAttr, IntegerAttr, RecordAttr, TypeAttr

# MLIR's key for each field of `Limits` that it has one for, in the order in which it prints them.
KEYS = {
    "shared_memory": "max_compute_shared_memory_size",
    "invocations": "max_compute_workgroup_invocations",
    "workgroup_size": "max_compute_workgroup_size",
    "subgroup_size": "subgroup_size",
    "min_subgroup_size": "min_subgroup_size",
    "max_subgroup_size": "max_subgroup_size",
    "matrix_shapes": "cooperative_matrix_properties_khr",
}
_LARGEST = 2**31 - 1  # MLIR keeps these in an int
_ELEMENTS = frozenset(["f16", "f32", "f64", "bf16", *(f"{sign}i{bits}" for sign in "su" for bits in (8, 16, 32, 64))])


def numbers_of(attribute: Attribute | None) -> Sequence[int]:
    """Of an integer or a list of integers. None at all unless every one is known."""
    if isinstance(attribute, DenseArrayAttr):
        return attribute.values
    elements = attribute.elements if isinstance(attribute, ArrayAttr) else (attribute,)
    known = [one.value for one in elements if isinstance(one, IntegerAttr) and one.value is not None]
    return known if len(known) == len(elements) else ()


def stated_in(limits: RecordAttr) -> Limits:
    """MLIR's defaults for the keys that are left out say nothing about a device, so they are not filled in."""
    stated: dict[str, Any] = {}
    for field, key in KEYS.items():
        value = limits.entries.get(key)
        if field == "matrix_shapes" and isinstance(value, ArrayAttr):
            shapes = [_matrix_shape(one) for one in value.elements]
            stated[field] = frozenset(shapes) if shapes and None not in shapes else None
        elif numbers := numbers_of(value):
            stated[field] = tuple(numbers) if field == "workgroup_size" else numbers[0]
    return Limits(**stated)


def _matrix_shape(properties: Attribute) -> MatrixShape | None:
    entries = properties.entries if isinstance(properties, RecordAttr) else {}
    sizes = [size for axis in "mnk" for size in numbers_of(entries.get(f"{axis}_size"))]
    parts = (entries.get(f"{part}_type") for part in ("a", "b", "c", "result"))
    types, scope = [str(part.type) for part in parts if isinstance(part, TypeAttr)], entries.get("scope")
    if len(sizes) != 3 or len(types) != 4 or not isinstance(scope, EnumAttr):
        return None
    (m, n, k), (a, b, c, result) = sizes, types
    return MatrixShape(m, n, k, a, b, c, result, any(numbers_of(entries.get("acc_sat"))), scope.names[0])


def spelt(limits: Limits, dialect: Dialect) -> list[str]:
    """The entries of a `#spirv.resource_limits`, as far as a release has keys for them."""
    known = {parameter.name for parameter in dialect.records["resource_limits"]}
    entries = []
    for field, key in KEYS.items():
        value = getattr(limits, field)
        if value is None or key not in known:
            continue
        if field == "matrix_shapes":
            shapes = [shape for shape in sorted(value) if _ELEMENTS.issuperset(shape[3:7])]
            entries.append(f"{key} = [{', '.join(_spelt_shape(shape) for shape in shapes)}]")
        elif field == "workgroup_size":
            entries.append(f"{key} = [{', '.join(f'{min(size, _LARGEST)} : i32' for size in value)}]")
        else:
            entries.append(f"{key} = {min(value, _LARGEST)}")
    return entries


def _spelt_shape(shape: MatrixShape) -> str:
    sizes = f"m_size = {shape.m}, n_size = {shape.n}, k_size = {shape.k}"
    types = f"a_type = {shape.a}, b_type = {shape.b}, c_type = {shape.c}, result_type = {shape.result}"
    rest = f"acc_sat = {str(shape.saturates).lower()}, scope = <{shape.scope}>"
    return f"#spirv.coop_matrix_props_khr<{sizes}, {types}, {rest}>"
