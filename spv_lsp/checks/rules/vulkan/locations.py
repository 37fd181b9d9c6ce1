"""The locations and components by which Vulkan matches one stage's outputs with the next stage's inputs."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Span,
    Statement,
    context_rule,
    op_rule,
    shortened,
)
from spv_lsp.checks.codes.environments import standalone
from spv_lsp.checks.queries import (
    INPUT_AND_OUTPUT,
    VULKAN,
    components,
    content_of,
    contents,
    decoration_key,
    decoration_span,
    has_decoration,
    is_built_in,
    lacks_decoration,
    once_for,
    span_of_member,
    storage_class_of,
    variable_name,
)
from spv_lsp.checks.queries.locations import (
    COMPONENTS,
    LOCATED_MODELS,
    Slots,
    component_count,
    decoration_value,
    located_type,
    slots_of,
)
from spv_lsp.checks.queries.stage_variables import is_patch, listed_here, models_listing
from spv_lsp.model.types import StructType, Type
from spv_lsp.semantics.global_uses import listed_variables
from spv_lsp.semantics.module import interface_of
from spv_lsp.targets.buffer_layout import arrays_around, decoration_number, is_decorated

MISSING_LOCATION = Code(
    "missing-location",
    Severity.WARNING,
    """Vulkan matches the inputs and outputs of a graphics pipeline by location. So each that is no built-in has a
    location, or is a Block with a location on every member.""",
    spec=[standalone("Location-04916"), standalone("Location-04917"), standalone("Location-04919")],
)
INVALID_LOCATION = Code(
    "invalid-location",
    Severity.WARNING,
    """A location has four components of 32 bits, and only one input and one output of an entry point can lie in each.
    An array, a matrix or a struct takes several locations, and so does a vector of three or four 64-bit numbers. Only
    the members of a Block without a location have locations of their own. Index is for a fragment shader's outputs.""",
    spec=[
        *map(standalone, ["OpEntryPoint-08721", "OpEntryPoint-08722", "Location-04918", "Component-04920"]),
        *map(standalone, ["Component-04921", "Component-04922", "Component-04923", "Component-07703"]),
        standalone("Component-10583"),
        "Vulkan#interfaces-fragmentoutput",
    ],
)


def _is_users_own(op: ParsedOp) -> bool:
    return storage_class_of(op) in INPUT_AND_OUTPUT and not is_built_in(op)


def _has_no_location(op: ParsedOp) -> bool:
    return _is_users_own(op) and lacks_decoration(op, "Location")


@context_rule("GlobalVariable", emits=[MISSING_LOCATION], when=_has_no_location, only_in=VULKAN)
def missing_location(op: Statement, context: Context) -> Iterator[Problem]:
    variable = op.parsed
    listing = next((pair for pair in models_listing(op, context).items() if pair[0] in LOCATED_MODELS), None)
    if listing is None or variable.symbol is None:
        return
    found, related = located_type(variable, listing[0]), listed_here(listing[1])
    members = found.members if isinstance(found, StructType) and is_decorated(found, "Block") else ()
    lacking = [index for index, member in enumerate(members) if not is_decorated(member, "Location")]
    if isinstance(found, StructType) and 0 < len(lacking) < len(members):
        message = f"Vulkan needs a location for member {lacking[0]} too, as in '[Location=1]'"
        span = span_of_member(variable, found, lacking[0])
        yield MISSING_LOCATION.at(span, message, spec=MISSING_LOCATION.spec[2], related=related)
    elif lacking or not members:
        message = f"Vulkan needs a location for {variable_name(variable)}, as in '{{location = 0 : i32}}'"
        rule = MISSING_LOCATION.spec[2 if members else 1 if isinstance(found, StructType) else 0]
        yield MISSING_LOCATION.at(variable.symbol.span, message, spec=rule, related=related)


def _component_fault(of: Type, component: int) -> tuple[str, str] | None:
    inner = arrays_around(of)[1]
    count, name = component_count(inner), shortened(str(inner))
    if count is None:
        return "Component-10583", f"only a scalar, a vector or an array of those has a Component, unlike {name}"
    if component >= COMPONENTS:
        return "Component-04920", f"a location has the components 0 to 3, so there is no component {component}"
    is_wide = count > components(inner)
    if is_wide and count > COMPONENTS:
        return "Component-07703", f"{name} takes two locations, so it cannot have a Component"
    if is_wide and component % 2:
        return "Component-04923", f"a 64-bit number starts at component 0 or 2, not {component}"
    if component + count > COMPONENTS:
        message = f"{name} takes {count} components, which do not fit into a location from component {component} on"
        return "Component-04922" if is_wide else "Component-04921", message
    return None


@op_rule("GlobalVariable", emits=[INVALID_LOCATION], only_in=VULKAN)
def invalid_location_of_member(op: ParsedOp) -> Iterator[Problem]:
    outer = arrays_around(content_of(op))[1]
    for struct in (part for part in contents(outer) if isinstance(part, StructType)):
        for index, member in enumerate(struct.members):
            component = decoration_number(member, "Component")
            if component is not None and (fault := _component_fault(member.type, component)):
                span = span_of_member(op, struct, index, "Component")
                yield INVALID_LOCATION.at(span, fault[1], spec=standalone(fault[0]))
                return
            is_inherited = struct is not outer or has_decoration(op, "Location")
            if is_inherited and is_decorated(member, "Location") and _is_users_own(op):
                holder = variable_name(op) if struct is outer else "the member that holds this struct"
                message = f"a member has no location of its own where {holder} has one; remove one of them"
                span = span_of_member(op, struct, index, "Location")
                yield INVALID_LOCATION.at(span, message, spec=standalone("Location-04918"))
                return


def _is_indexed_output(op: ParsedOp) -> bool:
    return storage_class_of(op) == "Output" and has_decoration(op, "Index")


@context_rule("GlobalVariable", emits=[INVALID_LOCATION], when=_is_indexed_output, only_in=VULKAN)
def invalid_location_index(op: Statement, context: Context) -> Iterator[Problem]:
    for model, entry in models_listing(op, context).items():
        if model != "Fragment":
            yield INVALID_LOCATION.at(
                decoration_span(op.parsed, decoration_key(op.parsed, "Index") or ""),
                f"only a fragment shader's output has an index, but this is one of a {model} shader",
                spec="Vulkan#interfaces-fragmentoutput",
                related=listed_here(entry),
            )
            return


def _where(variable: ParsedOp, slots: Slots) -> Span:
    struct = arrays_around(content_of(variable))[1]
    if slots.member is not None and isinstance(struct, StructType):
        return span_of_member(variable, struct, slots.member, "Location")
    return variable.span_of(decoration_key(variable, "Location") or "")


def _name(variable: ParsedOp, slots: Slots) -> str:
    return variable_name(variable) if slots.member is None else f"member {slots.member} of {variable_name(variable)}"


def _clashes(taken: list[tuple[Statement, Slots]]) -> dict[Statement, tuple[Slots, Statement, Slots]]:
    """Each variable that starts where another lies, with that one. A variable that runs over many is blamed once."""
    clashes: dict[Statement, tuple[Slots, Statement, Slots]] = {}
    farthest: dict[int, tuple[Statement, Slots]] = {}  # by component
    overrun = set()
    for variable, slots in sorted(taken, key=lambda pair: pair[1].locations.start):
        for component in slots.components if slots.locations else ():
            other, others = farthest.setdefault(component, (variable, slots))
            if others is not slots and slots.locations.start in others.locations and other not in overrun:
                clashes.setdefault(variable, (slots, other, others))
                overrun.add(other)
            if slots.locations.stop > others.locations.stop:
                farthest[component] = variable, slots
    return clashes


@context_rule("EntryPoint", emits=[INVALID_LOCATION], when=interface_of, only_in=VULKAN)
def invalid_location(op: Statement, context: Context) -> Iterator[Problem]:
    model = op.parsed.keyword("execution_model") or ""
    spaces: dict[tuple[str | None, bool, int], list[tuple[Statement, Slots]]] = {}
    for variable in listed_variables(op, context) if model in LOCATED_MODELS else ():
        parsed = variable.parsed
        if context.is_valid(parsed) and _is_users_own(parsed):
            space = storage_class_of(parsed), is_patch(parsed), decoration_value(parsed, "Index") or 0
            own = (one for one in slots_of(parsed, model) if 0 <= one.components.start < COMPONENTS)
            spaces.setdefault(space, []).extend((variable, one) for one in own)
    for (storage_class, _, _), taken in spaces.items():
        for variable, (slots, other, others) in _clashes(taken).items():
            first, last = others.locations[0], others.locations[-1]
            extent = f", which takes the locations {first} to {last}" if first < last else ""
            yield INVALID_LOCATION.at(
                _where(variable.parsed, slots),
                f"location {slots.locations.start} is already taken by {_name(other.parsed, others)}{extent}",
                spec=INVALID_LOCATION.spec[storage_class == "Output"],
                related=(Related(other, _where(other.parsed, others), "it gets its location here"), *listed_here(op)),
                at=variable,
                only_in=once_for((variable, other)),
            )
