"""Compare the shipped releases, for `differences.py`."""

from collections.abc import Hashable, Iterator

from spv_lsp.dialect import jsonlines
from spv_lsp.dialect.differences import ABSENT
from spv_lsp.dialect.model import Dialect
from spv_lsp.dialect.releases import RELEASES, read


def differences_data() -> str:
    vocabularies = [{(word, kind): syntax for word, kind, syntax in _vocabulary(read(n))} for n in RELEASES]
    rows: dict[str, jsonlines.Row] = {}
    for entry in sorted({entry for vocabulary in vocabularies for entry in vocabulary}):
        numbers: dict[Hashable, int] = {}
        variants = "".join(
            str(numbers.setdefault(vocabulary[entry], len(numbers))) if entry in vocabulary else ABSENT
            for vocabulary in vocabularies
        )
        if len(set(variants)) > 1:
            rows.setdefault(entry[0], {"word": entry[0]})[entry[1]] = variants
    return jsonlines.dumps(rows.values())


def _vocabulary(dialect: Dialect) -> Iterator[tuple[str, str, Hashable]]:
    """Each word, its kind, and all that decides how the text around it is read."""
    for name, op in dialect.ops.items():
        arities = tuple(tuple(value.arity for value in values) for values in (op.operands, op.results))
        syntax = "".join((op.format or "").split()), arities, len(op.successors), op.regions
        yield name.partition(".")[2], "op", syntax
    for enum in dialect.enums.values():
        if enum.mnemonic:
            yield enum.mnemonic, "attribute", None
        if enum.name != "Opcode":  # no op or type takes one
            yield from ((case, enum.name, None) for case in enum.cases)
    keys: dict[str, set[Hashable]] = {}
    for mnemonic, parameters in dialect.records.items():
        yield mnemonic, "attribute", frozenset(parameter.name for parameter in parameters if not parameter.optional)
        for parameter in parameters:
            keys.setdefault(parameter.name, set()).add(parameter.kind)
    yield from ((key, "key", frozenset(kinds)) for key, kinds in keys.items())
