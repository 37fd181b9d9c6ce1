"""Types that MLIR accepts and SPIR-V does not, and the sizes that no module may exceed."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Code, Context, ParsedOp, Problem, Severity, Statement, op_rule, query, shown, where
from spv_lsp.checks.queries import (
    FINISHED,
    TYPE_SOURCES,
    holding,
    module_body,
    once_for,
    own_parts,
    span_of_type,
    span_of_word,
)
from spv_lsp.checks.queries.environments import environments
from spv_lsp.checks.queries.types import ACCESS_CHAINS
from spv_lsp.model.attributes import ArrayAttr
from spv_lsp.model.types import BOOL, CooperativeMatrixType, StructType, VectorType
from spv_lsp.semantics.call_graph import entry_points_of

INVALID_COOPERATIVE_MATRIX = Code(
    "invalid-cooperative-matrix",
    Severity.WARNING,
    """A cooperative matrix is made of integers or floats, and its scope is Subgroup or Workgroup. With Workgroup,
    each entry point of the module must state the workgroup's size with `LocalSize`.""",
    spec=["SPV_KHR_cooperative_matrix"],
)
UNIVERSAL_LIMIT = Code(
    "universal-limit",
    Severity.WARNING,
    """Whatever the device, a function has at most 255 parameters, an op 255 indices, a struct 16,383 members and a
    switch 16,383 cases, and structs nest at most 255 deep.""",
    spec=["SPIR-V#_universal_limits"],
)

_FEW, _MANY = 255, 16_383
# Vulkan has an id of its own for the rule on a matrix's scope, and reports it under that.
_OUTSIDE_VULKAN = where(lambda op, context: all(one.api != "Vulkan" for one in environments(op, context)))


@query
def _lacks_workgroup_size(module: Statement, context: Context) -> bool:
    return not all(entry.stage.may_have("LocalSize", "LocalSizeId") for entry in entry_points_of(module, context))


_UNSIZED = where(
    lambda op, context: (body := module_body(op)) and body.owner and _lacks_workgroup_size(body.owner, context)
)


@op_rule(
    *TYPE_SOURCES,
    "Constant",
    "KHR.CooperativeMatrixLoad",
    emits=[INVALID_COOPERATIVE_MATRIX],
    only_in=FINISHED,
    when=holding("coopmatrix", "NV.coopmatrix", "jointmatrix"),
)
def invalid_cooperative_matrix(op: ParsedOp) -> Iterator[Problem]:
    for found in own_parts(op):
        if not isinstance(found, CooperativeMatrixType):
            continue
        if found.element is BOOL or isinstance(found.element, VectorType):
            message = f"a cooperative matrix is made of integers or floats, not of {shown(found.element)}"
            yield INVALID_COOPERATIVE_MATRIX.at(
                span_of_word(op, found, found.element), message, only_in=once_for(found)
            )
        elif found.scope not in ("Subgroup", "Workgroup") and found.kind == "coopmatrix":
            message = f"a cooperative matrix has the scope Subgroup or Workgroup, not {found.scope}"
            span = span_of_word(op, found, found.scope)
            yield INVALID_COOPERATIVE_MATRIX.at(span, message, only_in=_OUTSIDE_VULKAN & once_for(found.scope))
        elif found.scope == "Workgroup" and found.kind == "coopmatrix":
            message = "a cooperative matrix of the scope Workgroup needs the mode LocalSize on every entry point"
            span = span_of_word(op, found, found.scope)
            yield INVALID_COOPERATIVE_MATRIX.at(span, message, only_in=_UNSIZED & once_for(found.scope))


def _too_deep(structs: list[StructType]) -> StructType | None:
    """One that has more levels of structs than the limit. An array between two of them starts the count anew."""
    deep = structs
    for _ in range(_FEW):
        inner = set(deep)
        deep = [struct for struct in deep if not inner.isdisjoint(struct.parts)]
    return deep[0] if deep else None


@op_rule(*TYPE_SOURCES, emits=[UNIVERSAL_LIMIT], only_in=FINISHED, when=holding("struct"))
def universal_limit_of_type(op: ParsedOp) -> Iterator[Problem]:
    structs = [found for found in own_parts(op) if isinstance(found, StructType)]
    if wide := next((struct for struct in structs if len(struct.members) > _MANY), None):
        message = f"a struct has at most {_MANY:,} members, not {len(wide.members):,}"
        yield UNIVERSAL_LIMIT.at(span_of_type(op, wide), message, only_in=once_for(wide))
    elif len(structs) > _FEW and (deep := _too_deep(structs)):
        yield UNIVERSAL_LIMIT.at(span_of_type(op, deep), f"structs nest at most {_FEW} deep", only_in=once_for(deep))


@op_rule(
    *("func", "Switch", "CompositeExtract", "CompositeInsert"),
    *ACCESS_CHAINS,
    emits=[UNIVERSAL_LIMIT],
    only_in=FINISHED,
)
def universal_limit(op: ParsedOp) -> Iterator[Problem]:
    literals = op.attributes.get("indices")
    if op.signature:
        noun, count, limit = "parameters", len(op.signature.inputs), _FEW
    elif op.key == "Switch":
        noun, count, limit = "cases", len(op.successors) - 1, _MANY
    else:
        indices = literals.elements if isinstance(literals, ArrayAttr) else op.operands.get("indices", ())
        noun, count, limit = "indices", len(indices), _FEW
    if count > limit:
        yield UNIVERSAL_LIMIT.at(None, f"{op.name} has at most {limit:,} {noun}, not {count:,}")
