"""The widths and the group operations to which Vulkan limits some ops."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, ParsedOp, Problem, Severity, op_rule, type_span
from spv_lsp.checks.codes.environments import standalone
from spv_lsp.checks.queries import VULKAN, keyword_span, under
from spv_lsp.checks.queries.module_head import with_model
from spv_lsp.model.types import IntegerType, scalar_of

OPERAND_NOT_IN_VULKAN = Code(
    "operand-not-in-vulkan",
    Severity.WARNING,
    """Vulkan counts, reverses, inserts and extracts bits only in 32-bit integers, unless the device has the feature
    maintenance9. An address is a 64-bit integer. The bits of a ballot are counted by Reduce or by a scan.""",
    spec=[
        "VUID-RuntimeSpirv-None-10824",
        standalone("PhysicalStorageBuffer64-04710"),
        standalone("OpGroupNonUniformBallotBitCount-04685"),
    ],
)

_WITH_32_BITS_ONLY = under("Vulkan", lambda one: "maintenance9" not in one.features)
_WITH_ADDRESSES = with_model("addressing_model", "PhysicalStorageBuffer64") & VULKAN
_BIT_OPS = ("BitCount", "BitReverse", "BitFieldInsert", "BitFieldSExtract", "BitFieldUExtract")


@op_rule(*_BIT_OPS, emits=[OPERAND_NOT_IN_VULKAN], only_in=_WITH_32_BITS_ONLY)
def operand_not_in_vulkan(op: ParsedOp) -> Iterator[Problem]:
    name = "base" if "base" in op.operands else "operand"
    found = scalar_of(op.type_of(name))
    if isinstance(found, IntegerType) and found.width != 32:
        message = f"in Vulkan {op.name} takes 32-bit integers, not {found}, unless the device has maintenance9"
        yield OPERAND_NOT_IN_VULKAN.at(type_span(op, name), message)


@op_rule("ConvertUToPtr", "ConvertPtrToU", emits=[OPERAND_NOT_IN_VULKAN], only_in=_WITH_ADDRESSES)
def operand_not_in_vulkan_as_address(op: ParsedOp) -> Iterator[Problem]:
    name = "operand" if op.key == "ConvertUToPtr" else "result"
    found = op.type_of(name)
    if isinstance(found, IntegerType) and found.width != 64:
        message = f"in Vulkan an address is a 64-bit integer, not {found}"
        yield OPERAND_NOT_IN_VULKAN.at(type_span(op, name), message, spec=OPERAND_NOT_IN_VULKAN.spec[1])


@op_rule("GroupNonUniformBallotBitCount", emits=[OPERAND_NOT_IN_VULKAN], only_in=VULKAN)
def operand_not_in_vulkan_for_ballot(op: ParsedOp) -> Iterator[Problem]:
    if (found := op.keyword("group_operation")) not in ("Reduce", "InclusiveScan", "ExclusiveScan"):
        message = f"in Vulkan {op.name} takes Reduce, InclusiveScan or ExclusiveScan, not {found}"
        yield OPERAND_NOT_IN_VULKAN.at(keyword_span(op, "group_operation"), message, spec=OPERAND_NOT_IN_VULKAN.spec[2])
