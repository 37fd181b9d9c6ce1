"""How a use of an op is written down, so that it can be tried with many types and keywords."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from string import Template


@dataclass(frozen=True)
class Sample:
    """One use of one op. Its operands are %0, %1 and so on, and its result is %r."""

    op: str
    signature: str  # "(f32, f32) -> (f32)": the types of its operands and results
    spellings: tuple[str, ...]  # the op's text; several if releases disagree about its syntax
    words: frozenset[str]  # as `variants.words_of` finds them in the parsed op
    any_types: bool  # the op takes whatever has a SPIR-V type, so the answer is not filed under these


def samples(
    ops: str,
    signature: str,
    *spellings: str,
    words: str = "",
    any_types: bool = False,
    where: Callable[..., bool] | None = None,
    **choices: Sequence[str],
) -> Iterator[Sample]:
    """A sample for each op and each combination of the choices, which the texts name as `$T`, and the op as `$op`.

    `ops` is "arith.addf subf": later names have the dialect of the first. A choice may name an earlier one.
    """
    dialect, _, names = ops.partition(".")
    for name, *chosen in product(names.split(), *choices.values()):
        values = {"op": f"{dialect}.{name}"}
        for variable, choice in zip(choices, chosen, strict=True):
            values[variable] = Template(choice).substitute(values)
        if where is None or where(*chosen):
            types, listed, *texts = (Template(text).substitute(values) for text in (signature, words, *spellings))
            yield Sample(values["op"], types, tuple(texts), frozenset(listed.split()), any_types)


# The commonest type comes first in each list: the search for an earlier pass tries an op's first sample.
INTEGERS = ("i32", "i1", "i4", "i8", "i16", "i64")
INDEXES = (*INTEGERS, "index")
FLOATS = ("f32", "f8E4M3FN", "f16", "bf16", "f64")
SCALARS = (*INDEXES, *FLOATS)


def shapes(element: str = "$E") -> tuple[str, ...]:
    """The conversions tell a scalar, a vector of one element and a longer vector apart."""
    return element, f"vector<1x{element}>", f"vector<4x{element}>"


def memory(*storage_classes: str) -> tuple[str, ...]:
    return tuple(f"#spirv.storage_class<{name}>" for name in storage_classes)


def width(scalar: str) -> int:
    return 8 if scalar.startswith("f8") else 32 if scalar == "index" else int(scalar.lstrip("bfi"))
