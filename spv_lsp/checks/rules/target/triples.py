"""Check a triple itself: what its items need in turn, what exceeds the target, and what nothing uses."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from spv_lsp.checks.api import (
    Code,
    Finding,
    Fix,
    ParsedOp,
    Problem,
    Severity,
    Span,
    Statement,
    TargetScope,
    TextEdit,
    op_rule,
    target_rule,
)
from spv_lsp.checks.codes.target import SHORTFALLS, UNUSED_CAPABILITY, UNUSED_EXTENSION
from spv_lsp.checks.queries.shortfalls import Shortfall, shortfall
from spv_lsp.model.attributes import Keyword, TripleAttr
from spv_lsp.requirements.groups import has_entry_point
from spv_lsp.requirements.of_ops import culprit_span, requirements_of_uses
from spv_lsp.requirements.of_spec import enumerant_requirements
from spv_lsp.requirements.unused import unused_items
from spv_lsp.targets.requirement import Requirement, at_least, capability, extension
from spv_lsp.targets.target import Target, requires_of, target_of
from spv_lsp.targets.triple_edits import removing_edit
from spv_lsp.text.source import Source


def _written_triples(parsed: ParsedOp) -> list[TripleAttr]:
    if ".vce" not in parsed.template:
        return []
    found = (mark.subject for mark in parsed.marks if isinstance(mark.subject, TripleAttr))
    return list(dict.fromkeys(triple for triple in found if not triple.alias))


@op_rule(
    emits=SHORTFALLS,
    when=_written_triples,
    unverifiable_too=True,
)
def missing_extension_of_triple(parsed: ParsedOp) -> Iterator[Problem]:
    for triple in _written_triples(parsed):
        target = Target.of_triple(parsed.dialect, triple)
        reported: set[Requirement] = set()
        for keyword in (*triple.capabilities, *triple.extensions):
            for requirement in (
                enumerant_requirements(parsed.dialect, keyword.enum.name, keyword.name) if keyword.case else ()
            ):
                if not target.meets(requirement) and requirement not in reported:
                    reported.add(requirement)
                    yield shortfall(requirement, target, f"the {keyword.enum.noun} {keyword.name}", keyword.span)


MEMORY_MODEL_MISMATCH = Code(
    "memory-model-mismatch",
    Severity.WARNING,
    """A module that requires the capability VulkanMemoryModel must use the memory model Vulkan, or spirv-val rejects
    it. Cooperative matrices in a shader, the scope QueueFamily and availability operands need both.""",
    spec=["SPIR-V#Memory_Model"],
)


@op_rule("module", emits=[MEMORY_MODEL_MISMATCH])
def memory_model_mismatch(module: ParsedOp) -> Iterator[Problem]:
    triple, model = module.attributes.get("vce_triple"), module.keyword("memory_model")
    listed = {keyword.name for keyword in triple.capabilities} if isinstance(triple, TripleAttr) else set()
    if model and model != "Vulkan" and "VulkanMemoryModel" in listed:
        message = f"'requires' lists VulkanMemoryModel, so the memory model must be Vulkan, not {model}"
        span = culprit_span(module, model, module.span_of("memory_model"))
        is_written_here = module.template[span.start : span.end] == model
        yield MEMORY_MODEL_MISMATCH.at(span, message, fixes=partial(_using_vulkan, span) if is_written_here else None)


def _using_vulkan(span: Span, module: Statement, _: Source) -> Iterator[Fix]:
    title = "Change the memory model to Vulkan (where barriers order fewer accesses)"
    is_shader = module.word(span) != "OpenCL"
    yield Fix(title, (TextEdit(module.range(span), "Vulkan"),), preferred=is_shader)


@target_rule(emits=SHORTFALLS, whole_module=True)
def missing_capability_for_requires(module: TargetScope) -> Iterator[Finding]:
    """What a module asks for and its target does not offer, unless an op has been blamed for that already."""
    requires, target = requires_of(module.op), target_of(module.op, module.default_target)
    if not (module.op and requires and target):
        return
    reported = {problem.requirement for _, problem in module.reported if isinstance(problem, Shortfall)}
    triple = requires.triple
    items = [(keyword, capability(keyword.name)) for keyword in triple.capabilities]
    items += [(keyword, extension(keyword.name)) for keyword in triple.extensions]
    items += [(triple.version, at_least(requires.version))] if requires.version else []
    for keyword, requirement in items:
        if keyword.case and not target.meets(requirement) and requirement not in reported:
            span = triple.span if triple.alias else keyword.span
            yield module.op, shortfall(requirement, target, "'requires' exceeds the target: the module", span)


@target_rule(emits=[UNUSED_CAPABILITY, UNUSED_EXTENSION], whole_module=True)
def unused_capability(module: TargetScope) -> Iterator[Finding]:
    """An alias may serve other modules too, so its items are left alone."""
    requires = requires_of(module.op)
    if not (module.op and module.is_understood and requires and requires.is_whole) or requires.triple.alias:
        return
    triple = requires.triple
    requirements: set[Requirement] = set().union(
        *(requirements_of_uses(group.requirements, op.dialect) for group, op in module.groups.items())
    )
    if not has_entry_point(module.groups):
        requirements.add(capability("Linkage"))
    unused = unused_items(requires.listed, requirements)
    for keyword in (*triple.capabilities, *triple.extensions):
        if keyword.name in unused:
            message = f"nothing in this module needs the {keyword.enum.noun} {keyword.name}"
            code = UNUSED_CAPABILITY if keyword.enum.name == "Capability" else UNUSED_EXTENSION
            fixes = partial(_removing, requires, keyword)
            yield module.op, code.at(keyword.span, message, unnecessary=True, fixes=fixes)


def _removing(requires: Target, keyword: Keyword, module: Statement, _: Source) -> Iterator[Fix]:
    yield Fix(f"Remove {keyword.name} from 'requires'", (removing_edit(module, requires, keyword),), preferred=True)
