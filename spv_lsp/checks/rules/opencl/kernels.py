"""The types that OpenCL takes: integers without a sign, the arguments of a kernel, and the built-in variables."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.checks.api import (
    Code,
    Context,
    ParsedOp,
    Problem,
    Related,
    Severity,
    Statement,
    context_rule,
    op_rule,
    shortened,
    storage_class_span,
)
from spv_lsp.checks.codes.environments import BUILT_IN_TYPE
from spv_lsp.checks.queries import (
    FINISHED,
    OPENCL,
    TYPE_SOURCES,
    built_in_of,
    content_of,
    contents,
    function_named,
    once_for,
    own_parts,
    span_of_type,
    storage_class_of,
)
from spv_lsp.checks.queries.module_head import requiring, with_model
from spv_lsp.model.types import BOOL, IntegerType, PointerType, Type
from spv_lsp.spec.vulkan_built_ins import signless

SIGNED_IN_KERNEL = Code(
    "signed-in-kernel",
    Severity.WARNING,
    """In OpenCL, and in any module with the capability Kernel, integer types have no sign: the op says how it reads
    them, as spirv.SDiv does.""",
    spec=["OpenCL#validation-rules", "SPIR-V#KernelValidation"],
)
KERNEL_ARGUMENT = Code(
    "kernel-argument",
    Severity.WARNING,
    """The host sets the arguments of an OpenCL kernel. So none is or holds a bool, which has no size, and a pointer
    points into CrossWorkgroup, Workgroup or UniformConstant.""",
    spec=["OpenCL#_kernel_arguments"],
)

# The ops that can give an integer of another type than their operands have.
_INTEGER_SOURCES = ("Constant", "SpecConstant", "ConvertFToS", "SConvert", "ConvertPtrToU", "SDot", "SUDot")
# {} stands for the width of an address, which is that of size_t.
_BUILT_INS = {
    "vector<3xi{}>": """GlobalSize GlobalInvocationId WorkgroupSize EnqueuedWorkgroupSize LocalInvocationId
        NumWorkgroups WorkgroupId GlobalOffset""",
    "i{}": "GlobalLinearId LocalInvocationIndex",
    "i32": """WorkDim SubgroupSize SubgroupMaxSize NumSubgroups NumEnqueuedSubgroups SubgroupId
        SubgroupLocalInvocationId""",
    "vector<4xi32>": "SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask",
}
_BUILT_IN_RULE = "OpenCL#_built_in_variables"


@op_rule(
    *TYPE_SOURCES,
    *_INTEGER_SOURCES,
    emits=[SIGNED_IN_KERNEL],
    only_in=OPENCL | (requiring("Kernel") & FINISHED),
    api="OpenCL",
)
def signed_in_kernel(op: ParsedOp) -> Iterator[Problem]:
    for part in own_parts(op):
        if isinstance(part, IntegerType) and part.sign == "si":
            message = f"a kernel's integers have no sign; use i{part.width}, not {part}"
            yield SIGNED_IN_KERNEL.at(span_of_type(op, part), message, only_in=once_for(part))
            return


@op_rule("GlobalVariable", emits=[BUILT_IN_TYPE], when=built_in_of, api="OpenCL")
def built_in_type_in_opencl(op: ParsedOp) -> Iterator[Problem]:
    attribute, found = built_in_of(op), content_of(op)
    name = attribute.value if attribute else ""
    wanted = next((of for of, names in _BUILT_INS.items() if name in names.split()), None)
    if wanted and (storage_class := storage_class_of(op)) != "Input":
        message = f"in OpenCL the built-in {name} is in the storage class Input, not {storage_class}"
        span = storage_class_span(op, op.span_of("type"))
        yield BUILT_IN_TYPE.at(span, message, spec=_BUILT_IN_RULE, only_in=OPENCL)
        return
    for width in (32, 64) if wanted else ():
        if wanted and signless(found) != wanted.format(width):
            model = f" under Physical{width}" * ("{}" in wanted)
            message = f"in OpenCL the built-in {name} is {wanted.format(width)}{model}, not {shortened(str(found))}"
            condition = with_model("addressing_model", f"Physical{width}") & OPENCL
            yield BUILT_IN_TYPE.at(span_of_type(op, found), message, spec=_BUILT_IN_RULE, only_in=condition)


def _unfit(argument: Type) -> str | None:
    if isinstance(argument, PointerType) and argument.storage_class in ("Function", "Generic", "Input"):
        return f"points into {argument.storage_class}; use CrossWorkgroup, Workgroup or UniformConstant"
    return "holds a bool, which has no size; pass an integer" if BOOL in contents(argument) else None


@context_rule(
    "EntryPoint", emits=[KERNEL_ARGUMENT], when=lambda op: op.keyword("execution_model") == "Kernel", only_in=OPENCL
)
def kernel_argument(op: Statement, context: Context) -> Iterator[Problem]:
    symbol = function_named(op.parsed)
    function = context.symbol(op, symbol.name) if symbol else None
    signature = function.parsed.signature if function else None
    for index, argument in enumerate(signature.inputs if signature else ()):
        if function and (reason := _unfit(argument)):
            yield KERNEL_ARGUMENT.at(
                span_of_type(function.parsed, argument),
                f"the host cannot set argument {index} of this kernel, since it {reason}",
                related=(Related(op, None, "this makes the function a kernel"),),
                at=function,
                only_in=once_for((function, argument)),
            )
