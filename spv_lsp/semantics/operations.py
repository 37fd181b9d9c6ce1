"""How a value comes about, in one vocabulary for all dialects.

`arith.addi`, `index.add` and `spirv.IAdd` are all "add". `gpu.thread_id x` and the first component of a load of
LocalInvocationId are both "thread_id" along axis 0. An analysis that is written against these names serves SPIR-V and
the source dialects alike. Besides the names in `integers.py`, there are:

    constant    `detail` is the number
    copy        it is its one operand: a stored variable, a component of a vector, the result of a selection
    merge       it is one of its operands, by the edge that was taken; `detail` is the node, whose `incoming` they match
    and those in `BUILT_INS`, where `detail` is the axis.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from spv_lsp.model.parsed_op import Role
from spv_lsp.model.types import INDEX, PointerType, Type, VectorType, shape_of
from spv_lsp.semantics import affine
from spv_lsp.semantics.flow import LoopValue, flow_around, is_structured
from spv_lsp.semantics.integers import NAMES
from spv_lsp.semantics.module import built_in_of
from spv_lsp.semantics.variables import Content, history_of
from spv_lsp.semantics.view import Op, Value

BUILT_INS = {
    "LocalInvocationId": "thread_id", "WorkgroupId": "block_id", "GlobalInvocationId": "global_id",
    "WorkgroupSize": "block_dim", "NumWorkgroups": "grid_dim", "LocalInvocationIndex": "thread_index",
    "SubgroupLocalInvocationId": "lane_id", "SubgroupId": "subgroup_id", "SubgroupSize": "subgroup_size",
    "NumSubgroups": "num_subgroups",
}  # fmt: skip
_GPU_IDS = {f"gpu.{name}": name for name in BUILT_INS.values()}
_LAUNCH_ARGUMENTS = ("block_id", "grid_dim", "thread_id", "block_dim")  # three of each, in the order of the text
_GENERIC_LAUNCH_ARGUMENTS = ("block_id", "thread_id", "grid_dim", "block_dim")


class Operation(NamedTuple):
    name: str
    operands: tuple[Value | None, ...] = ()  # None for one that we cannot follow
    detail: Any = None


class _AffinePart(NamedTuple):
    """The site of a part of an affine expression."""

    expression: affine.Expression
    type: Type = INDEX


def operation_of(value: Value) -> Operation | None:
    """None if it comes from outside, or from an op that we do not interpret. For a vector, ask about `value.at(n)`."""
    site, statement = value.site, value.statement
    if isinstance(site, LoopValue):
        return _of_loop(Op(statement, value.context), site.role)
    if isinstance(site, _AffinePart):
        return _of_affine(Op(statement, value.context), site.expression)
    if isinstance(site, Content):
        history = history_of(statement, value.context)
        contents = [history.leaving(edge.source) for edge in site.node.incoming] if history else None
        return Operation("merge", _components(contents, value), site.node) if contents else None
    op = value.producer
    if op is None or statement.regions:
        return _of_launch(value) or _merge(value)
    if op.key in affine.JOINED_BY:
        return _of_affine(op, affine.expression_of(op))
    if not op.parsed.is_verifiable or op.parsed.spec is None:
        return None
    if op.parsed.has("constant"):
        literal = value.literal
        return None if literal is None else Operation("constant", (), literal)
    if name := NAMES.get(op.key):
        if name == "compare":
            name = op.parsed.keyword("predicate") or op.parsed.keyword("pred") or ""
        if name == "extu" and not _has_equal_shapes(op):
            return None
        return Operation(name, _components(op.operands(), value))
    if op.key in _GPU_IDS:
        return Operation(_GPU_IDS[op.key], (), "xyz".find(op.parsed.keyword("dimension") or "x"))
    describe = _OTHERS.get(op.key)
    return describe(op, value.component) if describe else None


def origin_of(value: Value) -> Value:
    """The first value that this one is a copy of."""
    seen = {value}
    while (operation := operation_of(value)) and operation.name == "copy":
        source = operation.operands[0]
        if source is None or source in seen:
            break
        seen.add(value := source)
    return value


def _components(values: list[Value | None], like: Value) -> tuple[Value | None, ...]:
    if like.component is None:
        return tuple(values)
    return tuple(one.at(like.component) if one and isinstance(one.type, VectorType) else one for one in values)


def _has_equal_shapes(cast: Op) -> bool:
    """A bitcast may cut an integer into a vector of narrower ones."""
    return len({getattr(of, "shape", None) for of in (cast.parsed.uses[0].type, cast.parsed.result)}) == 1


def _of_loop(loop: Op, role: str) -> Operation:
    counter = next(iter(loop.arguments()), None)
    if role == "next":
        return Operation("add", (counter, loop.operand("step")))
    test = "ult" if "unsignedCmp" in loop.parsed.attributes else "slt"
    return Operation(test, (counter, loop.operand("upperBound")))


def _of_affine(op: Op, expression: affine.Expression | None) -> Operation | None:
    if expression is None or isinstance(expression, int):
        return None if expression is None else Operation("constant", (), expression)
    if len(expression) == 1:
        return Operation("copy", (op.value(op.parsed.uses[expression[0]]),))
    name, *parts = expression
    return Operation(name, tuple(Value(op.statement, _AffinePart(part), op.context) for part in parts))


def _of_launch(value: Value) -> Operation | None:
    launch = value.owner
    if launch is None or launch.key != "gpu.launch" or launch.parsed.spec is None:
        return None
    names = _GENERIC_LAUNCH_ARGUMENTS if launch.parsed.is_generic else _LAUNCH_ARGUMENTS
    arguments = launch.arguments()
    if value not in arguments[:12]:
        return None
    kind, axis = divmod(arguments.index(value), 3)
    return Operation(names[kind], (), axis)


def _merge(value: Value) -> Operation | None:
    statement, whole = value.statement, value.at(None)
    if statement.parsed.role is not Role.LABEL and not is_structured(statement):
        return None
    graph = flow_around(statement, value.context)
    node = graph.merges.get(whole) if graph else None
    if node is None:
        return None
    return Operation("merge", _components([edge.given_to(whole) for edge in node.incoming], value), node)


def _copy(source: Value | None, component: int | None) -> Operation | None:
    return Operation("copy", (source.at(component),)) if source else None


def _load(load: Op, component: int | None) -> Operation | None:
    pointer = load.operand("ptr")
    source = pointer.producer if pointer else None
    if source and source.key == "AccessChain" and source.parsed.is_verifiable:
        base, *indices = source.operands()
        position = indices[0].literal if len(indices) == 1 and indices[0] else None
        if base is None or not isinstance(position, int) or position < 0 or component is not None:
            return None
        is_into_vector = isinstance(base.type, PointerType) and isinstance(base.type.element, VectorType)
        source, component = base.producer if is_into_vector else None, position
    if source and source.key == "Variable":
        history = history_of(source.statement, load.context)
        return _copy(history.before(load.statement), component) if history else None
    variable = source.symbol() if source and source.key == "mlir.addressof" else None
    built_in = built_in_of(variable.parsed) if variable else None
    if built_in is None or built_in.value not in BUILT_INS:
        return None
    is_whole_vector = component is None and isinstance(load.parsed.result, VectorType)
    return None if is_whole_vector else Operation(BUILT_INS[built_in.value], (), component or 0)


def _position(op: Op) -> int | None:
    """The one component that an op extracts or inserts."""
    parsed = op.parsed
    positions = parsed.integers("indices") or parsed.integers("static_position") or parsed.integers("position") or ()
    return positions[0] if len(positions) == 1 and positions[0] >= 0 else None


def _extract(op: Op, component: int | None) -> Operation | None:
    source, position = op.operands()[0], _position(op)
    is_flat = source is not None and isinstance(source.type, VectorType) and len(source.type.shape) == 1
    return _copy(source, position) if is_flat and position is not None and component is None else None


def _insert(op: Op, component: int | None) -> Operation | None:
    (inserted, rest, *_), position = op.operands(), _position(op)
    if position is None or component is None or isinstance(op.parsed.uses[0].type, VectorType):
        return None
    return _copy(inserted, None) if component == position else _copy(rest, component)


def _construct(op: Op, component: int | None) -> Operation | None:
    """From scalars: one for each component, or one for all."""
    parts = op.operands()
    if component is None or any(isinstance(use.type, VectorType) for use in op.parsed.uses):
        return None
    return _copy(parts[component if component < len(parts) else 0], None) if parts else None


def _shuffle(op: Op, component: int | None) -> Operation | None:
    positions, first = op.parsed.integers("components") or (), op.parsed.uses[0].type
    if component is None or component >= len(positions) or not isinstance(first, VectorType):
        return None
    which, position = int(positions[component] >= first.shape[0]), positions[component]
    return _copy(op.operands()[which], position - which * first.shape[0]) if 0 <= position < 32 else None


def _dimension(op: Op, _component: int | None) -> Operation | None:
    shape, index = shape_of(op.parsed.type_of("source")) or (), op.operand("index")
    axis = index.literal if index else None
    size = shape[axis] if isinstance(axis, int) and 0 <= axis < len(shape) else None
    return None if size is None else Operation("constant", (), size)


def _specialization_constant(reference: Op, component: int | None) -> Operation | None:
    """The host can replace only one that has an id."""
    constant = reference.symbol()
    if constant is None or constant.key != "SpecConstant" or "spec_id" in constant.parsed.attributes:
        return None
    literal = constant.literal("default_value")
    return None if literal is None else Operation("constant", (), literal)


_OTHERS = {
    "Load": _load,
    "memref.dim": _dimension,
    "mlir.referenceof": _specialization_constant,
    "VectorShuffle": _shuffle,
    **dict.fromkeys(("CompositeExtract", "vector.extract"), _extract),
    **dict.fromkeys(("CompositeInsert", "vector.insert"), _insert),
    **dict.fromkeys(("CompositeConstruct", "vector.from_elements", "vector.broadcast", "vector.splat"), _construct),
}
