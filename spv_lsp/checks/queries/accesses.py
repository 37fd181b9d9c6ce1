"""Whether an entry point reads a buffer or an image, and whether it writes it.

The address is followed through access chains, views and calls to the ops that use it. Any edit of one of those asks
again, so this is for reports and for rare cases, not for a rule on every variable.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import Flag, auto

from spv_lsp.checks.queries.entry_interface import EntryInterface, Resource
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import Use
from spv_lsp.semantics.call_graph import with_callees
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.view import Op, Value


class Access(Flag):
    NONE = 0
    READ = auto()
    WRITE = auto()
    UNKNOWN = auto()  # the address goes where we do not follow it, as into a variable or a block's argument


# The first that an op's key starts with counts.
_BY_PREFIX = (
    (("memref.dim", "memref.rank", "ImageQuery", "ArrayLength"), Access.NONE),
    (("Load", "AtomicLoad", "memref.load", "vector.load", "vector.maskedload", "vector.gather", "vector.transfer_read",
      "affine.load", "gpu.subgroup_mma_load", "KHR.CooperativeMatrixLoad", "NV.CooperativeMatrixLoad",
      "INTEL.SubgroupBlockRead", "ImageRead", "ImageFetch", "ImageSample", "ImageDref"), Access.READ),
    (("Store", "AtomicStore", "memref.store", "vector.store", "vector.maskedstore", "vector.scatter",
      "vector.transfer_write", "affine.store", "gpu.subgroup_mma_store", "KHR.CooperativeMatrixStore",
      "NV.CooperativeMatrixStore", "INTEL.SubgroupBlockWrite", "ImageWrite"), Access.WRITE),
    (("Atomic", "EXT.Atomic", "memref.atomic_rmw", "memref.generic_atomic_rmw"), Access.READ | Access.WRITE),
)  # fmt: skip
_BITS = len(Access)
_HANDLES = ("ptr", "memref", "image", "sampled_image", "sampler")


def access_to(resource: Resource, entry: EntryInterface, context: Context) -> Access:
    if resource.argument is not None:
        return access_to_argument(entry.function, resource.argument, context)
    module = entry.function.region.owner
    shifts, by_function = _accesses_in(module, context) if module else ({}, {})
    shift = shifts.get(resource.name[1:])
    return Access.NONE if shift is None else Access(by_function.get(entry.function, 0) >> shift & (1 << _BITS) - 1)


def access_to_argument(function: Statement, position: int, context: Context) -> Access:
    """An argument that is a number counts as read, used or not: the entry point starts by loading it."""
    arguments = Op(function, context).arguments()[position : position + 1]
    if arguments and arguments[0].type.kind not in _HANDLES:
        return Access.READ
    return _followed(arguments) if arguments else Access.UNKNOWN


@query
def _accesses_in(module: Statement, context: Context) -> tuple[dict[str, int], dict[Statement, int]]:
    """Where the bits of each global variable's `Access` start, and those bits for each function."""
    shifts: dict[str, int] = {}

    def own_bits(function: Statement) -> int:
        accesses = _accesses_to_globals(function, context).items()
        return sum(access.value << shifts.setdefault(name, _BITS * len(shifts)) for name, access in accesses if access)

    return shifts, with_callees(module, context, own_bits)


@query
def _accesses_to_globals(function: Statement, context: Context) -> dict[str, Access]:
    accesses = {}
    for name, users in context.symbol_uses(function).items():
        addresses = (Op(user, context) for user in users if user.parsed.key == "mlir.addressof")
        accesses[name] = _followed([value for address in addresses for value in address.results])
    return accesses


def _followed(handles: list[Value]) -> Access:
    access, seen = Access.NONE, set(handles)
    for handle in handles:  # which grows meanwhile
        for user, use in handle.users():
            derived = list(_derived(user, use))
            access |= Access.NONE if derived else _access_by(user, use)
            handles += [value for value in derived if value not in seen]
            seen.update(derived)
    return access


def _derived(user: Op, use: Use) -> Iterator[Value]:
    """The handles to the same memory that an op makes of an operand, such as a pointer into it, or a loaded image."""
    if user.key in ("FunctionCall", "func.call", "call"):
        callee, position = user.symbol(), user.parsed.uses.index(use)
        yield from callee.arguments()[position : position + 1] if callee else ()
        yield from (result for result in user.results if result.type.kind in _HANDLES)
    elif not user.statement.regions and not (user.key == "Load" and user.parsed.result.kind == "ptr"):
        yield from (result for result in user.results if result.type.kind in _HANDLES)


def _access_by(user: Op, use: Use) -> Access:
    operand = next((name for name, uses in user.parsed.operands.items() if use in uses), None)
    if user.key in ("CopyMemory", "memref.copy"):
        return {"source": Access.READ, "target": Access.WRITE}.get(operand or "", Access.UNKNOWN)
    if user.key == "Store" and operand == "value":
        return Access.UNKNOWN
    is_unnamed_handle = user.parsed.result.kind in _HANDLES and user.key != "Load" and not user.statement.regions
    default = Access.NONE if is_unnamed_handle else Access.UNKNOWN
    return next((access for prefixes, access in _BY_PREFIX if user.key.startswith(prefixes)), default)
