"""Trunk's SPIR-V ops: those of the last release with their present constraints, and the new ones."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.model import AttributeSpec, Availability, Dialect, OpSpec, Relation, ValueSpec
from spv_lsp.generate.spec import grammar
from spv_lsp.generate.trunk import availability, changes
from spv_lsp.generate.trunk.attributes import Attributes, values_of
from spv_lsp.generate.trunk.constraints import NO_TYPE, Allowed, Constraints, constraint_for
from spv_lsp.generate.trunk.enums import availability_of
from spv_lsp.generate.trunk.formats import format_of
from spv_lsp.generate.trunk.relations import Choices, relations_of, valid_samples
from spv_lsp.generate.trunk.tool import FUNCTION, MODULE, Sample, Tool
from spv_lsp.model.constraints import Constraint
from spv_lsp.model.types import IntegerType
from spv_lsp.spec import khronos
from spv_lsp.targets.requirement import HIGHEST_VERSION, LOWEST_VERSION

_MOST_OPERANDS = 8  # an op that takes this many takes any number
_is_miscount = re.compile(r"op (?:requires (?:zero|one|a single)|expected \d+(?: or more)?) (?:operand|result)").search


def spirv_ops(tool: Tool, base: Dialect, dialect: Dialect, names: Sequence[str]) -> dict[str, OpSpec]:
    """`dialect` has trunk's enums already."""
    known = {name: changes.applied(name, base.ops.get) for name in names if name in changes.CHANGES or name in base.ops}
    old = [spec for spec in known.values() if not (spec.regions or spec.successors or "terminator" in spec.traits)]
    complaints = tool.verdicts([_outline_of(spec, dialect) for spec in old])
    remade = {spec.name for spec, complaint in zip(old, complaints, strict=True) if _is_miscount(complaint)}
    attributes = Attributes(tool, dialect.enums)
    new = [_outlined(tool, attributes, name) for name in names if name not in known or name in remade]
    asked = _asked(tool, dialect, [spec for spec in old if spec.name not in remade], are_new=False)
    heirs = _heirs([known[name] for name in asked], asked)
    asked |= _asked(tool, dialect, new, are_new=True)
    return {name: asked.get(name) or _with_heirs(known[name], heirs) for name in names}


def _asked(tool: Tool, dialect: Dialect, outlines: Sequence[OpSpec], are_new: bool) -> dict[str, OpSpec]:
    """Leaves out an op that the verifier refuses before it looks at the types."""
    choices = _choices(tool, dialect, outlines)
    specs = {spec.name: _constrained(spec, choices[spec.name].types) for spec in outlines if spec.name in choices}
    valid = valid_samples(tool, choices, is_thorough=are_new)
    for name in (spec.name for spec in outlines if are_new):
        if name not in valid:
            raise DialectError(f"found no valid sample of {name}; add the op to changes.py")
        specs[name] = _completed(tool, specs[name], choices[name], valid[name])
    for name, op in choices.items():
        sample = valid.get(name) or op.outline.with_types([allowed[0] for allowed in op.types])
        specs[name] = _with_allowed_scopes(tool, dialect, specs[name], sample)
    standing_alone = [(specs[name], sample) for name, sample in valid.items() if _stands_alone(specs[name])]
    for (spec, _), answer in zip(standing_alone, availability.corrected(tool, dialect, standing_alone), strict=True):
        specs[spec.name] = replace(spec, availability=answer)
    return specs


def _stands_alone(spec: OpSpec) -> bool:
    """Whether one sample in a plain function tells what the op requires."""
    has_symbol = any("symbol" in attribute.kind for attribute in spec.attributes.values())
    return not has_symbol and spec.traits.isdisjoint({"custom-availability", "in-graph", "in-module"})


def _outline_of(spec: OpSpec, dialect: Dialect) -> Sample:
    """With one type for each value, even an optional one, and with the attributes that the op cannot do without."""
    attributes = tuple((name, texts[0]) for name, texts in _required(spec, dialect).items() if texts)
    operands, results = ((NO_TYPE,) * len(values) for values in (spec.operands, spec.results))
    return Sample(spec.name, operands, results, attributes)


def _required(spec: OpSpec, dialect: Dialect) -> dict[str, list[str]]:
    required = (attribute for attribute in spec.attributes.values() if not attribute.optional)
    return {attribute.name: values_of(attribute, dialect.enums) for attribute in required}


def _choices(tool: Tool, dialect: Dialect, specs: Sequence[OpSpec]) -> dict[str, Choices]:
    outlines = [_outline_of(spec, dialect) for spec in specs]
    return {
        spec.name: Choices(
            outline,
            tuple(value.name for value in spec.operands + spec.results),
            allowed,
            required,
            sum(value.arity == "optional" for value in spec.operands),
        )
        for spec, outline, allowed in zip(specs, outlines, Constraints(tool).of(outlines), strict=True)
        if allowed is not None and all((required := _required(spec, dialect)).values())
    }


def _outlined(tool: Tool, attributes: Attributes, name: str) -> OpSpec:
    """A new op with its values and attributes, which have the names of Khronos's grammar."""
    counts = [(operands, results) for results in (0, 1) for operands in range(_MOST_OPERANDS + 1)]
    outlines = [Sample(name, (NO_TYPE,) * operands, (NO_TYPE,) * results) for operands, results in counts]
    fitting = [
        one for one, complaint in zip(outlines, tool.verdicts(outlines), strict=True) if not _is_miscount(complaint)
    ]
    if not fitting:
        raise DialectError(f"{name} has several results, or regions; add the op to changes.py")
    is_variadic = len(fitting[-1].operands) == _MOST_OPERANDS
    outline = fitting[is_variadic]
    specs = {spec.name: spec for spec in attributes.required_by(outline)}
    entry = khronos.instruction_named(name)
    names = changes.OPERAND_NAMES.get(name) or _operand_names(name, specs)
    if len(names) != len(outline.operands):
        raise DialectError(f"{name} has {len(outline.operands)} operands, unlike {names}; name them in changes.py")
    operands = [ValueSpec(operand, ()) for operand in names]
    if is_variadic:
        operands[-1] = replace(operands[-1], arity="variadic")
    key = name.partition(".")[2]
    instruction_set = khronos.instruction_set_of(name)
    return OpSpec(
        name,
        key,
        None,
        tuple(operands),
        tuple(ValueSpec("output" if key.startswith("Tosa.") else "result", ()) for _ in outline.results),
        specs,
        availability=_guess(name, entry),
        instruction=entry.name if entry and not instruction_set else None,
        extended=(instruction_set, entry.value) if entry and instruction_set else None,
    )


def _operand_names(op_name: str, attributes: Mapping[str, AttributeSpec]) -> list[str]:
    """Khronos's, as MLIR would spell them: `Named Barrier` is `named_barrier`. A matrix may be called `A`."""
    entry = khronos.instruction_named(op_name)
    names = grammar.operand_names(khronos.instruction_set_of(op_name))[entry.value] if entry else []
    words = (re.sub(r"(?<=[a-z]) ?(?=[A-Z])", "_", name).replace(" ", "") for name in names)
    spelt = (name if re.fullmatch(r"[A-Z](_\w+)?", name) else name.lower() for name in words)
    return [name for name in spelt if name not in attributes]


def _guess(name: str, entry: khronos.Entry | None) -> Availability:
    guess = changes.GROUP_AVAILABILITY.get(name.split(".")[1]) or (availability_of(entry) if entry else Availability())
    return replace(
        guess, min_version=guess.min_version or LOWEST_VERSION, max_version=guess.max_version or HIGHEST_VERSION
    )


def _constrained(spec: OpSpec, allowed: Sequence[Allowed]) -> OpSpec:
    values = [
        replace(value, constraint=constraint_for(types, value.constraint))
        for value, types in zip(spec.operands + spec.results, allowed, strict=True)
    ]
    count = len(spec.operands)
    return replace(spec, operands=tuple(values[:count]), results=tuple(values[count:]))


def _completed(tool: Tool, spec: OpSpec, op: Choices, valid: Sample) -> OpSpec:
    """A new op with its relations, its format, and where it may stand."""
    relations, samples = relations_of(tool, op, valid)
    in_function, in_module = (not tool.verdicts([valid], holder)[0] for holder in (FUNCTION, MODULE))
    traits = frozenset([] if in_module else ["in-function" if in_function else "in-graph"])
    values = [
        replace(value, fixed_type=str(types[0]) if len(types) == 1 or _is_bool(types) else None)
        for value, types in zip(spec.operands + spec.results, op.types, strict=True)
    ]
    count = len(spec.operands)
    return replace(
        spec,
        format=format_of(tool, samples, op.names, spec.attributes),
        operands=tuple(values[:count]),
        results=tuple(values[count:]),
        relations=tuple(relations),
        traits=traits,
    )


def _is_bool(types: Allowed) -> bool:
    return all(isinstance(one, IntegerType) and one.width == 1 for one in types)


def _with_allowed_scopes(tool: Tool, dialect: Dialect, spec: OpSpec, sample: Sample) -> OpSpec:
    if "execution_scope" not in spec.attributes:
        return spec
    scopes = list(dialect.enums["Scope"].cases)
    complaints = tool.verdicts([sample.with_attribute("execution_scope", f"#spirv.scope<{one}>") for one in scopes])
    allowed = tuple(scope for scope, complaint in zip(scopes, complaints, strict=True) if "scope must" not in complaint)
    if len(allowed) == len(scopes):
        return spec
    others = (relation for relation in spec.relations if relation.names != ("execution_scope",))
    return replace(spec, relations=(*others, Relation("enum-is", ("execution_scope",), allowed)))


def _heirs(before: Sequence[OpSpec], after: Mapping[str, OpSpec]) -> dict[Constraint, Constraint]:
    """What most often became of each constraint."""
    counts: dict[Constraint, Counter[Constraint]] = defaultdict(Counter)
    for spec in before:
        present = {value.name: value for value in after[spec.name].operands + after[spec.name].results}
        for value in spec.operands + spec.results:
            if value.name in present:
                counts[value.constraint][present[value.name].constraint] += 1
    return {constraint: heirs.most_common(1)[0][0] for constraint, heirs in counts.items()}


def _with_heirs(spec: OpSpec, heirs: Mapping[Constraint, Constraint]) -> OpSpec:
    """An op that cannot be asked about alone, such as a terminator, follows those that had its constraints."""
    operands, results = (
        tuple(replace(value, constraint=heirs.get(value.constraint, value.constraint)) for value in values)
        for values in (spec.operands, spec.results)
    )
    return replace(spec, operands=operands, results=results)
