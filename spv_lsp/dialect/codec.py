"""A Dialect to and from the text of a dialect file. docs/internals/dialect-data.md describes the format."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from spv_lsp.dialect.jsonlines import Row, Table, dumps, index, sparse, version_of
from spv_lsp.dialect.model import (
    AttributeSpec,
    Availability,
    Dialect,
    EnumCase,
    EnumSpec,
    OpSpec,
    ParameterSpec,
    Relation,
    SourceDialect,
    TypePattern,
    ValueSpec,
)

FORMAT = "spv-lsp-dialect"
FORMAT_VERSION = 1

Constraint = tuple[TypePattern, ...]

_ALWAYS = Availability()


def checksum(body: str) -> str:
    return f"{zlib.crc32(body.encode(errors='replace')):08x}"


def encode(dialect: Dialect) -> str:
    names: dict[Constraint, str] = {}
    ops = [_op_row("op", op, names) for _, op in sorted(dialect.ops.items())]
    sources = list(_source_rows(dialect.sources.values(), names))
    rows = [
        *(row for _, enum in sorted(dialect.enums.items()) for row in _enum_rows("enum", enum)),
        *(
            {"record": mnemonic, "parameters": [sparse(**vars(parameter)) for parameter in parameters]}
            for mnemonic, parameters in sorted(dialect.records.items())
        ),
        *_constraint_rows(names),
        *ops,
        *sources,
    ]
    header = {"format": FORMAT, "version": FORMAT_VERSION, "release": dialect.release, "prefix": dialect.prefix}
    body = dumps(rows)
    return dumps([header | {"imported": dialect.imported, "checksum": checksum(body)}]) + body


def encode_source(source: SourceDialect) -> str:
    """A shipped source dialect: the rows that a dialect file would hold for it, without a header."""
    names: dict[Constraint, str] = {}
    rows = list(_source_rows([source], names))
    return dumps([*_constraint_rows(names), *rows])


def _source_rows(sources: Iterable[SourceDialect], names: dict[Constraint, str]) -> Iterator[Row]:
    """These are rows of kinds of their own, so that a reader that knows only SPIR-V skips them."""
    for source in sources:
        yield from (row for _, enum in sorted(source.enums.items()) for row in _enum_rows("source_enum", enum))
        yield from (_op_row("source_op", op, names) for _, op in sorted(source.ops.items()))


def _constraint_rows(names: Mapping[Constraint, str]) -> Iterator[Row]:
    for constraint, name in sorted(names.items(), key=lambda item: item[1]):
        yield {"constraint": name, "any_of": [_pattern_row(pattern) for pattern in constraint]}


def _availability_row(availability: Availability) -> Row:
    return sparse(
        min=availability.min_version,
        max=availability.max_version,
        capabilities=availability.capabilities,
        extensions=availability.extensions,
    )


def _enum_rows(kind: str, enum: EnumSpec) -> Iterator[Row]:
    separator = enum.separator != "|" and enum.separator
    syntax = sparse(mnemonic=enum.mnemonic, bits=enum.is_bits, bare=enum.is_bare, separator=separator)
    yield {kind: enum.name, "noun": enum.noun} | syntax
    for case in enum.cases.values():
        yield sparse(case=case.name, value=case.value, needs=_availability_row(case.availability), implies=case.implies)


def _pattern_row(pattern: TypePattern) -> Row:
    return sparse(**vars(pattern) | {"elements": [_pattern_row(element) for element in pattern.elements]})


def _constraint_name(constraint: Constraint, names: dict[Constraint, str]) -> str:
    """A name that follows from the content alone, so that a new constraint renames no other."""
    if constraint not in names:
        kinds = "|".join(dict.fromkeys(pattern.kind for pattern in constraint))
        content = repr([_pattern_row(pattern) for pattern in constraint])
        names[constraint] = f"{kinds}#{checksum(content)}"
    return names[constraint]


def _op_row(kind: str, op: OpSpec, names: dict[Constraint, str]) -> Row:
    def value_row(value: ValueSpec) -> Row:
        return sparse(
            name=value.name,
            constraint=_constraint_name(value.constraint, names),
            arity=value.arity != "one" and value.arity,
            fixed_type=value.fixed_type,
        )

    def attribute_row(attribute: AttributeSpec) -> Row:
        constraint = attribute.constraint and _constraint_name(attribute.constraint, names)
        return sparse(**vars(attribute) | {"constraint": constraint})

    return {kind: op.name} | sparse(
        key=op.key,
        format=op.format,
        operands=[value_row(value) for value in op.operands],
        results=[value_row(value) for value in op.results],
        attributes=[attribute_row(attribute) for attribute in op.attributes.values()],
        successors=op.successors,
        variadic_successors=op.variadic_successors,
        regions=op.regions or None,
        traits=sorted(op.traits),
        parents=op.parents,
        relations=[sparse(**vars(relation)) for relation in op.relations],
        needs=_availability_row(op.availability),
        instruction=op.instruction,
        extended=op.extended,
        documentation=op.documentation,
    )


def decode(text: str) -> Dialect:
    """The dialect in a well-formed file. A row or key of an unknown kind is skipped, so the format can grow."""
    header = json.loads(text[: text.index("\n")])
    rows = index(text)
    constraints = _constraints(rows)
    return Dialect(
        release=header["release"],
        prefix=header["prefix"],
        ops=Table(rows["op"], lambda row: _op(row, constraints)),
        enums=Table(rows["enum"], _enum),
        records=Table(rows["record"], lambda row: tuple(map(_parameter, row["parameters"]))),
        imported=header["imported"],
        sources=decode_sources(rows),
    )


def decode_sources(rows: Mapping[str, Mapping[str, str]]) -> dict[str, SourceDialect]:
    """The source dialects among a file's indexed rows."""
    constraints = _constraints(rows)

    def own(kind: str, dialect: str) -> dict[str, str]:
        return {name: text for name, text in rows[kind].items() if name.startswith(f"{dialect}.")}

    return {
        dialect: SourceDialect(
            Table(own("source_op", dialect), lambda row: _op(row, constraints)),
            Table(own("source_enum", dialect), _enum),
        )
        for dialect in dict.fromkeys(name.partition(".")[0] for name in rows["source_op"])
    }


def _constraints(rows: Mapping[str, Mapping[str, str]]) -> Mapping[str, Constraint]:
    return Table(rows["constraint"], lambda row: tuple(map(_pattern, row["any_of"])))


def _enum(row: Row, *case_rows: Row) -> EnumSpec:
    cases = {
        case["case"]: EnumCase(case["case"], case["value"], _availability(case), tuple(case.get("implies", ())))
        for case in case_rows
    }
    get = row.get
    name = get("enum") or row["source_enum"]
    return EnumSpec(
        name, row["noun"], get("mnemonic"), get("bits", False), cases, get("bare", False), get("separator", "|")
    )


def _availability(row: Row) -> Availability:
    requirements = row.get("needs")
    if requirements is None:
        return _ALWAYS
    get = requirements.get
    return Availability(
        version_of(get("min")), version_of(get("max")), tuple(get("capabilities", ())), tuple(get("extensions", ()))
    )


def _pattern(row: Row) -> TypePattern:
    get = row.get
    return TypePattern(
        row["kind"],
        tuple(get("widths", ())),
        tuple(get("signs", ())),
        tuple(get("lengths", ())),
        tuple(map(_pattern, get("elements", ()))),
        get("fixed_length", False),
        tuple(get("ranks", ())),
    )


def _parameter(row: Row) -> ParameterSpec:
    default: Any = row.get("default")
    default = tuple(default) if isinstance(default, list) else default
    return ParameterSpec(row["name"], row["kind"], row.get("optional", False), row.get("enum"), default)


def _attribute(row: Row, constraints: Mapping[str, Constraint]) -> AttributeSpec:
    get = row.get
    constraint = constraints[row["constraint"]] if "constraint" in row else ()
    return AttributeSpec(
        row["name"],
        row["kind"],
        get("optional", False),
        get("detail"),
        get("counts", False),
        get("spelling"),
        constraint,
        tuple(get("bounds", ())),
    )


def _values(rows: Sequence[Row], constraints: Mapping[str, Constraint]) -> tuple[ValueSpec, ...]:
    return tuple(
        ValueSpec(row["name"], constraints[row["constraint"]], row.get("arity", "one"), row.get("fixed_type"))
        for row in rows
    )


def _op(row: Row, constraints: Mapping[str, Constraint]) -> OpSpec:
    get = row.get
    return OpSpec(
        name=get("op") or row["source_op"],
        key=row["key"],
        format=get("format"),
        operands=_values(get("operands", ()), constraints),
        results=_values(get("results", ()), constraints),
        attributes={attribute["name"]: _attribute(attribute, constraints) for attribute in get("attributes", ())},
        successors=tuple(get("successors", ())),
        variadic_successors=get("variadic_successors", False),
        regions=get("regions", 0),
        traits=frozenset(get("traits", ())),
        parents=tuple(get("parents", ())),
        relations=tuple(
            Relation(relation["kind"], tuple(relation["names"]), tuple(relation.get("values", ())))
            for relation in get("relations", ())
        ),
        availability=_availability(row),
        instruction=get("instruction"),
        extended=tuple(row["extended"]) if "extended" in row else None,
        documentation=get("documentation"),
    )
