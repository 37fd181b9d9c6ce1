"""Ops for which the serializer writes too few words, or none."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Checkpoint, Context, ParsedOp, Problem, Statement, context_rule, op_rule, type_span
from spv_lsp.checks.codes.serializer import UNWRITABLE_OP
from spv_lsp.checks.queries import FINISHED
from spv_lsp.dialect import release_changes
from spv_lsp.model.attributes import EnumAttr, TripleAttr
from spv_lsp.model.types import IntegerType
from spv_lsp.semantics.module import entry_points, is_module

_MASKS = ("memory_access", "source_memory_access", "memory_operand", "loop_control")
_WITH_MASKS = ("Load", "Store", "CopyMemory", "KHR.CooperativeMatrixLoad", "KHR.CooperativeMatrixStore", "mlir.loop")
# These are plain flags, or have their value in an attribute. Knowing that saves reading Khronos's grammar.
_USUAL = frozenset({"None", "Aligned", "Volatile", "Nontemporal", "Unroll", "DontUnroll"})


@op_rule(*_WITH_MASKS, emits=[UNWRITABLE_OP], only_in=FINISHED)
def unwritable_op_with_keyword(op: ParsedOp) -> Iterator[Problem]:
    for mask in map(op.attributes.get, _MASKS):
        if not isinstance(mask, EnumAttr) or _USUAL.issuperset(mask.names):
            continue
        from spv_lsp.spec import khronos

        for keyword in mask.keywords:
            known = khronos.enumerant(mask.enum.name, keyword.name)
            if known and known.parameters and keyword.name not in _USUAL:
                value = "a scope" if known.parameters[0].kind == "IdScope" else "a value"
                message = f"{keyword.name} needs {value}, which the dialect cannot spell, so the binary is unreadable"
                yield UNWRITABLE_OP.at(mask.span if mask.alias else keyword.span, message)


@op_rule("Switch", emits=[UNWRITABLE_OP], only_in=FINISHED)
def unwritable_op_as_switch(op: ParsedOp) -> Iterator[Problem]:
    selector, cases = op.type_of("selector"), op.integers("literals")
    if not isinstance(selector, IntegerType) or len(op.successors) < 2:
        return
    if not release_changes.NARROW_SWITCH_CASES.has(op.dialect):
        return
    if selector.width == 64:
        message = f"the serializer writes only 32 bits of each case; convert the {selector} to 32 bits first"
        yield UNWRITABLE_OP.at(type_span(op, "selector"), message)
    elif selector.width < 32 and selector.sign == "si" and cases and min(cases) < 0:
        message = f"the serializer writes a negative case of {selector} without its sign; switch on i{selector.width}"
        yield UNWRITABLE_OP.at(type_span(op, "selector"), message)


@op_rule("SpecConstantOperation", emits=[UNWRITABLE_OP], only_in=FINISHED)
def unwritable_op_in_spec_constant(op: ParsedOp) -> Iterator[Problem]:
    if op.wrapped and "indices" in op.wrapped.attributes:
        message = f"the serializer drops the indices of a wrapped {op.wrapped.name}; use that op alone"
        yield UNWRITABLE_OP.at(op.wrapped.span, message)


@context_rule("module", emits=[UNWRITABLE_OP], when=is_module)
def unwritable_op_as_inner_module(module: Statement, context: Context) -> Iterator[Problem]:
    inners = context.members(module.regions[0], "module") if module.regions else []
    for inner in inners if inners and entry_points(module, context) else ():
        message = f"the serializer cannot write a {inner.parsed.name} inside another"
        yield UNWRITABLE_OP.at(None, message, at=inner, checkpoint=Checkpoint.SERIALIZER)


@op_rule("module", emits=[UNWRITABLE_OP], when=is_module, only_in=FINISHED)
def unwritable_op_for_capability(op: ParsedOp) -> Iterator[Problem]:
    triple = op.attributes.get("vce_triple")
    for keyword in triple.capabilities if isinstance(triple, TripleAttr) else ():
        if triple and keyword.name == "BindlessTextureNV":
            message = f"{keyword.name} needs the instruction OpSamplerImageAddressingModeNV, which the dialect lacks"
            yield UNWRITABLE_OP.at(triple.span if triple.alias else keyword.span, message)
