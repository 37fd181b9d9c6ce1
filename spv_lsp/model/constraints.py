"""TableGen's type constraints: whether a type meets one, and how to say what it asks for."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from spv_lsp.dialect.model import Dialect, TypePattern
from spv_lsp.model.types import (
    UNKNOWN,
    FloatType,
    IntegerType,
    OpaqueType,
    TensorArmType,
    Type,
    VectorType,
    element_of,
    member_count,
    shape_of,
)
from spv_lsp.text.spelling import listing

Constraint = tuple[TypePattern, ...]

_NOUNS = {
    "any": "any type",
    "none": "none",
    "bf16": "bf16",
    "ptr": "a pointer",
    "array": "an array",
    "rtarray": "a runtime array",
    "struct": "a struct",
    "matrix": "a matrix",
    "image": "an image",
    "sampled_image": "a sampled image",
    "coopmatrix": "a cooperative matrix",
    "NV.coopmatrix": "a cooperative matrix",
    "jointmatrix": "a joint matrix",
    "arm.tensor": "an ARM tensor",
    "sampler": "a sampler",
    "named_barrier": "a named barrier",
    "!gpu.named_barrier": "a named barrier",
    "index": "index",
    "complex": "a complex number",
    "!gpu.mma_matrix": "an MMA matrix",
    "!gpu.async.token": "an async token",
}
_SCALAR_KINDS = ("int", "float", "bf16", "f8E4M3FN", "f8E5M2", "index")
_SIGNS = {"i": "signless", "si": "signed", "ui": "unsigned"}


def allows(constraint: Constraint, found: Type) -> bool:
    """An empty constraint allows every type, and every constraint allows the unknown type."""
    kind = found.kind
    for pattern in constraint:
        if pattern.kind in (kind, "any", "float") and _matches(pattern, found):
            return True
    return not constraint or found is UNKNOWN


def _matches(pattern: TypePattern, found: Type) -> bool:
    if pattern.kind != found.kind:
        return pattern.kind == "any" or (pattern.kind == "float" and not pattern.widths and type(found) is FloatType)
    if pattern.ranks:
        shape = shape_of(found)
        if not pattern.ranks[0] <= (-1 if shape is None else len(shape)) <= pattern.ranks[1]:
            return False
    if pattern.widths and isinstance(found, (IntegerType, FloatType)) and found.width not in pattern.widths:
        return False
    if isinstance(found, IntegerType):
        return not pattern.signs or found.sign in pattern.signs
    if isinstance(found, VectorType):
        wrong_length = pattern.lengths and found.length not in pattern.lengths
        if wrong_length or not (found.shape or pattern.ranks) or (pattern.fixed_length and found.scalable):
            return False
    if isinstance(found, TensorArmType) and pattern.lengths and member_count(found) not in pattern.lengths:
        return False
    element = found.parts[0] if found.parts else element_of(found) if isinstance(found, OpaqueType) else UNKNOWN
    if found.kind == "matrix" and isinstance(element, VectorType):
        element = element.element
    return allows(pattern.elements, element)


@cache
def describe(constraint: Constraint) -> str:
    """What a constraint asks for, as a noun phrase: 'f16 or f32, or a vector of 2, 3 or 4 of them'."""
    if {"ptr", "struct", "int"} <= {pattern.kind for pattern in constraint}:
        return "a SPIR-V type"
    scalars = [pattern for pattern in constraint if pattern.kind in _SCALAR_KINDS]
    containers: dict[TypePattern, list[TypePattern]] = {}
    for pattern in constraint:
        if pattern not in scalars:
            containers.setdefault(replace(pattern, elements=()), []).extend(pattern.elements)
    phrases = [_scalars(scalars)] if scalars else []
    if (
        scalars
        and len(containers) > 1
        and all(one.ranks and not one.lengths and set(inner) == set(scalars) for one, inner in containers.items())
    ):
        return f"{phrases[0]}, or a {listing(one.kind for one in containers)} of these"
    for container, elements in containers.items():
        noun = _container_noun(container)
        if container.lengths:
            noun += f" of {listing(container.lengths)}"
        if elements and set(elements) == set(scalars):
            noun += " of them" if container.lengths else " of these"
        elif elements and container.kind == "ptr":
            noun += f" to {_scalars(elements)}"
        elif elements:
            noun += f" {'components' if container.lengths else 'whose components are'}"
            noun += f"{', each' if container.lengths else ''} {_scalars(elements)}"
        phrases.append(noun)
    return (", or " if any(" or " in phrase for phrase in phrases) else " or ").join(phrases) or _NOUNS["any"]


def _container_noun(container: TypePattern) -> str:
    kind, (lowest, highest) = container.kind, container.ranks or (0, None)
    if highest == -1:
        return f"an unranked {kind}"
    if kind == "arm.tensor" and container.ranks:
        return f"a {lowest}-D ARM tensor" if lowest == highest else f"an ARM tensor of rank {lowest} to {highest}"
    if lowest > 0 and not container.lengths and highest is not None:
        return f"a {lowest}-D {kind}" if lowest == highest else f"a {kind} of rank {lowest} or more"
    if kind == "memref" and lowest == 0:
        return "a ranked memref"
    return _NOUNS.get(kind, f"a {kind}")


def _scalars(patterns: Iterable[TypePattern]) -> str:
    return listing(dict.fromkeys(name for pattern in patterns for name in _scalar_names(pattern)))


def _scalar_names(pattern: TypePattern) -> list[str]:
    if pattern.kind == "float":
        return [f"f{width}" for width in pattern.widths] or ["a float"]
    if pattern.kind != "int":
        return [_container_noun(pattern) if pattern.ranks else _NOUNS.get(pattern.kind, pattern.kind)]
    if pattern.signs and len(pattern.widths) == 1:
        return [f"{sign}{pattern.widths[0]}" for sign in pattern.signs]
    noun = f"a {listing(_SIGNS[sign] for sign in pattern.signs)} integer" if pattern.signs else "an integer"
    return [f"{noun} of {listing(pattern.widths)} bits" if pattern.widths else noun]


def constraint_of(dialect: Dialect, key: str, name: str) -> Constraint:
    """The constraint on an op's operand or result: a way to ask what a release counts as, say, a composite."""
    spec = dialect.ops.get(f"{dialect.prefix}.{key}")
    values = spec.operands + spec.results if spec else ()
    return next((value.constraint for value in values if value.name == name), ())
