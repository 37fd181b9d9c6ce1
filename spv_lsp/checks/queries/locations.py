"""The locations that an input or an output takes. A location has four components of 32 bits."""

from __future__ import annotations

from typing import NamedTuple
from weakref import WeakKeyDictionary

from spv_lsp.checks.queries.decorations import decoration_key
from spv_lsp.checks.queries.stage_variables import content_of, is_arrayed
from spv_lsp.checks.queries.types import components
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import ArrayType, FloatType, IntegerType, MatrixType, StructType, Type, VectorType
from spv_lsp.targets.buffer_layout import arrays_around, decoration_number, innermost_first

COMPONENTS = 4
# The stages whose inputs and outputs are matched by location.
LOCATED_MODELS = ("Vertex", "TessellationControl", "TessellationEvaluation", "Geometry", "Fragment", "MeshEXT")
_MOST_LOCATIONS = 1 << 32

_counts: WeakKeyDictionary[Type, int] = WeakKeyDictionary()


class Slots(NamedTuple):
    """The same components in each of some locations."""

    locations: range
    components: range
    member: int | None = None  # that of the variable's struct which takes them


def decoration_value(op: ParsedOp, name: str) -> int | None:
    key = decoration_key(op, name)
    return op.integer(key) if key else None


def component_count(of: Type) -> int | None:
    """That of a scalar or a vector: narrower numbers take a whole component each, and those of 64 bits take two."""
    scalar = of.element if isinstance(of, VectorType) else of
    return components(of) * (2 if scalar.width == 64 else 1) if isinstance(scalar, IntegerType | FloatType) else None


def location_count(of: Type) -> int:
    for part in innermost_first(of, _counts):
        if isinstance(part, ArrayType | MatrixType):
            count = (part.length if isinstance(part, ArrayType) else part.columns) * _counts[part.element]
        elif isinstance(part, StructType):
            count = sum(_counts[member.type] for member in part.members)
        else:
            count = -(-(component_count(part) or 0) // COMPONENTS)
        _counts[part] = min(count, _MOST_LOCATIONS)
    return _counts[of]


def located_type(variable: ParsedOp, model: str) -> Type:
    """An array with an element for each vertex takes only the locations of one element."""
    found = content_of(variable)
    return found.element if isinstance(found, ArrayType) and is_arrayed(variable, model) else found


def slots_of(variable: ParsedOp, model: str) -> list[Slots]:
    """By its own location, or else by those of its members."""
    found, location = located_type(variable, model), decoration_value(variable, "Location")
    if location is not None:
        return [_slots(found, location, decoration_value(variable, "Component"))]
    return [
        _slots(member.type, location, decoration_number(member, "Component"))._replace(member=index)
        for index, member in enumerate(found.members if isinstance(found, StructType) else ())
        if (location := decoration_number(member, "Location")) is not None
    ]


def _slots(of: Type, location: int, component: int | None) -> Slots:
    inner, first = arrays_around(of)[1], component or 0
    count = component_count(inner) or COMPONENTS
    # A vector of three doubles leaves half of its second location free, so only the first two components count.
    return Slots(
        range(location, location + location_count(of)), range(first, first + (count % COMPONENTS or COMPONENTS))
    )
