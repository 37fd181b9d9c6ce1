"""Which memory semantics go together. Vulkan allows fewer than SPIR-V does, and so does its memory model."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from spv_lsp.checks.api import Code, Fix, ParsedOp, Problem, Severity, Span, Statement, TextEdit, listing, op_rule
from spv_lsp.checks.codes.environments import standalone
from spv_lsp.checks.queries import ATOMICS, FINISHED, VULKAN, keyword_span
from spv_lsp.checks.queries.module_head import with_model
from spv_lsp.checks.queries.types import BARRIERS, MEMORY_ORDERS, SEMANTICS_ATTRIBUTES
from spv_lsp.text.source import Source

SEMANTICS_NOT_ALLOWED = Code(
    "semantics-not-allowed",
    Severity.WARNING,
    """Memory semantics are an order, such as Acquire, and the memory that it applies to, such as WorkgroupMemory.
    Vulkan, and any module in the memory model Vulkan, needs both or neither, needs both in a memory barrier, and has
    no SequentiallyConsistent. Everywhere, MakeAvailable goes with a release and MakeVisible with an acquire, and a
    compare-and-exchange that fails writes nothing, so it orders no more than one that succeeds.""",
    spec=[
        "SPIR-V#Memory_Semantics_-id-",
        standalone("None-04641"),
        *(standalone(f"MemorySemantics-{number}") for number in range(10866, 10875)),
        *(standalone(f"UnequalMemorySemantics-{number}") for number in range(10875, 10880)),
    ],
)

_MEMORY = ("UniformMemory", "WorkgroupMemory", "ImageMemory", "OutputMemory")  # all that Vulkan tells apart
# The order that makes no sense for an atomic that only reads or only writes, its rule, and the order that does.
_ONE_WAY = {
    "AtomicLoad": ("Release", "MemorySemantics-10868", "Acquire"),
    "AtomicStore": ("Acquire", "MemorySemantics-10867", "Release"),
}
_BY_VULKANS_RULES = VULKAN | (with_model("memory_model", "Vulkan") & FINISHED)


class _Fault(NamedTuple):
    keyword: str | None  # the one to underline; None for all
    rule: str
    message: str


def _order(bits: tuple[str, ...]) -> str | None:
    return next((bit for bit in bits if bit in MEMORY_ORDERS), None)


def _faults(op: ParsedOp, bits: tuple[str, ...]) -> Iterator[_Fault]:
    for bit, order, number in (("MakeAvailable", "Release", 10872), ("MakeVisible", "Acquire", 10873)):
        if bit in bits and _order(bits) not in (order, "AcquireRelease"):
            yield _Fault(bit, f"MemorySemantics-{number}", f"{bit} needs {order} or AcquireRelease beside it")
    if op.key in _ONE_WAY and _order(bits) in (_ONE_WAY[op.key][0], "AcquireRelease"):
        wrong, rule, right = _ONE_WAY[op.key]
        yield _Fault(_order(bits), rule, f"{op.name} has nothing to {wrong.lower()}; write {right} or None")
    if "Volatile" in bits and op.key in BARRIERS:
        yield _Fault("Volatile", "MemorySemantics-10874", "Volatile is for atomics, not for a barrier")


def _faults_of_failure(bits: tuple[str, ...], success: tuple[str, ...]) -> Iterator[_Fault]:
    order, rule = _order(bits), "UnequalMemorySemantics-{}".format
    if order in ("Release", "AcquireRelease"):
        yield _Fault(order, rule(10875), f"a failed exchange writes nothing, so its order cannot be {order}")
    if order and (not _order(success) or (order == "SequentiallyConsistent" and order not in success)):
        wanted = _order(success) or "None"
        yield _Fault(
            order, rule(10876), f"a failed exchange cannot be {order} where one that succeeds is only {wanted}"
        )
    if "MakeVisible" in bits and "MakeVisible" not in success:
        yield _Fault("MakeVisible", rule(10878), "a failed exchange has MakeVisible only if one that succeeds has too")
    if ("Volatile" in bits) != ("Volatile" in success):
        yield _Fault(None, rule(10879), "an exchange is Volatile both when it succeeds and when it fails, or neither")


def _faults_in_vulkan(op: ParsedOp, bits: tuple[str, ...], success: tuple[str, ...]) -> Iterator[_Fault]:
    order, memory = _order(bits), [bit for bit in bits if bit in _MEMORY]
    if order == "SequentiallyConsistent":
        yield _Fault(order, "MemorySemantics-10866", f"Vulkan has no order {order}; its strongest is AcquireRelease")
    if order is None and op.key == "MemoryBarrier":
        message = (
            "in Vulkan a memory barrier needs an order and the memory to order, as in AcquireRelease|UniformMemory"
        )
        yield _Fault(None, "MemorySemantics-10869", message)
    if order and op.keyword("memory_scope") == "Invocation":
        yield _Fault(order, "None-04641", f"in Vulkan the memory scope Invocation takes None, not {order}")
    if order and not memory:
        message = f"in Vulkan {order} must say which memory it orders; add {listing(_MEMORY)}"
        yield _Fault(order, "MemorySemantics-10870", message + ", or use None" * (op.key != "MemoryBarrier"))
    if memory and not order:
        message = f"in Vulkan {memory[0]} needs an order beside it; add {listing(MEMORY_ORDERS[:3])}, or use None"
        yield _Fault(memory[0], "MemorySemantics-10871", message)
    for bit in (bit for bit in memory if bit not in success):
        message = f"in Vulkan a failed exchange orders {bit} only if one that succeeds does too"
        yield _Fault(bit, "UnequalMemorySemantics-10877", message)


def _weakening(span: Span, op: Statement, _: Source) -> tuple[Fix, ...]:
    if op.word(span) != "SequentiallyConsistent":  # it lies in an alias
        return ()
    title = "Change to 'AcquireRelease' (a weaker order: invocations need not agree on one sequence)"
    return (Fix(title, (TextEdit(op.range(span), "AcquireRelease"),), preferred=True),)


@op_rule(*BARRIERS, *ATOMICS, emits=[SEMANTICS_NOT_ALLOWED])
def semantics_not_allowed(op: ParsedOp) -> Iterator[Problem]:
    """Only the first fault: one missing keyword tends to break several rules."""
    everywhere: list[tuple[str, _Fault]] = []
    in_vulkan: list[tuple[str, _Fault]] = []
    for name in (name for name in SEMANTICS_ATTRIBUTES if name in op.attributes):
        bits = success = op.keywords(name)
        if name == "unequal_semantics":
            success = op.keywords("equal_semantics")
            everywhere += [(name, fault) for fault in _faults_of_failure(bits, success)]
        everywhere += [(name, fault) for fault in _faults(op, bits)]
        in_vulkan += [(name, fault) for fault in _faults_in_vulkan(op, bits, success)]
    for name, (keyword, rule, message) in (everywhere or in_vulkan)[:1]:
        span = keyword_span(op, name, keyword)
        is_mendable = not everywhere and len(in_vulkan) == 1 and keyword == "SequentiallyConsistent"
        yield SEMANTICS_NOT_ALLOWED.at(
            span,
            message,
            spec=standalone(rule),
            only_in=FINISHED if everywhere else _BY_VULKANS_RULES,
            fixes=partial(_weakening, span) if is_mendable else None,
        )
