"""The module around an op, and its global variables and entry points."""

from __future__ import annotations

from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.model.attributes import ArrayAttr, EnumAttr, IntegerAttr, RecordAttr, StringAttr, SymbolAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import PointerType
from spv_lsp.semantics.context import Context


def module_body(op: Statement) -> Region | None:
    """The region of the spirv.module around an op, or of the op itself if it is one."""
    region: Region | None = op.regions[0] if op.regions else op.block.region
    while region and not (region.owner and region.owner.parsed.is_spirv and region.owner.parsed.key == "module"):
        region = region.parent
    return region


def is_module(op: ParsedOp) -> bool:
    """For the `when` of a rule on "module", which is also the key of MLIR's own."""
    return op.is_spirv and op.regions > 0


def entry_points(op: Statement, context: Context) -> list[Statement]:
    body = module_body(op)
    return context.members(body, "EntryPoint") if body else []


def pointer_of(variable: ParsedOp) -> PointerType | None:
    """The type of a global variable; None for any other op."""
    found = getattr(variable.attributes.get("type"), "type", None) if variable.key == "GlobalVariable" else None
    return found if isinstance(found, PointerType) else None


def function_named(op: ParsedOp) -> SymbolAttr | None:
    """That of an entry point or an execution mode."""
    symbol = op.attributes.get("fn")
    return symbol if isinstance(symbol, SymbolAttr) else None


def interface_of(entry: ParsedOp) -> list[SymbolAttr]:
    found = entry.attributes.get("interface")
    return [one for one in found.elements if isinstance(one, SymbolAttr)] if isinstance(found, ArrayAttr) else []


def mode_values(mode: ParsedOp) -> list[IntegerAttr]:
    values = mode.attributes.get("values")
    return [one for one in values.elements if isinstance(one, IntegerAttr)] if isinstance(values, ArrayAttr) else []


def is_imported(op: ParsedOp) -> bool:
    linkage = op.attributes.get("linkage_attributes")
    kind = linkage.entries.get("linkage_type") if isinstance(linkage, RecordAttr) else None
    return isinstance(kind, EnumAttr) and kind.names == ("Import",)


def awaits_lowering(function: Statement) -> bool:
    """--spirv-lower-abi-attrs may still give it an entry point and a workgroup size, and take its arguments."""
    parsed = function.parsed
    return not parsed.is_verifiable or f"{parsed.dialect.prefix}.entry_point_abi" in parsed.attributes


def built_in_of(op: ParsedOp) -> StringAttr | None:
    name = op.attributes.get("built_in")
    return name if isinstance(name, StringAttr) else None
