"""What Vulkan asks of the declaration of a built-in variable, whichever stage uses it."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import ParsedOp, Problem, listing, op_rule, shortened, storage_class_span
from spv_lsp.checks.codes.environments import BUILT_IN_DECLARATION, BUILT_IN_TYPE, standalone
from spv_lsp.checks.queries import VULKAN, built_ins_of, decoration_key, decoration_span, is_built_in, storage_class_of
from spv_lsp.checks.queries.stage_variables import DeclaredBuiltIn, adding_decoration
from spv_lsp.model.types import ArrayType
from spv_lsp.spec.vulkan_built_ins import BUILT_INS, PER_PRIMITIVE, PER_VERTEX


def _misfit(op: ParsedOp, declared: DeclaredBuiltIn) -> Problem | None:
    name, found, wanted = declared.name, declared.type, BUILT_INS.get(declared.name)
    if wanted is None:
        return None
    may_be_array = name in PER_VERTEX + PER_PRIMITIVE and declared.struct is None
    if not wanted.fits(found) and not (may_be_array and isinstance(found, ArrayType) and wanted.fits(found.element)):
        message = f"in Vulkan the built-in {name} is {wanted.type_in_words}, not {shortened(str(found))}"
        return BUILT_IN_TYPE.at(declared.type_span(op), message, spec=wanted.type_rule)
    if (storage_class := storage_class_of(op)) not in wanted.storage_classes:
        classes = listing(wanted.storage_classes)
        message = f"in Vulkan the built-in {name} is in the storage class {classes}, not {storage_class}"
        return BUILT_IN_TYPE.at(storage_class_span(op, op.span_of("type")), message, spec=wanted.accesses[-1].rule)
    return None


@op_rule("GlobalVariable", emits=[BUILT_IN_TYPE], only_in=VULKAN)
def built_in_type(op: ParsedOp) -> Iterator[Problem]:
    # The members of one struct tend to go wrong together, as they share a storage class.
    if problem := next(filter(None, (_misfit(op, declared) for declared in built_ins_of(op))), None):
        yield problem


@op_rule("GlobalVariable", emits=[BUILT_IN_DECLARATION], when=is_built_in, only_in=VULKAN)
def built_in_declaration(op: ParsedOp) -> Iterator[Problem]:
    if key := decoration_key(op, "Location"):
        message = "in Vulkan a built-in has no location; remove it"
        yield BUILT_IN_DECLARATION.at(decoration_span(op, key), message, spec=standalone("Location-04915"))
    for declared in built_ins_of(op):
        if declared.name == "VertexId":
            message = "Vulkan has no built-in VertexId; use VertexIndex"
            yield BUILT_IN_DECLARATION.at(declared.name_span(op), message, spec=standalone("BuiltIn-04668"))
        elif declared.name.startswith("TessLevel") and declared.name in BUILT_INS and not declared.has(op, "Patch"):
            yield BUILT_IN_DECLARATION.at(
                declared.name_span(op),
                f"{declared.name} has one value for a whole patch, so Vulkan needs the decoration Patch on it",
                spec=standalone("TessLevelInner-10880"),
                fixes=None if declared.struct else adding_decoration("patch"),
            )
