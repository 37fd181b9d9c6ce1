"""Fixes that write an op in another way, which the conversion to SPIR-V gets right."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count

from spv_lsp.checks.queries.line_edits import adding_above, adding_below
from spv_lsp.ir.nodes import Statement
from spv_lsp.model.parsed_op import Binding, Use
from spv_lsp.model.types import Type, VectorType
from spv_lsp.text.diagnostic import Fix
from spv_lsp.text.source import Range, Source, TextEdit


def widening(extension: str, op: Statement, source: Source) -> Iterator[Fix]:
    """Extend an op's operands, which are all of one narrow type, to i32. A result of that type is cut back."""
    parsed = op.parsed
    narrow = parsed.uses[0].type
    wide = _with_i32(narrow)
    # The new names follow the result's, so that the fixes of several ops can be applied at once.
    result = f"%{op.name(parsed.bindings[0])}"
    olds = list(dict.fromkeys(op.word(use.span) for use in parsed.uses))
    roles = ("lhs", "rhs") if len(olds) > 1 else ("operand",)
    names = {old: _unused(f"{result}_{role}", source) for old, role in zip(olds, roles, strict=True)}
    edits = [
        *(adding_above(op, f"{new} = {extension} {old} : {narrow} to {wide}", source) for old, new in names.items()),
        *(TextEdit(op.range(use.span), names[op.word(use.span)]) for use in parsed.uses),
        *(TextEdit(op.range(mark.span), wide) for mark in parsed.marked("type") if mark.subject is narrow),
    ]
    if parsed.result is narrow:
        computed = _unused(f"{result}_i32", source)
        edits.append(TextEdit(op.range(parsed.bindings[0].span), computed))
        edits.append(adding_below(op, f"{result} = arith.trunci {computed} : {wide} to {narrow}", source))
    yield Fix(f"Compute {parsed.name} in i32 (changes the wrong results)", _joined(edits), preferred=True)


def keeping_initial_values(loop: Statement, source: Source) -> Iterator[Fix]:
    """After an scf.for, choose between its results and its initial values."""
    parsed = loop.parsed
    [lower], [upper], initial = (parsed.operands[name] for name in ("lowerBound", "upperBound", "initArgs"))
    results = [binding for binding in parsed.bindings if binding.region is None]
    written = Range(loop.start, loop.range().start)
    first = f"%{loop.name(results[0])}"
    looped, ran = _unused(f"{first}_looped", source), _unused(f"{first}_ran", source)
    is_several = len(initial) > 1
    values = ", ".join(f"{looped}#{number}" for number in range(len(initial))) if is_several else looped
    types = ", ".join(str(use.type) for use in initial)
    predicate = "ult" if "unsignedCmp" in parsed.attributes else "slt"
    lines = [
        f"{ran} = arith.cmpi {predicate}, {_names(loop, [lower, upper])} : {lower.type}",
        f"{source.slice(*written)}scf.if {ran} -> ({types}) {{",
        f"  scf.yield {values} : {types}",
        "} else {",
        f"  scf.yield {_names(loop, initial)} : {types}",
        "}",
    ]
    renaming = TextEdit(written, f"{looped}{f':{len(initial)}' if is_several else ''} = ")
    edits = _joined([renaming, *(adding_below(loop, line, source) for line in lines)])
    yield Fix("Take the initial values if the loop does not run (changes the undefined results)", edits, preferred=True)


def ordering_buffers(memory: str, barrier: Statement, _source: Source) -> Iterator[Fix]:
    text = f"spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|{memory}|WorkgroupMemory>"
    title = "Write a barrier that orders buffers too (the kernel then lowers only to SPIR-V)"
    yield Fix(title, (TextEdit(Range(barrier.start, barrier.end), text),), preferred=True)


def _with_i32(of: Type) -> str:
    return f"vector<{of.length}xi32>" if isinstance(of, VectorType) else "i32"


def _names(op: Statement, values: Sequence[Use | Binding]) -> str:
    return ", ".join(op.word(value.span) for value in values)


def _unused(wanted: str, source: Source) -> str:
    """A name like this that the text does not have. Only a number may start with a digit."""
    stem = re.sub(r"^%(?=\d)", "%v", wanted.replace("#", "_"))
    candidates = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(name for name in candidates if name not in source.text)


def _joined(edits: Sequence[TextEdit]) -> tuple[TextEdit, ...]:
    """Editors differ in how they order several insertions at one place, so those become one."""
    texts: dict[Range, str] = {}
    for edit in edits:
        texts[edit.range] = texts.get(edit.range, "") + edit.text
    return tuple(TextEdit(*edit) for edit in texts.items())
