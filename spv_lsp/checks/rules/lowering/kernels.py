"""What the conversion to SPIR-V wants of the functions in a gpu.module."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from spv_lsp.checks.api import Context, Fix, ParsedOp, Problem, Span, Statement, TextEdit, context_rule
from spv_lsp.checks.codes.lowering import INVALID_AFTER_LOWERING, NEEDS_EARLIER_PASS, NOT_CONVERTIBLE
from spv_lsp.checks.queries.lowering import conversion_targets, route_to
from spv_lsp.checks.queries.missing_passes import how_to_add, needing
from spv_lsp.lowering.conversion import side_of
from spv_lsp.lowering.route import Place, route_of
from spv_lsp.model.attributes import ArrayAttr, DictionaryAttr, RecordAttr
from spv_lsp.model.conversion_key import is_kernel
from spv_lsp.pipeline.model import Pass
from spv_lsp.pipeline.passes import ENTRY_POINT_ABI, OUTLINE_WITH_A_BRANCH, OUTLINING
from spv_lsp.semantics.kernels import UNKNOWN_SIZES, known_sizes, launches_of
from spv_lsp.text.source import Source

_ABI = "spirv.entry_point_abi"
_BINDING = "spirv.interface_var_abi"
_USUAL_SIZE = (64, 1, 1)  # within what every Vulkan device allows


def _attributions(op: ParsedOp) -> list[Span]:
    """The names after `workgroup` and `private`, which follow those of the arguments."""
    count = len(op.signature.inputs) if op.signature else 0
    return [binding.span for binding in op.bindings[count:]] if is_kernel(op) and not op.is_generic else []


@context_rule("gpu.func", emits=[NOT_CONVERTIBLE], when=_attributions)
def not_convertible_attribution(op: Statement, context: Context) -> Iterator[Problem]:
    if conversion_targets(op, context):
        message = (
            "gpu.func cannot be lowered: the conversion drops the buffers after 'workgroup' and 'private'; make each "
            "with memref.alloc in #spirv.storage_class<Workgroup>, or memref.alloca in #spirv.storage_class<Function>"
        )
        yield NOT_CONVERTIBLE.at(_attributions(op.parsed)[0], message)


@context_rule(
    "func.func", emits=[NOT_CONVERTIBLE], when=lambda op: not op.regions and "linkage_attributes" not in op.attributes
)
def not_convertible_declaration(op: Statement, context: Context) -> Iterator[Problem]:
    for target in conversion_targets(op, context)[:1]:
        route = route_to(op, target)
        may_be_removed = route.runs_before("symbol-dce") or route.runs_before("inline")
        if route.place is Place.GPU_MODULE and "sym_visibility" in op.parsed.attributes and not may_be_removed:
            importing = ", or linkage_attributes that import it, and add Linkage to the result's 'requires'"
            way = f"give it a body{importing if side_of(target) == 'kernel' else ''}"
            span = op.parsed.symbol.span if op.parsed.symbol else None
            yield NOT_CONVERTIBLE.at(span, f"func.func cannot be lowered: nothing defines it; {way}")


def _unbound_among_bound(op: ParsedOp) -> Span | None:
    listed = op.attributes.get("arg_attrs")
    arguments = (
        [one for one in listed.elements if isinstance(one, DictionaryAttr)] if isinstance(listed, ArrayAttr) else []
    )
    unbound = [one.span for one in arguments if _BINDING not in one.entries]
    return unbound[0] if is_kernel(op) and 0 < len(unbound) < len(arguments) else None


@context_rule("gpu.func", emits=[NOT_CONVERTIBLE], when=_unbound_among_bound)
def not_convertible_bindings(op: Statement, context: Context) -> Iterator[Problem]:
    if any(side_of(target) == "shader" for target in conversion_targets(op, context)[:1]):
        message = (
            f"gpu.func cannot be lowered: some arguments have {_BINDING} and this one does not; give it to all or none"
        )
        yield NOT_CONVERTIBLE.at(_unbound_among_bound(op.parsed), message)


@context_rule("gpu.func", emits=[NEEDS_EARLIER_PASS], when=lambda op: is_kernel(op) and _ABI not in op.attributes)
def needs_earlier_pass_for_abi(op: Statement, context: Context) -> Iterator[Problem]:
    for target in conversion_targets(op, context)[:1]:
        route = route_to(op, target)
        if route.runs_before(ENTRY_POINT_ABI):
            return
        has_size = side_of(target) != "kernel"  # OpenCL takes the size at the launch
        what = f"{_ABI}, which gives its workgroup size" if has_size else _ABI
        unless = "" if route.pipeline else ", unless an earlier pass does"
        message = f"a kernel converts to SPIR-V only with {what}; add that here{unless}"
        size = known_sizes(op.parsed, "block") or UNKNOWN_SIZES
        passes = [_setting_abi(size)] if None not in size else []
        span = op.parsed.symbol.span if op.parsed.symbol else None
        yield replace(needing(passes, span, message, route), fixes=partial(_adding_abi, has_size))


def _adding_abi(has_size: bool, kernel: Statement, _: Source) -> tuple[Fix, ...]:
    op = kernel.parsed
    known = known_sizes(op, "block")
    size = ", ".join(map(str, known or _USUAL_SIZE))
    entry = f"{_ABI} = #{_ABI}<{f'workgroup_size = [{size}]' if has_size else ''}>"
    keyword = op.attributes.get("kernel")
    if op.attribute_keys and (not op.is_generic or "gpu.kernel" in op.attribute_keys):
        place, text = (op.attribute_keys.get("gpu.kernel") or min(op.attribute_keys.values())).start, f"{entry}, "
    elif keyword and not op.is_generic and "attributes" not in op.template[keyword.span.end :]:
        place, text = keyword.span.end, f" attributes {{{entry}}}"
    else:
        return ()
    title = f"Add {_ABI}" + (f" with the workgroup size [{size}]" if has_size else "")
    # A size that we made up is only offered, and never applied in bulk.
    return (Fix(title, (TextEdit(kernel.range(Span(place, place)), text),), bool(known) or not has_size),)


@context_rule("gpu.launch", emits=[NEEDS_EARLIER_PASS], when=lambda op: op.spec)
def needs_earlier_pass_for_launch(op: Statement, context: Context) -> Iterator[Problem]:
    """Outlining gives the kernel no spirv.entry_point_abi, and only a test pass of mlir-opt adds one."""
    route = route_of(op if op.regions else None, context.target(op))
    if route.place is not Place.LAUNCH or not route.conversion or route.runs_before(ENTRY_POINT_ABI):
        return
    size = launches_of(op, context)[0].workgroup
    abi = _setting_abi(size) if None not in size else None
    if abi is None:
        message = "the kernel's workgroup size is fixed when it is converted; give the threads constant numbers"
    elif route.pipeline:
        message = f"the kernel that is outlined here gets no {_ABI}; {how_to_add([abi], route)}"
    else:
        message = f"gpu.launch converts only as a kernel; run --{OUTLINING} first, and {abi.flag} on the gpu.module"
    for_branch = [Pass("convert-cf-to-spirv")] if OUTLINE_WITH_A_BRANCH.includes(route.release) else []
    yield needing([Pass(OUTLINING), abi, *for_branch] if abi else (), None, message, route)


def _setting_abi(size: Sequence[int | None]) -> Pass:
    """Without a size, the pass would make it 1, even for OpenCL."""
    return Pass(ENTRY_POINT_ABI, (("workgroup-size", ",".join(map(str, size))),))


def _abi_without_size(op: ParsedOp) -> RecordAttr | None:
    abi = op.attributes.get(_ABI)
    return abi if isinstance(abi, RecordAttr) and "workgroup_size" not in abi.entries and is_kernel(op) else None


@context_rule("gpu.func", emits=[INVALID_AFTER_LOWERING], when=_abi_without_size)
def invalid_after_lowering_without_size(op: Statement, context: Context) -> Iterator[Problem]:
    if any(target.api == "Vulkan" for target in conversion_targets(op, context)):
        message = "Vulkan needs the workgroup size of a kernel; add workgroup_size = [x, y, z]"
        yield INVALID_AFTER_LOWERING.at(op.parsed.span_of(_ABI), message, spec="VUID-StandaloneSpirv-None-10685")
