"""What an entry point shows to the host and to the driver: its stage, its execution modes and its resources.

It is the same for a `spirv.EntryPoint`, and for a function that passes will make into one: a kernel of a gpu.module, or
any function with `spirv.entry_point_abi`. The arguments of such a function count as the variables that they become.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from spv_lsp.checks.queries.decorations import has_decoration
from spv_lsp.checks.queries.locations import decoration_value
from spv_lsp.checks.queries.lowering import conversion_targets, route_to
from spv_lsp.checks.queries.stage_variables import content_of, members_of, storage_class_of
from spv_lsp.checks.queries.type_spans import span_of_type
from spv_lsp.ir.nodes import Statement
from spv_lsp.lowering.conversion import side_of
from spv_lsp.lowering.kernel_arguments import variable_type_of
from spv_lsp.model.attributes import ArrayAttr, DictionaryAttr, InterfaceVarAttr, RecordAttr, SymbolAttr
from spv_lsp.model.conversion_key import is_kernel
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import ArrayType, PointerType, RuntimeArrayType
from spv_lsp.requirements.descriptors import DescriptorType, descriptor_type_of
from spv_lsp.semantics.context import Context, query
from spv_lsp.semantics.global_uses import listed_variables, used_variables
from spv_lsp.semantics.module import function_named, module_body, pointer_of
from spv_lsp.semantics.view import Op
from spv_lsp.targets.buffer_layout import is_decorated
from spv_lsp.targets.limits import numbers_of
from spv_lsp.targets.target import api_of, target_scope_of
from spv_lsp.text.span import Span
from spv_lsp.text.spelling import shortened

ENTRY_KEYS = ("EntryPoint", "func", "gpu.func", "func.func")


class Mode(NamedTuple):
    op: Statement
    span: Span
    numbers: tuple[int, ...]  # of a specialization constant, its default


class Resource(NamedTuple):
    """A descriptor, an array of descriptors, or the push constants."""

    name: str  # "@weights" or "%arg0"
    pointer: PointerType
    descriptor_set: int | None
    binding: int | None
    declaration: Statement
    span: Span  # of its type
    argument: int | None = None  # its position, if the declaration is a function
    decorations: frozenset[str] = frozenset()  # NonWritable and NonReadable, if all of it is

    @property
    def type(self) -> DescriptorType | None:
        """None for push constants."""
        return descriptor_type_of(self.pointer)

    @property
    def descriptor_count(self) -> int | None:
        """None if the host chooses."""
        content = self.pointer.element
        return content.length if isinstance(content, ArrayType) else None if type(content) is RuntimeArrayType else 1


class EntryInterface(NamedTuple):
    op: Statement
    span: Span  # of its name
    function: Statement
    name: str
    model: str  # "GLCompute"
    modes: Mapping[str, tuple[Mode, ...]]  # those of `spirv.entry_point_abi` are LocalSize and SubgroupSize
    variables: tuple[Statement, ...]  # the global ones that it uses or lists
    resources: tuple[Resource, ...]

    @property
    def title(self) -> str:
        """Starts a message."""
        return f"the {'entry point' if self.op.parsed.is_spirv else 'kernel'} @{shortened(self.name)}"

    def mode(self, *names: str) -> Mode | None:
        return next((mode for name in names for mode in self.modes.get(name, ())), None)

    def numbers(self, *names: str) -> tuple[int, ...]:
        mode = self.mode(*names)
        return mode.numbers if mode else ()

    def variables_in(self, storage_class: str) -> list[Statement]:
        return [variable for variable in self.variables if storage_class_of(variable.parsed) == storage_class]


def is_entry(op: ParsedOp) -> bool:
    """For the `when` of a rule on `ENTRY_KEYS`."""
    return op.key == "EntryPoint" or is_kernel(op) or (op.key in ENTRY_KEYS and abi_of(op) is not None)


def abi_of(function: ParsedOp) -> RecordAttr | None:
    abi = function.attribute_keys and function.attributes.get(f"{function.dialect.prefix}.entry_point_abi")
    return abi if isinstance(abi, RecordAttr) else None


@query
def interface_of_entry(entry: Statement, context: Context) -> EntryInterface | None:
    """For an op that `is_entry`. None while it, or the function that it names, is at fault."""
    is_declared, name = entry.parsed.key == "EntryPoint", function_named(entry.parsed) or entry.parsed.symbol
    function = context.symbol(entry, name.name) if is_declared and name else entry
    if name is None or function is None or not function.parsed.has("function") or not context.is_valid(entry.parsed):
        return None
    if is_declared and abi_of(function.parsed):  # which stands for it
        return None
    listed = listed_variables(entry, context) if is_declared else []
    variables = tuple(dict.fromkeys([*used_variables(function, context), *listed]))
    model = entry.parsed.keyword("execution_model") or _model_after_lowering(function, context)
    modes = {**_modes_around(function, context), **_modes_of_abi(function)}
    arguments = _of_arguments(function, context) if model != "Kernel" and not is_declared else ()
    resources = (*arguments, *filter(None, map(_of_variable, variables)))
    return EntryInterface(entry, name.span, function, name.name, model, modes, variables, resources)


def entries_in(module: Statement, context: Context) -> list[EntryInterface]:
    """Of a spirv.module or a gpu.module, in the order of the text."""
    ops = (op for region in module.regions for block in context.blocks(region) for op in context.ops(block))
    return [interface for op in ops if is_entry(op.parsed) and (interface := interface_of_entry(op, context))]


def numbers_of_mode(mode: Statement, context: Context) -> tuple[int, ...]:
    """None at all unless every one is known."""
    values = mode.parsed.attributes.get("values")
    if mode.parsed.key != "ExecutionModeId" or not isinstance(values, ArrayAttr):
        return tuple(numbers_of(values))
    constants = [Op(mode, context).symbol(name.name) for name in values.elements if isinstance(name, SymbolAttr)]
    defaults = [constant.literal("default_value") for constant in constants if constant]
    numbers = tuple(default for default in defaults if isinstance(default, int))
    return numbers if len(numbers) == len(values.elements) else ()


def _model_after_lowering(function: Statement, context: Context) -> str:
    targets = context.targets(function) or conversion_targets(function, context)
    return "Kernel" if api_of(target_scope_of(function), next(iter(targets), None)) == "OpenCL" else "GLCompute"


@query
def _modes_by_function(module: Statement, context: Context) -> dict[str, dict[str, tuple[Mode, ...]]]:
    by_function: dict[str, dict[str, tuple[Mode, ...]]] = {}
    for op in (op for key in ("ExecutionMode", "ExecutionModeId") for op in context.members(module.regions[0], key)):
        function, keyword = function_named(op.parsed), op.parsed.keyword("execution_mode")
        if function and keyword and context.is_valid(op.parsed):
            numbers = numbers_of_mode(op, context)
            mode = Mode(op, op.parsed.span_of("values" if numbers else "execution_mode"), numbers)
            modes = by_function.setdefault(function.name, {})
            modes[keyword] = (*modes.get(keyword, ()), mode)
    return by_function


def _modes_around(function: Statement, context: Context) -> dict[str, tuple[Mode, ...]]:
    body, symbol = module_body(function), function.parsed.symbol
    return _modes_by_function(body.owner, context).get(symbol.name, {}) if body and body.owner and symbol else {}


def _modes_of_abi(function: Statement) -> dict[str, tuple[Mode, ...]]:
    abi, modes = abi_of(function.parsed), dict[str, tuple[Mode, ...]]()
    for key, keyword in (("workgroup_size", "LocalSize"), ("subgroup_size", "SubgroupSize")):
        if abi and (written := abi.entries.get(key)):
            modes[keyword] = (Mode(function, abi.span if abi.alias else written.span, tuple(numbers_of(written))),)
    return modes


def _of_variable(variable: Statement) -> Resource | None:
    op, pointer = variable.parsed, pointer_of(variable.parsed)
    if not (op.symbol and pointer and _is_resource(pointer)):
        return None
    members = members_of(op)
    decorations = frozenset(
        name
        for name in ("NonWritable", "NonReadable")
        if has_decoration(op, name) or (members and all(is_decorated(member, name) for member in members))
    )
    place = decoration_value(op, "DescriptorSet"), decoration_value(op, "Binding")
    return Resource(
        f"@{op.symbol.name}", pointer, *place, variable, span_of_type(op, content_of(op)), None, decorations
    )


def _of_arguments(function: Statement, context: Context) -> Iterator[Resource]:
    """--convert-gpu-to-spirv binds those of a kernel in set 0, in their order, unless they say otherwise."""
    op, signature = function.parsed, function.parsed.signature
    targets = (target for target in conversion_targets(function, context) if side_of(target) != "kernel")
    target = next(targets, None) or context.target(function)
    index_bits = route_to(function, target).index_bits if target else 32
    for position, argument in enumerate(signature.inputs if signature else ()):
        abi = _abi_of_argument(op, position)
        pointer = variable_type_of(argument, abi.storage_class if abi else None, target, index_bits)
        if (abi or op.key == "gpu.func") and isinstance(pointer, PointerType) and _is_resource(pointer):
            name = f"%{function.name(op.bindings[position])}" if position < len(op.bindings) else f"argument {position}"
            place = (abi.descriptor_set, abi.binding) if abi else (0, position)
            yield Resource(name, pointer, *place, function, span_of_type(op, argument), position)


def _abi_of_argument(function: ParsedOp, position: int) -> InterfaceVarAttr | None:
    listed = function.attributes.get("arg_attrs")
    own = listed.elements[position] if isinstance(listed, ArrayAttr) and position < len(listed.elements) else None
    abi = own.entries.get(f"{function.dialect.prefix}.interface_var_abi") if isinstance(own, DictionaryAttr) else None
    return abi if isinstance(abi, InterfaceVarAttr) else None


def _is_resource(pointer: PointerType) -> bool:
    return pointer.storage_class == "PushConstant" or descriptor_type_of(pointer) is not None
