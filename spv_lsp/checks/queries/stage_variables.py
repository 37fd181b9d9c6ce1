"""The variables through which one stage of a pipeline talks to the next: its built-ins, inputs and outputs."""

from __future__ import annotations

import re
from functools import partial
from typing import NamedTuple

from spv_lsp.checks.api.problem import FixMaker, Related, where
from spv_lsp.checks.queries.decorations import has_decoration
from spv_lsp.checks.queries.type_spans import span_of_member, span_of_type
from spv_lsp.dialect.model import Dialect, per_dialect
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import ParsedOp, per_template
from spv_lsp.model.types import UNKNOWN, Member, StructType, Type
from spv_lsp.semantics.call_graph import entry_points_of
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.global_uses import listed_variables
from spv_lsp.semantics.module import built_in_of, module_body, pointer_of
from spv_lsp.targets.buffer_layout import arrays_around, decoration_number, is_decorated
from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import Range, Source, TextEdit
from spv_lsp.text.span import Span

INPUT_AND_OUTPUT = ("Input", "Output")
# Where a variable is an array with one element for each vertex or primitive, unless it is decorated Patch.
ARRAYED = {
    "Input": ("TessellationControl", "TessellationEvaluation", "Geometry"),
    "Output": ("TessellationControl", "MeshEXT", "MeshNV"),
}
_before_the_type = re.compile(r"(\{\s*\}\s*)?:(?=(?:\s|//.*\n)*\Z)").search


class DeclaredBuiltIn(NamedTuple):
    """A variable that is a built-in, or a member of its struct that is one."""

    name: str
    type: Type
    struct: StructType | None = None
    member: int = 0

    def has(self, op: ParsedOp, decoration: str) -> bool:
        is_on_member = self.struct is not None and is_decorated(self.struct.members[self.member], decoration)
        return is_on_member or has_decoration(op, decoration)

    def name_span(self, op: ParsedOp) -> Span:
        return span_of_member(op, self.struct, self.member, "BuiltIn") if self.struct else op.span_of("built_in")

    def type_span(self, op: ParsedOp) -> Span:
        return span_of_member(op, self.struct, self.member) if self.struct else span_of_type(op, self.type)


@per_template
def storage_class_of(variable: ParsedOp) -> str | None:
    pointer = pointer_of(variable)
    return pointer.storage_class if pointer else None


def content_of(variable: ParsedOp) -> Type:
    pointer = pointer_of(variable)
    return pointer.element if pointer else UNKNOWN


@per_template
def members_of(variable: ParsedOp) -> tuple[Member, ...]:
    """Those of the struct that a variable is, or is an array of."""
    struct = arrays_around(content_of(variable))[1]
    return struct.members if isinstance(struct, StructType) else ()


@per_template
def is_built_in(variable: ParsedOp) -> bool:
    """Also where the name or the number of the built-in is wrong."""
    return has_decoration(variable, "BuiltIn") or any(is_decorated(one, "BuiltIn") for one in members_of(variable))


@per_template
def built_ins_of(variable: ParsedOp) -> list[DeclaredBuiltIn]:
    """A member names its built-in by number, as in `f32 [BuiltIn=1]`."""
    if name := built_in_of(variable):
        return [DeclaredBuiltIn(name.value, content_of(variable))]
    struct = arrays_around(content_of(variable))[1]
    if not isinstance(struct, StructType) or not is_built_in(variable):
        return []
    names = _built_in_names(variable.dialect)
    found = ((names.get(decoration_number(one, "BuiltIn")), index) for index, one in enumerate(struct.members))
    return [DeclaredBuiltIn(name, struct.members[index].type, struct, index) for name, index in found if name]


@per_dialect
def _built_in_names(dialect: Dialect) -> dict[int | None, str]:
    return {case.value: case.name for case in dialect.enums["BuiltIn"].cases.values()}


def is_patch(variable: ParsedOp) -> bool:
    return has_decoration(variable, "Patch") or any(is_decorated(one, "Patch") for one in members_of(variable))


def is_arrayed(variable: ParsedOp, model: str) -> bool:
    return model in ARRAYED.get(storage_class_of(variable) or "", ()) and not is_patch(variable)


@query
def _listings(module: Statement, context: Context) -> dict[Statement, dict[str, Statement]]:
    found: dict[Statement, dict[str, Statement]] = {}
    for entry in entry_points_of(module, context):
        for variable in listed_variables(entry.op, context):
            found.setdefault(variable, {}).setdefault(entry.stage.model, entry.op)
    return found


@query
def models_listing(variable: Statement, context: Context) -> dict[str, Statement]:
    """The execution models that have a variable in their interface, each with its first entry point that does."""
    body = module_body(variable)
    return _listings(body.owner, context).get(variable, {}) if body and body.owner else {}


# The problem is on a variable that an entry point has in its interface.
LISTED = where(models_listing)


def listed_here(entry: Statement) -> tuple[Related, ...]:
    return (Related(entry, None, "this entry point lists it"),)


def adding_decoration(attribute: str) -> FixMaker:
    """The fix that gives a global variable an attribute without a value, such as `flat`."""
    return partial(_add, attribute)


def _add(attribute: str, variable: Statement, _: Source) -> tuple[Fix, ...]:
    op = variable.parsed
    if op.is_generic:  # where the first dictionary holds the op's properties
        return ()
    if op.attribute_keys:
        start = variable.range(min(op.attribute_keys.values())).start
        edit = TextEdit(Range(start, start), f"{attribute}, ")
    elif colon := _before_the_type(op.template, 0, op.span_of("type").start):
        edit = TextEdit(variable.range(Span(colon.start(), colon.end())), f"{{{attribute}}} :")
    else:
        return ()
    return (Fix(f"Add '{attribute}'", (edit,), preferred=True, safe=True),)
