"""How an op's types depend on each other, learnt from which samples the verifier accepts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations, product
from math import prod
from random import Random

from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.model import Relation
from spv_lsp.generate.trunk.constraints import Allowed
from spv_lsp.generate.trunk.tool import Sample, Tool
from spv_lsp.model.derived_types import DERIVATIONS
from spv_lsp.model.types import IntegerType, PointerType, TensorArmType, Type, VectorType, scalar_of, shape_of

_TRIES = (8, 40, 200, 1000)
_MOST_COMBINATIONS = 20_000
_same_elements = re.compile(r"all of \{(.*)\} have same element type").search


@dataclass(frozen=True)
class Choices:
    """What the values and the attributes of an op may be, each taken alone."""

    outline: Sample
    names: tuple[str, ...]  # of its operands and results
    types: Sequence[Allowed]
    attributes: Mapping[str, Sequence[str]]
    optional_operands: int = 0  # at the end. They come with rules of their own, so samples leave them out.

    def random_sample(self, random: Random) -> Sample:
        """Most values of a valid op hold the same element and have the plainest shape, so most here do."""
        favourite = scalar_of(random.choice(_plain(random.choice(self.types)))) if self.types else None
        types = []
        for allowed in map(_plain, self.types):
            follows = random.random() < 0.9
            alike = [one for one in allowed if follows and scalar_of(one) is favourite] or allowed
            first_shape = shape_of(alike[0])
            plainest = [one for one in alike if shape_of(one) == first_shape]
            types.append(random.choice(plainest if random.random() < 0.8 else alike))
        attributes = tuple((name, random.choice(texts[:4])) for name, texts in self.attributes.items())
        sample = self.outline.with_types(types)
        return sample._replace(
            operands=sample.operands[: len(sample.operands) - self.optional_operands], attributes=attributes
        )


@cache
def _plain(allowed: Allowed) -> list[Type]:
    """Without the types that tell nothing more: integers with a sign, and odd vectors."""

    def is_plain(of: Type) -> bool:
        scalar = scalar_of(of.element if isinstance(of, PointerType) else of)
        is_signless = not isinstance(scalar, IntegerType) or scalar.sign == "i"
        return is_signless and not (isinstance(of, VectorType) and (of.shape not in ((2,), (4,)) or of.scalable))

    return [one for one in allowed if is_plain(one)] or list(allowed)


def valid_samples(tool: Tool, ops: Mapping[str, Choices], is_thorough: bool) -> dict[str, Sample]:
    """One for each op, unless chance finds none."""
    valid: dict[str, Sample] = {}
    for tries in _TRIES if is_thorough else _TRIES[:2]:
        randoms = {name: Random(f"{name} {tries}") for name in ops if name not in valid}
        samples = (ops[name].random_sample(random) for name, random in randoms.items() for _ in range(tries))
        for sample in _accepted(tool, list(dict.fromkeys(samples))):
            valid.setdefault(sample.name, sample)
    return valid


def relations_of(tool: Tool, op: Choices, valid: Sample) -> tuple[list[Relation], list[Sample]]:
    """Also gives the valid samples that were met."""
    if any(isinstance(one, TensorArmType) for one in valid.operands):
        return _of_tensors(tool, op, valid)
    pools = [_few(allowed, own) for allowed, own in zip(op.types, valid.types, strict=True)]
    accepted = _accepted(tool, [valid.with_types(types) for types in product(*pools)])
    return list(_common_relations(op.names, pools, accepted)), accepted


def _few(allowed: Allowed, own: Type) -> list[Type]:
    plain = _plain(allowed)
    elements = list(dict.fromkeys(map(scalar_of, plain)))
    kinds = dict.fromkeys(element.kind for element in elements)
    kept = [element for kind in kinds for element in [one for one in elements if one.kind == kind][:2]]
    common = [one for one in plain if scalar_of(one) in kept and one.kind not in ("arm.tensor", "coopmatrix")]
    is_usual = [one for one in common if scalar_of(one).kind in ("int", "float", "ptr")]
    return list(dict.fromkeys([own, *(is_usual or common)]))[:16]


def _accepted(tool: Tool, samples: Sequence[Sample]) -> list[Sample]:
    return [sample for sample, complaint in zip(samples, tool.verdicts(samples), strict=True) if not complaint]


def _common_relations(
    names: Sequence[str], pools: Sequence[Sequence[Type]], valid: Sequence[Sample]
) -> Iterator[Relation]:
    """Those that hold in all valid samples, though the constraints alone would allow otherwise."""

    def holds(test: Callable[[Type, Type], bool], first: int, second: int) -> bool:
        is_forced = all(test(one, other) for one, other in product(pools[first], pools[second]))
        return not is_forced and all(test(sample.types[first], sample.types[second]) for sample in valid)

    leaders = []  # the first value of each group with the same type
    for group in _groups(len(names), lambda first, second: holds(lambda a, b: a is b, first, second)):
        leaders.append(group[0])
        if len(group) > 1:
            yield Relation("same-type", tuple(names[position] for position in group))
    derived = set()
    for first, second in permutations(leaders, 2):
        if holds(lambda a, b: isinstance(a, PointerType) and a.element is b, first, second):
            yield Relation("pointee-of", (names[first], names[second]))
        elif holds(lambda a, b: DERIVATIONS["bool-like"](a) is b, first, second):
            yield Relation("bool-like", (names[first], names[second]))
        else:
            continue
        derived.add(frozenset((first, second)))
    for first, second in combinations(leaders, 2):
        for kind, part in (("same-shape", shape_of), ("same-element-type", scalar_of)):
            if {first, second} not in derived and holds(_agreeing_in(part), first, second):
                yield Relation(kind, (names[first], names[second]))


def _agreeing_in(part: Callable[[Type], object]) -> Callable[[Type, Type], bool]:
    return lambda first, second: part(first) == part(second)


def _groups(count: int, belong_together: Callable[[int, int], bool]) -> list[list[int]]:
    groups: list[list[int]] = []
    for position in range(count):
        joined = [group for group in groups if any(belong_together(member, position) for member in group)]
        groups = [group for group in groups if group not in joined]
        groups.append([*sorted(member for group in joined for member in group), position])
    return sorted(groups)


def _of_tensors(tool: Tool, op: Choices, valid: Sample) -> tuple[list[Relation], list[Sample]]:
    """TOSA lists the combinations of element types that an op takes, and so does the relation "element-types"."""
    varying = {name: texts for name, texts in op.attributes.items() if len(texts) > 1}
    accepted = _accepted(tool, list(_combinations(op, valid, _alike_by_complaints(tool, op, valid), varying)))
    groups = _groups(
        len(op.names), lambda a, b: all(scalar_of(one.types[a]) is scalar_of(one.types[b]) for one in accepted)
    )
    columns = [_elements_of(op, group) for group in groups]
    relations = [
        Relation("same-element-type", tuple(op.names[position] for position in group))
        for group in groups
        if len(group) > 1 and any(len(_elements_of(op, [position])) > 1 for position in group)
    ]
    rows = (
        (*(scalar_of(sample.types[group[0]]) for group in groups), *map(dict(sample.attributes).get, varying))
        for sample in accepted
    )
    table = list(dict.fromkeys(tuple(map(_cell, row)) for row in rows))
    headings = [*(op.names[group[0]] for group in groups), *varying]
    sizes = [len(column) for column in (*columns, *varying.values())]
    return [*relations, *_table_relation(headings, sizes, table)], accepted


def _alike_by_complaints(tool: Tool, op: Choices, valid: Sample) -> list[list[int]]:
    """The groups of values that the verifier says must hold the same element."""
    random = Random(valid.name)
    odd_ones = (
        valid.with_type(position, other)
        for position, own in enumerate(valid.types)
        for other in _plain(op.types[position])
        if shape_of(other) == shape_of(own)
    )
    complaints = tool.verdicts([*odd_ones, *(op.random_sample(random) for _ in range(_TRIES[1]))])
    alike = [set(match[1].split(", ")) for match in map(_same_elements, set(complaints)) if match]
    return _groups(len(op.names), lambda a, b: any({op.names[a], op.names[b]} <= names for names in alike))


def _combinations(
    op: Choices, valid: Sample, groups: Sequence[Sequence[int]], varying: Mapping[str, Sequence[str]]
) -> Iterator[Sample]:
    """There would be too many, if the values of a group did not vary together."""
    columns = [_elements_of(op, group) for group in groups]
    if prod(map(len, [*columns, *varying.values()])) > _MOST_COMBINATIONS:
        raise DialectError(f"{valid.name} has too many combinations of element types to try")
    for elements, texts in product(product(*columns), product(*varying.values())):
        attributes = dict(valid.attributes) | dict(zip(varying, texts, strict=True))
        by_position = {position: element for group, element in zip(groups, elements, strict=True) for position in group}
        yield from _retyped(op, valid._replace(attributes=tuple(attributes.items())), by_position)


def _elements_of(op: Choices, group: Sequence[int]) -> list[Type]:
    first, *others = (dict.fromkeys(map(scalar_of, _plain(op.types[position]))) for position in group)
    return [element for element in first if all(element in other for other in others)]


def _retyped(op: Choices, sample: Sample, elements: Mapping[int, Type]) -> Iterator[Sample]:
    """The sample with other elements. A long tensor is a table, whose length goes with the elements."""
    pools = []
    for position, own in enumerate(sample.types):
        alike = [one for one in op.types[position] if scalar_of(one) is elements[position]]
        pools.append([one for one in alike if shape_of(one) == shape_of(own) or (_is_table(own) and _is_table(one))])
    return map(sample.with_types, product(*pools))


def _is_table(of: Type) -> bool:
    return ((shape_of(of) or (0,))[0] or 0) >= 256


def _cell(choice: object) -> str:
    """`i8` for that type and for `0 : i8`; `FP32` for `#spirv.tosa_ext_acc_type<FP32>`."""
    return re.sub(r"^#.*<(\w+)>$|^.* : ", r"\1", str(choice))


def _table_relation(headings: list[str], sizes: list[int], table: list[tuple[str, ...]]) -> Iterator[Relation]:
    """Without the columns that may be anything, whatever the others are."""
    for column in reversed(range(len(headings))):
        without = list(dict.fromkeys(row[:column] + row[column + 1 :] for row in table))
        if len(without) * sizes[column] == len(table):
            table = without
            del headings[column]
    if headings:
        yield Relation("element-types", tuple(headings), tuple(" ".join(row) for row in table))
