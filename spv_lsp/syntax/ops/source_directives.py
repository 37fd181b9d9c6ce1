"""The directives that only the source dialects use: upstream's custom ones, and those of `formats/source.py`."""

from __future__ import annotations

from spv_lsp.model.attributes import DYNAMIC, DenseArrayAttr
from spv_lsp.model.parsed_op import Binding
from spv_lsp.model.types import BOOL, INDEX
from spv_lsp.syntax.ops.functions import read_binding_name
from spv_lsp.syntax.ops.matching import DIRECTIVES, Draft, directive, note_type
from spv_lsp.syntax.ops.source_enums import read_source_enum
from spv_lsp.syntax.reader import Mismatch, Reader
from spv_lsp.syntax.values.attributes import read_attribute
from spv_lsp.syntax.values.types import read_result_types, read_type
from spv_lsp.text.spelling import counted


@directive("DynamicIndexList", "[index or %value, ...]", starts="[")
@directive("OperandsOrIntegersOffsetsOrStridesList", "[index or %value, ...]", starts="[")  # release 15's names
@directive("OperandsOrIntegersSizesList", "[index or %value, ...]", starts="[")
def _index_list(reader: Reader, draft: Draft, dynamic: str, static: str) -> None:
    """`[%i, 4]` is the operand %i and the attribute (DYNAMIC, 4)."""
    span, inner = reader.peek().span, reader.enter("[")
    values, uses = [], []
    for _ in inner.separated():
        inner.offer("value")
        if inner.at("VALUE"):
            uses.append(inner.use())
            values.append(DYNAMIC)
        else:
            values.append(inner.integer("an integer or a value (%name)"))
    draft.operands[dynamic] = uses
    reader.parsed.attributes[static] = DenseArrayAttr(span, tuple(values))


@directive("AllReduceOperation", "[{0}]")
def _reduction(reader: Reader, draft: Draft, name: str) -> None:
    if reader.peek().kind in ("WORD", "CURSOR"):
        reader.parsed.attributes[name] = read_source_enum(reader, draft.enum(reader, name))


@directive("SelectTypes", "(condition-type,)? type")
def _select_types(reader: Reader, draft: Draft, result: str) -> None:
    first, found = reader.peek(), read_type(reader)
    draft.types["condition"] = [BOOL]
    if reader.peek().text == ",":
        note_type(reader, draft, "condition", found, reader.since(first))
        reader.next()
        first, found = reader.peek(), read_type(reader)
    note_type(reader, draft, result, found, reader.since(first))


@directive("ArrowTypes", "(types)")
def _arrow_types(reader: Reader, draft: Draft, name: str) -> None:
    first = reader.peek()
    draft.types[name] = list(read_result_types(reader))
    reader.parsed.type_spans[name] = reader.since(first)


@directive("InductionVariable", "%i")
def _induction_variable(reader: Reader, _draft: Draft) -> None:
    read_binding_name(reader, 0)


@directive("Assignments", "(%argument = %{0}, ...)", starts="(")
def _assignments(reader: Reader, draft: Draft, name: str) -> None:
    """The arguments of the first region, each with the operand that it starts as."""
    inner = reader.enter("(")
    draft.operands[name] = []
    for _ in inner.separated():
        read_binding_name(inner, 0)
        inner.expect("=")
        draft.operands[name].append(inner.use())


@directive("LaunchSizes", "(%x, %y, %z) in (%size = %{0}, %size = %{1}, %size = %{2})")
def _launch_sizes(reader: Reader, draft: Draft, *names: str) -> None:
    """Six arguments of the region: three ids, and three sizes that stand for operands."""
    ids = reader.enter("(")
    for position in range(len(names)):
        if position:
            ids.expect(",")
        read_binding_name(ids, 0).types = (INDEX,)
    ids.finish()
    reader.expect("in")
    sizes = reader.enter("(")
    for position, name in enumerate(names):
        if position:
            sizes.expect(",")
        read_binding_name(sizes, 0).types = (INDEX,)
        sizes.expect("=")
        draft.operands[name], draft.types[name] = [sizes.use()], [INDEX]
    sizes.finish()


@directive("TypedOperands", "(%{0} : type, ...)")
def _typed_operands(reader: Reader, draft: Draft, name: str) -> None:
    inner = reader.enter("(")
    draft.operands[name], draft.types[name] = [], []
    for _ in inner.separated():
        draft.operands[name].append(inner.use())
        inner.expect(":")
        draft.types[name].append(read_type(inner))


def _arguments(reader: Reader) -> list[Binding]:
    return [binding for binding in reader.parsed.bindings if binding.region == 0]


@directive("ArgumentTypes")
def _argument_types(reader: Reader, draft: Draft, name: str) -> None:
    for binding, found in zip(_arguments(reader), draft.types[name], strict=False):
        binding.types = (found,)


@directive("LoopTypes")
def _loop_types(reader: Reader, draft: Draft) -> None:
    """A loop counts in `index` unless it states a type, and carries one value for each of its results."""
    counter, *carried = _arguments(reader)
    counter.types = tuple(draft.types.setdefault("lowerBound", [INDEX]))
    results = draft.types["initArgs"] = draft.types.setdefault("results", [])
    if len(carried) != len(results):
        message = f"the loop carries {counted(len(carried), 'value')}, but has {counted(len(results), 'result type')}"
        raise Mismatch(message, reader.parsed.type_spans["results"], "operand-count")
    for binding, found in zip(carried, results, strict=True):
        binding.types = (found,)


@directive("Cases", "case value {{...}} ...")
def _cases(reader: Reader, draft: Draft) -> None:
    span, cases = reader.peek().span, []
    while reader.accept("case"):
        cases.append(reader.integer("a case value"))
        DIRECTIVES["region"].read(reader, draft)
    reader.parsed.attributes["cases"] = DenseArrayAttr(span, tuple(cases))


@directive("Traits", "{{indexing_maps = ..., iterator_types = ...}}")
def _traits(reader: Reader, _draft: Draft) -> None:
    read_attribute(reader)
