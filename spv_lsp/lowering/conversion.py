"""What the conversion to SPIR-V makes of an op of another dialect, and what that takes."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from spv_lsp.dialect import release_changes
from spv_lsp.lowering.advice import WITH_RESULTS
from spv_lsp.lowering.memrefs import is_memref
from spv_lsp.lowering.refused_types import Refusal
from spv_lsp.lowering.type_classes import Side, scalar_in
from spv_lsp.model.conversion_key import ConversionKey, conversion_key_of
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import Type, walk
from spv_lsp.targets.requirement import RequirementUse, capability
from spv_lsp.targets.target import Target
from spv_lsp.text.span import Span

# The tables and the code that reads them are imported inside functions, so that a file of pure SPIR-V pays for neither.
if TYPE_CHECKING:
    from spv_lsp.lowering.lookup import Conversion


class Lowering(NamedTuple):
    ops: tuple[str, ...] = ()  # full names: "spirv.GroupNonUniformShuffleXor"; none if the op simply disappears
    uses: tuple[RequirementUse, ...] = ()  # all that the result needs, whether the target has it or not
    refusal: Refusal | None = None  # why no capability would let it convert
    keywords: tuple[str, ...] = ()  # of the ops: "Scope.Workgroup"
    emulated: frozenset[str] = frozenset()  # "Int8", if the target lacks that and i8 is widened


def side_of(target: Target | None) -> Side | None:
    """None if the target has both Shader and Kernel or neither, or if a misspelling hides which."""
    have = (target.capabilities if target else None) or frozenset()
    if ("Shader" in have) == ("Kernel" in have):
        return None
    return "shader" if "Shader" in have else "kernel"


def may_be_refused(op: ParsedOp) -> bool:
    """Whether any target at all would give the op a refusal. Most ops need not look at theirs to know."""
    key = conversion_key_of(op)
    if key is None:
        return op.bound_for_spirv and _refusal_of_unread(op) is not None
    from spv_lsp.lowering.lookup import can_be_refused

    return can_be_refused(key, op.dialect)


def lowering_of(op: ParsedOp, target: Target | None) -> Lowering | None:
    """None for an op whose conversion we do not know. Without a target, nothing is emulated."""
    triple = target and target.listed
    if lowering_of not in op.memo or op.memo[lowering_of][0] is not triple:  # several rules ask, at each edit
        op.memo[lowering_of] = triple, _work_out_lowering(op, target)
    lowering: Lowering | None = op.memo[lowering_of][1]
    return lowering


def _work_out_lowering(op: ParsedOp, target: Target | None) -> Lowering | None:
    key = conversion_key_of(op)
    if key is None:
        refusal = _refusal_of_unread(op)
        return Lowering(refusal=refusal) if refusal else None
    conversion = _best_conversion(key, op, target)
    if conversion is None or conversion.refusal:
        return conversion and Lowering(refusal=conversion.refusal)
    uses: dict[object, RequirementUse] = {}
    for requirement, subject, culprit, source in sorted(
        conversion.requirements, key=lambda use: use.source != "lowering"
    ):
        if requirement not in uses:
            uses[requirement] = RequirementUse(requirement, subject, span_of(op, culprit), source)
    names = tuple(f"{op.dialect.prefix}.{name}" for name in conversion.outcome.becomes)
    return Lowering(names, tuple(uses.values()), None, conversion.outcome.keywords, conversion.emulated)


def usual_lowering(op: ParsedOp, target: Target | None) -> Lowering | None:
    """For an op whose types are not known, such as one in host code: what its commonest use becomes."""
    from spv_lsp.lowering.lookup import typical_outcome
    from spv_lsp.lowering.table import entry_of

    entry = entry_of(op.key, op.dialect.release)
    if entry is None or not entry.ever_converts:
        return None
    outcome = typical_outcome(entry, side_of(target) or "shader")
    return Lowering(tuple(f"{op.dialect.prefix}.{name}" for name in outcome.becomes), keywords=outcome.keywords)


def _refusal_of_unread(op: ParsedOp) -> Refusal | None:
    """The name is enough for an op that has no conversion, whose syntax we may not follow."""
    if op.is_spirv or op.errors or op.spec or not release_changes.STRICT_CONVERSIONS.has(op.dialect):
        return None
    from spv_lsp.lowering.lookup import refusal_by_name

    refusal = refusal_by_name(op.key, op.dialect)
    has_results = any(binding.region is None for binding in op.bindings)
    if refusal and has_results and (way := next((way for start, way in WITH_RESULTS if op.key.startswith(start)), "")):
        return refusal._replace(reason=way, earlier_pass=None)
    return refusal


def refusal_of_leftover(name: str, source: ParsedOp, target: Target) -> Refusal | None:
    """Of an op that a pass makes of `source`. One of the math dialect works on the same kind of number."""
    from spv_lsp.lowering.lookup import refusal_by_name

    if not name.startswith("math.") or not source.uses:
        return refusal_by_name(name, source.dialect)
    number = (scalar_in(source.uses[0].type),)
    conversion = _best_conversion(ConversionKey(name, frozenset(), number, number), source, target)
    return conversion.refusal if conversion else None


def _best_conversion(key: ConversionKey, op: ParsedOp, target: Target | None) -> Conversion | None:
    """Where the side is open, the op converts if it does on either."""
    from spv_lsp.lowering.lookup import conversion_of, features_of

    has_kernel = target is not None and "Kernel" in (target.capabilities or ())
    # With both capabilities, memory is laid out as for a kernel, and GLSL's instructions are tried first.
    either: tuple[Side, ...] = (
        ("kernel", "shader") if has_kernel and any(map(is_memref, key.types)) else ("shader", "kernel")
    )
    any_vector = target is not None and target.meets(capability("VectorAnyINTEL"))
    verdicts = []
    for side in (own,) if (own := side_of(target)) else either:
        features = features_of(key, side)
        kept = frozenset(name for name in features if not target or all(map(target.meets, features[name])))
        verdicts.append(conversion_of(key, op.dialect, side, kept, any_vector))
    return next((conversion for conversion in verdicts if not conversion or not conversion.refusal), verdicts[0])


def span_of(op: ParsedOp, culprit: Type | str | None) -> Span:
    """Where a type or a keyword is written; else the innermost type that holds it, which is then an alias."""
    if isinstance(culprit, str):
        return next((mark.span for mark in op.marked("keyword") if mark.subject.name == culprit), op.span)
    written = op.marked("type") if culprit else []
    exact = (mark.span for mark in written if mark.subject is culprit)
    around = (mark.span for mark in written if culprit in (*walk(mark.subject), scalar_in(mark.subject)))
    return next(exact, None) or next(around, op.span)
