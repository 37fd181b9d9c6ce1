"""Which attributes a new op requires, and what each may hold, found by trying a value of each kind."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from spv_lsp.dialect.errors import DialectError
from spv_lsp.dialect.model import AttributeSpec, EnumSpec, TypePattern
from spv_lsp.generate.trunk.constraints import UNIVERSE, constraint_for
from spv_lsp.generate.trunk.tool import Sample, Tool
from spv_lsp.model.constraints import allows
from spv_lsp.model.types import BOOL, I32, FloatType, IntegerType, TensorArmType, Type

_missing = re.compile(r"requires attribute '(\w+)'").search
_NUMBERS = (*range(-1, 9), 1000)  # a bound at either end of these is taken for none
_LENGTHS = range(1, 8)
_PLAIN_VALUES = {
    "symbol": "@f",
    "symbol-array": "[@f]",
    "string": '"text"',
    "i32-array": "[0 : i32]",
    "alignment": "4 : i32",
}


class Attributes:
    def __init__(self, tool: Tool, enums: Mapping[str, EnumSpec]) -> None:
        self._tool, self._enums = tool, enums
        self._by_name: dict[str, AttributeSpec] = {}  # of the constraint

    def required_by(self, sample: Sample) -> list[AttributeSpec]:
        specs: list[AttributeSpec] = []
        while match := _missing(self._tool.verdicts([sample])[0]):
            (complaint,) = self._tool.separate_verdicts([sample.with_attribute(match[1], "unit").text()])
            constraint = complaint.partition("constraint: ")[2]
            if constraint not in self._by_name:
                self._by_name[constraint] = self._ask(sample, match[1])
            specs.append(replace(self._by_name[constraint], name=match[1]))
            sample = sample.with_attribute(match[1], values_of(specs[-1], self._enums)[0])
        return specs

    def _ask(self, sample: Sample, name: str) -> AttributeSpec:
        def accepted(texts: list[str]) -> list[bool]:
            complaints = self._tool.separate_verdicts([sample.with_attribute(name, text).text() for text in texts])
            return [f"attribute '{name}'" not in complaint for complaint in complaints]

        def bounds(template: str) -> tuple[int | None, ...]:
            verdicts = accepted([template.format(number) for number in _NUMBERS])
            numbers = [number for number, is_accepted in zip(_NUMBERS, verdicts, strict=True) if is_accepted]
            ends = tuple(None if end in (_NUMBERS[0], _NUMBERS[-1]) else end for end in (numbers[0], numbers[-1]))
            return () if ends == (None, None) else ends

        candidates = list(self._candidates(name))
        verdicts = accepted([text for _, _, text in candidates])
        matching = [(spec, of) for (spec, of, _), is_accepted in zip(candidates, verdicts, strict=True) if is_accepted]
        if not matching:
            raise DialectError(f"no value of `_candidates` suits the attribute '{name}' of {sample.name}")
        spec, types = matching[0][0], tuple(dict.fromkeys(of for _, of in matching if of))
        if spec.kind == "int-elements":
            lengths = tuple(of.shape[0] or 0 for of in types if isinstance(of, TensorArmType) and of.shape)
            pattern = TypePattern("arm.tensor", lengths=lengths, ranks=(1, 1))
            return replace(spec, constraint=(pattern,), bounds=bounds(f"dense<{{}}> : {types[0]}"))
        if spec.kind == "typed" and types == (BOOL,):
            return replace(spec, kind="bool")
        if spec.kind == "typed" and types == (I32,):
            return replace(spec, kind="i32", bounds=bounds("{} : i32"))
        return replace(spec, constraint=constraint_for(types)) if types else spec

    def _candidates(self, name: str) -> Iterator[tuple[AttributeSpec, Type | None, str]]:
        for enum in self._enums.values():
            spec = AttributeSpec(name, "enum", detail=enum.name, counts=True)
            yield spec, None, values_of(spec, self._enums)[0]
        for scalar in UNIVERSE:
            if isinstance(scalar, FloatType | IntegerType):
                yield AttributeSpec(name, "typed"), scalar, _zero(scalar)
        for length in _LENGTHS:
            tensor = TensorArmType("spirv", (length,), I32)
            yield AttributeSpec(name, "int-elements"), tensor, f"dense<1> : {tensor}"


def values_of(spec: AttributeSpec, enums: Mapping[str, EnumSpec]) -> list[str]:
    """Texts that an attribute may hold, the plainest first. None for a kind that no sample needs."""
    lowest = (spec.bounds or (0,))[0] or 0
    if spec.kind == "enum":
        enum = enums[spec.detail or ""]
        return [f"#spirv.{enum.mnemonic}<{keyword}>" for keyword in enum.cases]
    if spec.kind == "bool":
        return ["false", "true"]
    if spec.kind == "i32":
        return [f"{lowest} : i32"]
    if spec.kind == "int-elements" and spec.constraint:
        return [f"dense<{lowest}> : {TensorArmType('spirv', spec.constraint[0].lengths[:1], I32)}"]
    if spec.kind == "typed" and spec.constraint:
        return [_zero(one) for one in UNIVERSE if allows(spec.constraint, one)]
    return [_PLAIN_VALUES[spec.kind]] if spec.kind in _PLAIN_VALUES else []


def _zero(of: Type) -> str:
    return f"{'0.0' if isinstance(of, FloatType) else '0'} : {of}"
