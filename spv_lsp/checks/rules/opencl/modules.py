"""The models and the capabilities that OpenCL takes."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import Context, ParsedOp, Problem, Statement, op_rule, storage_class_span, where
from spv_lsp.checks.codes.environments import NOT_IN_OPENCL
from spv_lsp.checks.queries import OPENCL, keyword_span, once_for, storage_class_of
from spv_lsp.model.attributes import TripleAttr

_INSTEAD_OF = {
    "StorageBuffer": "CrossWorkgroup",
    "Uniform": "UniformConstant",
    "PushConstant": "an argument of the kernel",
    "Private": "a spirv.Variable",
    "Output": "CrossWorkgroup",
}
# A shader that is given to OpenCL breaks all of these rules at once, and that is one slip.
_ONCE = OPENCL & once_for("shader")


def _is_for_shaders(capability: str) -> bool:
    from spv_lsp.spec import khronos

    return "Matrix" in (capability, *khronos.implied_capabilities(capability))  # which Shader implies


@op_rule("module", emits=[NOT_IN_OPENCL], when=lambda op: op.is_spirv, only_in=_ONCE)
def not_in_opencl(op: ParsedOp) -> Iterator[Problem]:
    triple = op.attributes.get("vce_triple")
    if (addressing := op.keyword("addressing_model")) not in ("Physical32", "Physical64"):
        message = f"OpenCL needs the addressing model Physical32 or Physical64, not {addressing}"
        yield NOT_IN_OPENCL.at(keyword_span(op, "addressing_model"), message)
    elif (memory := op.keyword("memory_model")) != "OpenCL":
        yield NOT_IN_OPENCL.at(keyword_span(op, "memory_model"), f"OpenCL needs the memory model OpenCL, not {memory}")
    elif isinstance(triple, TripleAttr):
        for keyword in [keyword for keyword in triple.capabilities if _is_for_shaders(keyword.name)][:1]:
            message = f"OpenCL does not allow the capability {keyword.name}, which is for shaders"
            yield NOT_IN_OPENCL.at(triple.span if triple.alias else keyword.span, message, spec=NOT_IN_OPENCL.spec[1])


@op_rule("EntryPoint", emits=[NOT_IN_OPENCL], only_in=_ONCE)
def not_in_opencl_as_entry_point(op: ParsedOp) -> Iterator[Problem]:
    if (model := op.keyword("execution_model")) != "Kernel":
        yield NOT_IN_OPENCL.at(
            keyword_span(op, "execution_model"), f"in OpenCL an entry point is a Kernel, not {model}"
        )


def _may_get_shader(op: Statement, context: Context) -> bool:
    """--spirv-update-vce will add Shader to the module. Otherwise that capability itself is reported."""
    target = context.target(op)
    return not context.requires(op) and bool(target and "Shader" in (target.capabilities or ()))


@op_rule("GlobalVariable", emits=[NOT_IN_OPENCL], only_in=_ONCE & where(_may_get_shader))
def not_in_opencl_as_storage_class(op: ParsedOp) -> Iterator[Problem]:
    if (found := storage_class_of(op) or "") in _INSTEAD_OF:
        message = f"OpenCL has no storage class {found}; use {_INSTEAD_OF[found]}"
        yield NOT_IN_OPENCL.at(storage_class_span(op, op.span_of("type")), message)
