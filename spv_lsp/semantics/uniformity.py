"""Whether a value is *uniform*: the same for all threads of a workgroup that compute it together.

A value depends on the thread if it is computed from the thread's id, is loaded from a place that is, or is chosen by a
branch that does. Such a value need not really differ: the buffer may hold the same number everywhere.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum

from spv_lsp.lowering.type_classes import storage_class_of
from spv_lsp.model.types import PointerType, ShapedType, VectorType
from spv_lsp.semantics.accesses import is_workgroup_memory
from spv_lsp.semantics.dataflow import dataflow
from spv_lsp.semantics.effects import Effect, effect_of
from spv_lsp.semantics.flow import FlowGraph, LoopValue, Node, flow_around
from spv_lsp.semantics.kernels import launches_of
from spv_lsp.semantics.operations import Operation, operation_of
from spv_lsp.semantics.ranges import range_of
from spv_lsp.semantics.view import Op, Value

_BY_THREAD = ("thread_id", "global_id", "thread_index", "lane_id", "subgroup_id")
_SHARED_CLASSES = ("StorageBuffer", "Uniform", "PushConstant", "Workgroup", "CrossWorkgroup", "UniformConstant")
# What these give follows from their operands alone. So it does for all that `operation_of` knows.
_PURE = (
    "arith.", "index.", "math.", "memref.dim", "memref.get_global",
    "memref.subview", "memref.cast", "vector.extract", "vector.insert", "vector.broadcast", "vector.reduction",
    "AccessChain", "InBoundsAccessChain", "mlir.addressof", "mlir.referenceof", "Constant", "Composite", "Convert",
    "Bit", "FAdd", "FSub", "FMul", "FDiv", "FNegate", "FConvert", "FOrd", "FUnord", "Dot", "Vector", "Matrix", "GL.",
    "CL.", "Is",
)  # fmt: skip


class Uniformity(IntEnum):
    UNIFORM = 0
    UNKNOWN = 1  # such as the argument of a function that is no kernel
    BY_THREAD = 2


def uniformity_of(value: Value) -> Uniformity:
    return _uniformity(value)


def is_reached_by_all(op: Op) -> bool:
    """Whether the threads that enter its function are sure to run it together, or not at all."""
    graph = flow_around(op.statement, op.context)
    if graph is None:
        return False
    selectors = (node.selector for node in _deciding(graph, [graph.node_of(op.statement)], graph.entry))
    return all(selector and _uniformity(selector) is Uniformity.UNIFORM for selector in selectors)


def inputs_of(value: Value) -> list[Value | None]:
    """What a value is computed from or chosen by. It differs between two threads only if one of these does.

    That leaves out what its own op adds, as a thread's id or an atomic op does.
    """
    return _inputs(value, operation_of(value))


@dataflow(start=Uniformity.UNIFORM)
def _uniformity(value: Value, answer_for: Callable[[Value], Uniformity]) -> Uniformity:
    operation, own = operation_of(value), Uniformity.UNIFORM
    if operation is None:
        own = own if _is_followed_vector(value) else _of_source(value, value.producer)
    elif not isinstance(value.site, LoopValue):
        interval = range_of(value)
        if interval and interval.low == interval.high:
            return Uniformity.UNIFORM
        own = Uniformity.BY_THREAD if operation.name in _BY_THREAD else own
    return max([own, *(answer_for(source) if source else Uniformity.UNKNOWN for source in _inputs(value, operation))])


def _inputs(value: Value, operation: Operation | None) -> list[Value | None]:
    if isinstance(value.site, LoopValue):
        return list(map(Op(value.statement, value.context).operand, ("lowerBound", "upperBound", "step")))
    if operation is None:
        if isinstance(value.type, VectorType) and _is_followed_vector(value):
            return list(map(value.at, range(value.type.shape[0])))
        return op.operands() if (op := value.producer) and not _is_across_threads(op) else []
    graph = flow_around(value.statement, value.context) if operation.name == "merge" else None
    is_carried = value.owner is not None and value.owner.key == "scf.for"  # which cannot be used after its loop
    deciders = _deciders(operation.detail, graph) if graph and not is_carried else ()
    return [*operation.operands, *(node.selector for node in deciders)]


def _is_followed_vector(value: Value) -> bool:
    """Whether it is a load of a vector whose components we know one by one, such as LocalInvocationId."""
    op = value.producer if isinstance(value.type, VectorType) else None
    return op is not None and op.key == "Load" and operation_of(value.at(0)) is not None


def _is_across_threads(op: Op) -> bool:
    return op.key.startswith(("Group", "KHR.Subgroup", "gpu.all_reduce", "gpu.subgroup_", "gpu.shuffle"))


def _of_source(value: Value, op: Op | None) -> Uniformity:
    """What the op that gives a value adds to the uniformity of its operands."""
    if op is None:
        is_of_kernel = value.owner is not None and launches_of(value.owner.statement, value.context)
        return Uniformity.UNIFORM if is_of_kernel else Uniformity.UNKNOWN
    if op.key.startswith(_PURE) or op.key == "gpu.all_reduce" or (op.key == "memref.alloc" and _is_shared(value)):
        return Uniformity.UNIFORM
    effect = effect_of(op.parsed)
    if effect is Effect.READ and op.parsed.uses and _is_shared(op.operands()[0]):
        return Uniformity.UNIFORM
    return Uniformity.BY_THREAD if effect is Effect.ATOMIC else Uniformity.UNKNOWN


def _is_shared(memory: Value | None) -> bool:
    """Whether all threads see the same at one place of it."""
    of = memory.type if memory else None
    if isinstance(of, ShapedType):
        is_private = memory and memory.producer and memory.producer.key == "memref.alloca"
        return is_workgroup_memory(of) or (storage_class_of(of, "shader") in _SHARED_CLASSES and not is_private)
    return isinstance(of, PointerType) and of.storage_class in _SHARED_CLASSES


def _deciders(meeting: Node, graph: FlowGraph) -> list[Node]:
    """The branches that decide by which edge a node is entered, and for a loop's header, how often."""
    sources = [edge.source for edge in meeting.incoming]
    deciding = _deciding(graph, sources, graph.dominators.get(meeting, graph.entry))
    return [source for source in sources if len(source.edges) > 1] + deciding


def _deciding(graph: FlowGraph, nodes: list[Node], start: Node) -> list[Node]:
    """The branches from `start` on that decide, however indirectly, whether one of some nodes runs."""
    branches: dict[Node, None] = {}
    pending = list(nodes)
    for node in pending:  # which grows meanwhile
        for edge in graph.controls.get(node, ()) if node is not start else ():
            if edge.source not in branches and graph.dominates(start, edge.source):
                branches[edge.source] = None
                pending.append(edge.source)
    return list(branches)
