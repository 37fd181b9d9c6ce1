"""Workgroup memory that one thread writes and another reads or writes, with no barrier between."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from spv_lsp.checks.api import Code, Context, Fix, Problem, Related, Severity, Statement, context_rule, shortened
from spv_lsp.checks.queries.kernel_faults import (
    KERNELS,
    condition_of,
    faults_of,
    has_body,
    severity_of,
    thread_name,
    verb_of,
    way_to,
)
from spv_lsp.checks.queries.line_edits import adding_above
from spv_lsp.semantics.lockstep.faults import Race
from spv_lsp.semantics.uniformity import is_reached_by_all
from spv_lsp.text.source import Source

DATA_RACE = Code(
    "data-race",
    Severity.WARNING,
    """One thread writes a place in workgroup memory that another reads or writes, with no barrier between the two.
    The result then depends on which comes first, and often looks right on one GPU and not on the next. It is
    information where the two meet only if some value from outside lets them.""",
    spec=["Vulkan#memory-model-access-data-race"],
)


@context_rule(*KERNELS, emits=[DATA_RACE], when=has_body, unverifiable_too=True)
def data_race(kernel: Statement, context: Context) -> Iterator[Problem]:
    for race in faults_of(kernel, context, Race):
        earlier, later = race.earlier.access.op, race.later.access.op
        # A barrier that only some threads reach would be worse than the race.
        place = next((op.statement for op in race.started_between if is_reached_by_all(op)), None)
        other = f"{thread_name(race, race.earlier.thread, with_workgroup=False)} {verb_of(earlier)} it here"
        notes = () if race.is_simultaneous else (Related(earlier.statement, None, other),)
        yield DATA_RACE.at(
            None,
            _message(race, place is not None),
            severity=severity_of(race),
            at=later.statement,
            related=notes + way_to(race),
            duplicate_key=later.statement,
            fixes=partial(_adding_barrier, place) if place else None,
        )


def _message(race: Race, has_place: bool) -> str:
    earlier, later = race.earlier, race.later
    element = shortened(later.access.name) + (str(list(race.element)) if race.element else "")
    first, second = thread_name(race, earlier.thread, with_workgroup=False), thread_name(race, later.thread)
    if race.is_simultaneous:
        return (
            f"{condition_of(race)}{second} and {first} both write {element} here, and either value may stay; "
            "let one thread write it, or use an atomic op"
        )
    way = "add one" if has_place else "split the branch, so that all threads can pass one"
    return (
        f"{condition_of(race)}{second} {verb_of(later.access.op)} {element}, which {first} "
        f"{verb_of(earlier.access.op)}, with no barrier between the two; {way}"
    )


def _adding_barrier(place: Statement, _op: Statement, source: Source) -> Iterator[Fix]:
    dialect, barrier = place.parsed.dialect, "gpu.barrier"
    if place.parsed.is_spirv:
        operands = "<Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>"
        if dialect.prefix == "spv":
            operands = 'Workgroup, Workgroup, "AcquireRelease|WorkgroupMemory"'
        barrier = f"{dialect.prefix}.ControlBarrier {operands}"
    title = f"Add a barrier before {place.parsed.name}, where all threads then wait"
    yield Fix(title, (adding_above(place, barrier, source),), preferred=True)
