"""Give each operand and result its type, from what the syntax states and what the op's relations imply."""

from __future__ import annotations

from collections.abc import Sequence

from spv_lsp.dialect.model import OpSpec, ValueSpec
from spv_lsp.model.attributes import DenseArrayAttr, DenseAttr, UnknownAttr
from spv_lsp.model.derived_types import DERIVATIONS
from spv_lsp.model.parsed_op import ParsedOp, Use
from spv_lsp.model.types import UNKNOWN, Type
from spv_lsp.syntax.ops.matching import Draft
from spv_lsp.syntax.ops.source_types import infer_source_types
from spv_lsp.syntax.reader import Mismatch
from spv_lsp.syntax.values.types import scalar_named
from spv_lsp.text.spelling import counted


def assemble(parsed: ParsedOp, draft: Draft) -> None:
    spec = draft.spec
    operands = draft.operands if draft.all_operands is None else distribute(parsed, spec, draft.all_operands)
    parsed.operands = {value.name: operands.get(value.name, []) for value in spec.operands}
    if draft.all_operand_types is not None:
        ordered = [use for uses in parsed.operands.values() for use in uses]
        assign(parsed, "operands", ordered, draft.all_operand_types)
        draft.types.update({name: [use.type for use in uses] for name, uses in parsed.operands.items()})
    if draft.all_result_types is not None:
        parsed.results = draft.all_result_types
        check_result_count(parsed, spec)
        draft.types.update({value.name: parsed.types_of(value.name) for value in spec.results})
        if "results" in parsed.type_spans:
            parsed.type_spans.update({value.name: parsed.type_spans["results"] for value in spec.results})
    if not draft.types.keys() >= spec.arities.keys():
        _infer(spec, parsed.operands, draft.types)
    is_source = parsed.bound_for_spirv and not parsed.is_spirv
    if is_source:
        infer_source_types(parsed, draft.types)
    for name, uses in parsed.operands.items():
        if name in draft.types and (uses or name in parsed.type_spans):
            assign(parsed, name, uses, draft.types[name])
        elif uses and draft.arity(name) != "one" and not (name in draft.storage_classes or parsed.errors or is_source):
            raise Mismatch(f"the type of '{name}' is missing", uses[0].span, "operand-count")
    if draft.all_result_types is None and not (is_source and _hides_results(spec, draft.types)):
        missing = {"one": [UNKNOWN]}
        parsed.results = [
            t for value in spec.results for t in draft.types.get(value.name, missing.get(value.arity, []))
        ]
    if draft.successors:
        attach_successor_operands(parsed, spec)


def _hides_results(spec: OpSpec, types: dict[str, list[Type]]) -> bool:
    """Whether not even the number of results is known. An op with a region states all that it has."""
    flexible = (value.name for value in spec.results if value.arity != "one" and value.name not in types)
    return not spec.regions and any(f"type(${name})" not in (spec.format or "") for name in flexible)


def _infer(spec: OpSpec, operands: dict[str, list[Use]], types: dict[str, list[Type]]) -> None:
    for value in spec.operands + spec.results:
        if value.fixed_type and value.name not in types and (fixed := scalar_named(value.fixed_type)):
            types[value.name] = [fixed] * (1 if value.arity == "one" else len(operands.get(value.name, ())))
    for _ in range(2):  # a derived type can be the source of another
        for relation in spec.relations:
            known = [types[name] for name in relation.names if len(types.get(name, ())) == 1]
            if relation.kind == "same-type" and known:
                for name in relation.names:
                    types.setdefault(name, known[0])
            elif relation.kind in DERIVATIONS and types.get(relation.names[0]):
                source = types[relation.names[0]][0]
                types.setdefault(
                    relation.names[1], [source if source is UNKNOWN else DERIVATIONS[relation.kind](source)]
                )


def assign(parsed: ParsedOp, name: str, uses: Sequence[Use], types: Sequence[Type]) -> None:
    if len(uses) != len(types):
        message = f"{counted(len(uses), 'operand')}, but {counted(len(types), 'type')}; each operand needs one"
        raise Mismatch(message, parsed.type_spans.get(name, parsed.span), "operand-count")
    for use, found in zip(uses, types, strict=True):
        use.type = found


def distribute(parsed: ParsedOp, spec: OpSpec, uses: list[Use]) -> dict[str, list[Use]]:
    """Share a flat list of operands among the spec's names."""
    if "operand-segments" in spec.traits:
        segments = parsed.attributes.get("operandSegmentSizes") or parsed.attributes.get("operand_segment_sizes")
        sizes = segments.values if isinstance(segments, DenseArrayAttr) else ()
        if len(sizes) != len(spec.operands) or sum(sizes) != len(uses):
            if not isinstance(segments, DenseAttr | UnknownAttr):
                message = f"'operandSegmentSizes' must have {len(spec.operands)} sizes that add up to {len(uses)}"
                raise Mismatch(message, parsed.span_of("operandSegmentSizes"), "operand-count")
            sizes = (1, len(uses) - 1, *[0] * len(spec.operands))  # older releases write them as a dense vector
    else:
        spare = _spare(parsed, spec.operands, len(uses), "takes", "operand")
        flexible = next((value for value in spec.operands if value.arity != "one"), None)
        sizes = tuple(spare if value is flexible else int(value.arity == "one") for value in spec.operands)
    shares, start = {}, 0
    for value, size in zip(spec.operands, sizes, strict=False):
        shares[value.name], start = uses[start : start + size], start + size
    return shares


def check_result_count(parsed: ParsedOp, spec: OpSpec) -> None:
    _spare(parsed, spec.results, len(parsed.results or ()), "has", "result")


def _spare(parsed: ParsedOp, values: Sequence[ValueSpec], count: int, verb: str, noun: str) -> int:
    """How many of `count` values are left for the one that is optional or variadic."""
    least = sum(value.arity == "one" for value in values)
    unbounded = any(value.arity in ("variadic", "nested") for value in values)
    if count < least or (count > len(values) and not unbounded):
        bound = "" if least == len(values) else "at least " if count < least else "at most "
        wanted = counted(least if count < least else len(values), noun)
        raise Mismatch(f"{parsed.name} {verb} {bound}{wanted}, not {count}", parsed.span, f"{noun}-count")
    return count - least


def attach_successor_operands(parsed: ParsedOp, spec: OpSpec) -> None:
    fixed = spec.successors[: -1 if spec.variadic_successors else None]
    if "operand-segments" in spec.traits and isinstance(parsed.attributes.get("operand_segment_sizes"), DenseAttr):
        return  # `distribute` could not tell whose they are
    cases = parsed.attributes.get("case_operand_segments")
    rest = parsed.operands.get("targetOperands") or parsed.operands.get("caseOperands", [])
    if spec.variadic_successors and isinstance(cases, DenseArrayAttr):
        for index, size in zip(range(len(fixed), len(parsed.successors)), cases.values, strict=False):
            parsed.successors[index], rest = parsed.successors[index]._replace(operands=rest[:size]), rest[size:]
    for index, name in enumerate(fixed[: len(parsed.successors)]):
        uses = parsed.operands.get(f"{name}Operands", parsed.operands.get(name.replace("Target", "Operands")))
        parsed.successors[index] = parsed.successors[index]._replace(operands=uses)
