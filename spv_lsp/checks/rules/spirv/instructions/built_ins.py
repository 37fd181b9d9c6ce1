"""What SPIR-V itself asks of built-in variables, and of the structs that gather them."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import ParsedOp, Problem, op_rule
from spv_lsp.checks.codes.environments import BUILT_IN_DECLARATION, BUILT_IN_TYPE
from spv_lsp.checks.queries import (
    FINISHED,
    INPUT_AND_OUTPUT,
    SHADER,
    built_in_of,
    content_of,
    contents,
    holding,
    span_of_member,
    span_of_type,
    storage_class_of,
)
from spv_lsp.checks.queries.stage_variables import LISTED
from spv_lsp.dialect.release_changes import STRUCT_DECORATIONS
from spv_lsp.model.types import StructType, Type
from spv_lsp.spec.vulkan_built_ins import vuid
from spv_lsp.targets.buffer_layout import is_decorated


@op_rule("GlobalVariable", emits=[BUILT_IN_TYPE], only_in=SHADER)
def built_in_type_of_workgroup_size(op: ParsedOp) -> Iterator[Problem]:
    name = built_in_of(op)
    if name and name.value == "WorkgroupSize":
        message = "a shader takes the built-in WorkgroupSize only as a constant; use the sizes that LocalSize gives"
        yield BUILT_IN_TYPE.at(name.span, message, spec=vuid("WorkgroupSize", 4426))


def _has_built_ins(found: Type) -> bool:
    return isinstance(found, StructType) and any(is_decorated(member, "BuiltIn") for member in found.members)


def _struct_fault(op: ParsedOp, struct: StructType) -> Problem | None:
    for index, member in enumerate(struct.members):
        if _has_built_ins(member.type):
            message = "a struct of built-ins cannot be a member of another struct"
            return BUILT_IN_DECLARATION.at(span_of_member(op, struct, index), message)
    if not _has_built_ins(struct):
        return None
    for index, member in enumerate(struct.members):
        if not is_decorated(member, "BuiltIn"):
            message = f"member {index} is no built-in, unlike others of this struct; move it to a variable of its own"
            return BUILT_IN_DECLARATION.at(span_of_member(op, struct, index), message)
    if storage_class_of(op) in INPUT_AND_OUTPUT and struct is content_of(op) and not is_decorated(struct, "Block"):
        how = "add ', Block' after its members" if STRUCT_DECORATIONS.has(op.dialect) else "declare each on its own"
        message = f"a struct of built-ins must be a Block; {how}"
        return BUILT_IN_DECLARATION.at(span_of_type(op, struct), message, only_in=LISTED)
    return None


@op_rule("GlobalVariable", emits=[BUILT_IN_DECLARATION], only_in=FINISHED, when=holding("struct"))
def built_in_declaration_of_struct(op: ParsedOp) -> Iterator[Problem]:
    structs = (part for part in contents(content_of(op)) if isinstance(part, StructType))
    if problem := next(filter(None, (_struct_fault(op, struct) for struct in structs)), None):
        yield problem
