"""A new op's format, read off what the printer makes of valid samples.

%0, %1 {marker} : vector<2xf32>, i32 -> vector<2xf32>      is printed, and becomes
$x `,` $exp attr-dict `:` type($x) `,` type($exp) `->` type($result)
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.model import AttributeSpec
from spv_lsp.generate.trunk.tool import Sample, Tool
from spv_lsp.model.types import Type

_MARKER = "marker"
_MARKED = "{marker}"  # where the op prints its dictionary
_MOST_SAMPLES = 40
_tokens = re.compile(r"%\d+|\{\w+\}|\w+ = (?:<\w+>|\[[^\]]*\]|[-+.\w]+(?: : \w+)?)|<\w+>|\w+|\S").findall


def format_of(tool: Tool, samples: Sequence[Sample], names: Sequence[str], specs: Mapping[str, AttributeSpec]) -> str:
    """`names` are those of the operands and results. The more the samples differ, the surer is whose type is whose."""
    samples = samples[:: len(samples) // _MOST_SAMPLES + 1]
    printed = tool.printed([sample.with_attribute(_MARKER, "unit") for sample in samples])
    heads, tails = zip(*(text.rpartition(" : ")[::2] for text in printed), strict=True)
    return " ".join([*_head(heads[0], samples[0], names, specs), "`:`", *_tail(tails, samples, names)])


def _head(text: str, sample: Sample, names: Sequence[str], specs: Mapping[str, AttributeSpec]) -> Iterator[str]:
    unplaced = dict(sample.attributes)
    for token in _tokens(text):
        key, is_named, _ = token.partition(" = ")
        holder = next(
            (name for name, value in unplaced.items() if token in (value[value.find("<") :], value.split()[0])), None
        )
        if token == _MARKED:
            yield "attr-dict"
        elif token.startswith("%"):
            yield f"${names[int(token[1:])]}"
        elif is_named and unplaced:
            name = key if key in unplaced else next(iter(unplaced))
            del unplaced[name]
            yield f"`{key}` `=` " + (
                f"custom<TensorList>(${name})" if specs[name].kind == "int-elements" else f"${name}"
            )
        elif holder:
            del unplaced[holder]
            yield f"${holder}"
        else:
            yield f"`{token}`"
    if unplaced:
        raise DialectError(f"cannot find {', '.join(unplaced)} in '{sample.name}{text}'; add the op to changes.py")


def _tail(texts: Sequence[str], samples: Sequence[Sample], names: Sequence[str]) -> Iterator[str]:
    """The types, and the punctuation between them."""
    if texts[0].startswith("("):
        yield "functional-type(operands, results)"
        return
    rests, unplaced = [text.strip() for text in texts], list(range(len(names)))
    while rests[0] not in ("", _MARKED):
        position = next((position for position in unplaced if _all_start_with(rests, samples, position)), None)
        if position is None:
            literal = re.split(r"(->|\w+|\S)", rests[0])[1]
            if literal in ("->", "to"):
                unplaced = [position for position in unplaced if position >= len(samples[0].operands)]
            elif literal != ",":
                raise DialectError(f"cannot tell whose types are in '{samples[0].name} ...{texts[0]}'")
            rests = [rest.removeprefix(literal).strip() for rest in rests]
            yield f"`{literal}`"
        else:
            unplaced.remove(position)
            rests = [_after(rest, sample.types[position]) for rest, sample in zip(rests, samples, strict=True)]
            yield f"type(${names[position]})"
    if rests[0]:
        yield "attr-dict"


def _all_start_with(rests: Sequence[str], samples: Sequence[Sample], position: int) -> bool:
    return all(rest.startswith(str(sample.types[position])) for rest, sample in zip(rests, samples, strict=True))


def _after(text: str, first: Type) -> str:
    return text.removeprefix(str(first)).strip()
