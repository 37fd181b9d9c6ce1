"""Find the targets that another dialect keeps inside its own attributes, as IREE does:

#hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {spirv.target_env = #spirv.target_env<...>}>
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from spv_lsp.model.attributes import ArrayAttr, Attribute, DictionaryAttr, TargetEnvAttr, WrapperAttr
from spv_lsp.model.marks import Mark


def targets_among(marks: Iterable[Mark], only_wrapped: bool = False) -> tuple[TargetEnvAttr, ...]:
    """Each distinct target in the marked attributes, with the alias whose definition spells it, if there is one."""
    pending: list[tuple[Attribute, str | None]] = [(mark.subject, None) for mark in marks if mark.kind == "attribute"]
    found: dict[Attribute, TargetEnvAttr] = {}
    seen: set[int] = set()  # aliases share their values
    while pending:
        attribute, alias = pending.pop()
        alias = attribute.alias or alias
        if isinstance(attribute, WrapperAttr) or (isinstance(attribute, TargetEnvAttr) and not only_wrapped):
            for target in attribute.targets if isinstance(attribute, WrapperAttr) else (attribute,):
                found.setdefault(target.triple, replace(target, alias=target.alias or alias))
        elif isinstance(attribute, ArrayAttr | DictionaryAttr):
            inside = attribute.elements if isinstance(attribute, ArrayAttr) else attribute.entries
            if id(inside) not in seen:
                seen.add(id(inside))
                pending += [(one, alias) for one in (inside if isinstance(inside, tuple) else inside.values())]
    return tuple(found.values())
