"""The descriptors of an entry point, against the limits of presets and devices."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from spv_lsp.checks.api import Context, Problem, Statement, context_rule, counted, shortened
from spv_lsp.checks.codes.target import RESOURCE_LIMIT
from spv_lsp.checks.queries import is_built_in, without_array
from spv_lsp.checks.queries.entry_interface import ENTRY_KEYS, EntryInterface, interface_of_entry, is_entry
from spv_lsp.checks.queries.limits import (
    DESCRIPTOR_SETS,
    PUSH_CONSTANTS,
    Amount,
    beyond_limits,
    is_stated,
    vulkan_limit,
)
from spv_lsp.checks.queries.locations import slots_of
from spv_lsp.requirements.descriptors import STORAGE_BUFFER, UNIFORM_BUFFER
from spv_lsp.targets.buffer_layout import SCALAR, size_of

_RANGES = {STORAGE_BUFFER: vulkan_limit("maxStorageBufferRange"), UNIFORM_BUFFER: vulkan_limit("maxUniformBufferRange")}


@context_rule(*ENTRY_KEYS, emits=[RESOURCE_LIMIT], when=is_entry)
def resource_limit_of_descriptors(op: Statement, context: Context) -> Iterator[Problem]:
    entry = interface_of_entry(op, context) if is_stated(DESCRIPTOR_SETS, op, context) else None
    if entry is None or entry.model == "Kernel":
        return
    for amounts in _counts(entry):
        yield from beyond_limits(op, context, entry.span, *amounts)
    for resource in entry.resources:
        # The push constants of a global variable have their own rule.
        limit = (
            _RANGES.get(resource.type) if resource.type else PUSH_CONSTANTS if resource.argument is not None else None
        )
        size = size_of(without_array(resource.pointer.element), SCALAR)
        if limit and size:
            amount = Amount(limit, size, f"{shortened(resource.name)} takes {size} bytes")
            for problem in beyond_limits(op, context, resource.span, amount):
                yield replace(problem, at=resource.declaration, duplicate_key=(resource.declaration, problem.message))


def _counts(entry: EntryInterface) -> Iterator[list[Amount]]:
    """Variables with one binding share its descriptors. An array whose length the host chooses has at least one."""
    bindings: dict[str, dict[object, int]] = {}
    for resource in entry.resources:
        place = resource.name if resource.binding is None else (resource.descriptor_set, resource.binding)
        for kind in resource.type.counts_as if resource.type else ():
            counts = bindings.setdefault(kind, {})
            counts[place] = max(counts.get(place, 0), resource.descriptor_count or 1)
    totals = {kind: sum(counts.values()) for kind, counts in bindings.items()}
    for kind, total in totals.items():
        noun = re.sub(r"\B(?=[A-Z])", " ", kind[:-1]).lower()
        words = f"{entry.title} uses {counted(total, noun)}"
        yield [Amount(vulkan_limit(f"max{per}{kind}"), total, words) for per in ("PerStageDescriptor", "DescriptorSet")]
    attachments = _color_attachments(entry) if entry.model == "Fragment" else 0
    if total := sum(totals.values()) - totals.get("Samplers", 0) + attachments:
        yield [Amount(vulkan_limit("maxPerStageResources"), total, f"{entry.title} uses {total} resources in all")]
    if entry.model == "Fragment" and (total := _storage_outputs(entry) + attachments):
        words = f"{entry.title} can write to {total} attachments, storage buffers and storage images"
        yield [Amount(vulkan_limit("maxFragmentCombinedOutputResources"), total, words)]


def _color_attachments(entry: EntryInterface) -> int:
    outputs = (variable.parsed for variable in entry.variables_in("Output") if not is_built_in(variable.parsed))
    locations = {slots.locations for output in outputs for slots in slots_of(output, entry.model)}
    return sum(taken.stop - taken.start for taken in locations)


def _storage_outputs(entry: EntryInterface) -> int:
    writable = (resource for resource in entry.resources if resource.type and resource.type.is_writable)
    counts = {
        (resource.descriptor_set, resource.binding): resource.descriptor_count or 1
        for resource in writable
        if "NonWritable" not in resource.decorations
    }
    return sum(counts.values())
