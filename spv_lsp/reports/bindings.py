"""What the host gives each entry point: its descriptors, push constants and specialization constants."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from spv_lsp.checks.queries import bits_of, without_array
from spv_lsp.checks.queries.accesses import Access, access_to, access_to_argument
from spv_lsp.checks.queries.entry_interface import EntryInterface, Resource
from spv_lsp.devices.vulkan_names import stage_bit
from spv_lsp.ir.nodes import Statement, order
from spv_lsp.model.types import BOOL, RuntimeArrayType, StructType
from spv_lsp.semantics.call_graph import calls_in, chosen_by, with_callees
from spv_lsp.semantics.context import Context, query
from spv_lsp.targets.buffer_layout import SCALAR, placements, rounded_up, size_of
from spv_lsp.text.spelling import counted

Json = dict[str, Any]

_ACCESS_NAMES = {
    Access.NONE: "none",
    Access.READ: "read",
    Access.WRITE: "write",
    Access.READ | Access.WRITE: "read-write",
}
_ACCESS_WORDS = {
    "none": "not accessed",
    "read": "read",
    "write": "written",
    "read-write": "read and written",
    "unknown": "may be read or written",
}
_PUSH_CONSTANT_UNIT = 4  # a range's offset and size are multiples of it


def entry_as_json(entry: EntryInterface, context: Context) -> Json:
    bound = [resource for resource in entry.resources if resource.type]
    bound.sort(key=lambda resource: (resource.descriptor_set or 0, resource.binding or 0))
    pushed = next((resource for resource in entry.resources if resource.type is None), None)
    return {
        "name": entry.name,
        "line": entry.op.line + 1,
        "model": entry.model,
        "stage": stage_bit(entry.model),
        "workgroup_size": list(entry.numbers("LocalSize", "LocalSizeId")) or None,
        "subgroup_size": next(iter(entry.numbers("SubgroupSize")), None),
        "bindings": [_binding(resource, entry, context) for resource in bound],
        "push_constants": _push_constants(pushed) if pushed else None,
        "specialization_constants": [_specialization_constant(op) for op in _specializable(entry, context)],
        "arguments": list(_arguments(entry, context)) if entry.model == "Kernel" else [],
    }


def entry_lines(entry: Json) -> Iterator[str]:
    """Of `entry_as_json`."""
    sizes = [f"workgroup size {' x '.join(map(str, entry['workgroup_size']))}"] if entry["workgroup_size"] else []
    sizes += [f"subgroup size {entry['subgroup_size']}"] if entry["subgroup_size"] else []
    yield f"  entry point @{entry['name']}: {', '.join([entry['model'], *sizes])}"
    rows = [(_place(binding), binding["name"], _described(binding)) for binding in entry["bindings"]]
    if pushed := entry["push_constants"]:
        start = f" from offset {pushed['offset']}" if pushed["offset"] else ""
        rows.append(("push constants", pushed["name"], f"{_bytes(pushed['size'])}{start}"))
    for constant in entry["specialization_constants"]:
        words = f"specialization constant, {constant['type']}, by default {constant['default']}"
        rows.append((f"constant id {constant['id']}", constant["name"], words))
    for argument in entry["arguments"]:
        words = f"{argument['type']}, {_ACCESS_WORDS[argument['access']]}"
        rows.append((f"argument {argument['index']}", argument["name"], words))
    place_width, name_width = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    yield from (f"    {place:<{place_width}}  {name:<{min(name_width, 24)}}  {words}" for place, name, words in rows)


def _binding(resource: Resource, entry: EntryInterface, context: Context) -> Json:
    content = without_array(resource.pointer.element)
    last = content.members[-1].type if isinstance(content, StructType) and content.members else None
    return {
        "set": resource.descriptor_set,
        "binding": resource.binding,
        "name": resource.name,
        "line": resource.declaration.line + 1,
        "descriptor_type": resource.type and f"VK_DESCRIPTOR_TYPE_{resource.type.name}",
        "count": resource.descriptor_count,
        "size": size_of(content, SCALAR),
        "stride": last.stride or size_of(last.element) if isinstance(last, RuntimeArrayType) else None,
        "access": _access_name(access_to(resource, entry, context)),
    }


def _access_name(access: Access) -> str:
    is_complete = Access.READ | Access.WRITE in access
    return "read-write" if is_complete else _ACCESS_NAMES.get(access, "unknown")


def _push_constants(resource: Resource) -> Json:
    """As a VkPushConstantRange."""
    content = resource.pointer.element
    members: Sequence[Any] = (placements(content, SCALAR) if isinstance(content, StructType) else None) or ()
    offset = min((member.offset for member in members), default=0) // _PUSH_CONSTANT_UNIT * _PUSH_CONSTANT_UNIT
    end = size_of(content, SCALAR)
    size = None if end is None else rounded_up(end, _PUSH_CONSTANT_UNIT) - offset
    return {"name": resource.name, "line": resource.declaration.line + 1, "offset": offset, "size": size}


def _specializable(entry: EntryInterface, context: Context) -> list[Statement]:
    """The constants with an id that the entry point's code or modes name."""
    function, module = entry.function, entry.function.region.owner
    constants, by_function = _constants_in(module, context) if module else ([], {})
    in_modes = [name for modes in entry.modes.values() for mode in modes for name in mode.op.parsed.references]
    own = _constants_behind([*context.symbol_uses(function), *in_modes], function, context)
    of_callees = (chosen_by(by_function.get(callee, 0), constants) for callee in calls_in(function, context))
    return sorted(set(own).union(*of_callees), key=order)


@query
def _constants_in(module: Statement, context: Context) -> tuple[list[Statement], dict[Statement, int]]:
    positions: dict[Statement, int] = {}

    def own_bits(function: Statement) -> int:
        named = _constants_behind([*context.symbol_uses(function)], function, context)
        return sum(1 << positions.setdefault(constant, len(positions)) for constant in named)

    by_function = with_callees(module, context, own_bits)
    return list(positions), by_function


def _constants_behind(names: list[str], user: Statement, context: Context) -> list[Statement]:
    """Those with an id among some symbols, and among the symbols that these name in turn."""
    symbols: dict[str, Statement | None] = {}
    for name in names:  # which grows meanwhile
        if name not in symbols:
            symbol = symbols[name] = context.symbol(user, name)
            names += symbol.parsed.references if symbol else ()
    return [op for op in symbols.values() if op and "spec_id" in op.parsed.attributes]


def _specialization_constant(op: Statement) -> Json:
    parsed = op.parsed
    default, of = parsed.attributes.get("default_value"), parsed.type_attribute("default_value")
    return {
        "id": op.integer(parsed.attributes["spec_id"]),
        "name": f"@{parsed.symbol.name if parsed.symbol else ''}",
        "line": op.line + 1,
        "type": str(of),
        "size": 4 if of is BOOL else (bits_of(of) or 0) // 8 or None,  # a VkBool32
        "default": op.word(default.span).partition(":")[0].strip() if default else None,
    }


def _arguments(kernel: EntryInterface, context: Context) -> Iterator[Json]:
    """Of an OpenCL kernel, which the host sets by their index."""
    function = kernel.function
    signature, bindings = function.parsed.signature, function.parsed.bindings
    for index, argument in enumerate(signature.inputs if signature else ()):
        name = f"%{function.name(bindings[index])}" if index < len(bindings) else ""
        access = _access_name(access_to_argument(function, index, context))
        yield {"index": index, "name": name, "type": str(argument), "access": access}


def _place(binding: Json) -> str:
    is_bound = binding["set"] is not None and binding["binding"] is not None
    return f"set {binding['set']}, binding {binding['binding']}" if is_bound else "no binding"


def _described(binding: Json) -> str:
    noun = binding["descriptor_type"].removeprefix("VK_DESCRIPTOR_TYPE_").lower().replace("_", " ")
    parts = [noun if binding["count"] == 1 else f"{binding['count'] or 'any number of'} {noun}s"]
    if binding["stride"]:
        parts.append(f"{_bytes(binding['size'])} and then " * bool(binding["size"]) + f"stride {binding['stride']}")
    elif binding["size"] is not None:
        parts.append(_bytes(binding["size"]))
    return ", ".join([*parts, _ACCESS_WORDS[binding["access"]]])


def _bytes(size: int | None) -> str:
    return "of an unknown size" if size is None else counted(size, "byte")
