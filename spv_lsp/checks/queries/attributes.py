"""Small facts about attributes."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api.wording import inside
from spv_lsp.model import attributes as attr
from spv_lsp.model.attributes import ArrayAttr, Attribute, DictionaryAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.text.span import Span


def is_dialect_attribute(value: Attribute, mnemonic: str) -> bool:
    """Whether the value is written `#spirv.mnemonic<...>`."""
    kinds = {"vce": attr.TripleAttr, "target_env": attr.TargetEnvAttr, "interface_var_abi": attr.InterfaceVarAttr}
    if mnemonic in kinds:
        return isinstance(value, kinds[mnemonic])
    return isinstance(value, attr.RecordAttr) and value.mnemonic == mnemonic


def is_power_of_two(number: int | None) -> bool:
    """True also for a number that is not known."""
    return number is None or (number > 0 and number.bit_count() == 1)


def dictionaries(op: ParsedOp, name: str) -> Iterator[tuple[int, DictionaryAttr, Span]]:
    """The attributes of each argument ("arg_attrs") or result ("res_attrs"), with its position and its place."""
    holder = op.attributes.get(name)
    for index, element in enumerate(holder.elements if isinstance(holder, ArrayAttr) else ()):
        if holder and isinstance(element, DictionaryAttr):
            yield index, element, inside(holder, element)
