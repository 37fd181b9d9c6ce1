"""Find the targets that another dialect keeps inside its own attributes, as IREE does:

#hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {spirv.target_env = #spirv.target_env<...>}>
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from spv_lsp.model.attributes import ArrayAttr, Attribute, DictionaryAttr, TargetEnvAttr, WrapperAttr
from spv_lsp.model.marks import Mark


def targets_among(marks: Iterable[Mark], only_wrapped: bool = False) -> tuple[TargetEnvAttr, ...]:
    """Each distinct target in the marked attributes, with the alias whose definition spells it, if there is one."""
    targets: dict[Attribute, TargetEnvAttr] = {}
    for attribute, alias in _attributes_among(marks):
        if isinstance(attribute, WrapperAttr) or (isinstance(attribute, TargetEnvAttr) and not only_wrapped):
            for target in attribute.targets if isinstance(attribute, WrapperAttr) else (attribute,):
                targets.setdefault(target.triple, replace(target, alias=target.alias or alias))
    return tuple(targets.values())


def devices_among(marks: Iterable[Mark]) -> tuple[str, ...]:
    wrappers = (attribute for attribute, _ in _attributes_among(marks) if isinstance(attribute, WrapperAttr))
    return tuple(dict.fromkeys(device for wrapper in wrappers for device in wrapper.devices))


def _attributes_among(marks: Iterable[Mark]) -> Iterator[tuple[Attribute, str | None]]:
    """With those inside lists and dictionaries, each with the alias that it came through."""
    pending: list[tuple[Attribute, str | None]] = [(mark.subject, None) for mark in marks if mark.kind == "attribute"]
    seen: set[int] = set()  # aliases share their values
    while pending:
        attribute, alias = pending.pop()
        alias = attribute.alias or alias
        yield attribute, alias
        if isinstance(attribute, ArrayAttr | DictionaryAttr):
            inside = attribute.elements if isinstance(attribute, ArrayAttr) else attribute.entries
            if id(inside) not in seen:
                seen.add(id(inside))
                pending += [(inner, alias) for inner in (inside if isinstance(inside, tuple) else inside.values())]
