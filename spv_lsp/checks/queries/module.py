"""What these rules ask about the module around an op.

Each answer is recorded as a dependency. So a rule on a common op asks last, once it has found something to report:
otherwise an edit of the target or of an entry point would check every such op again.
"""

from __future__ import annotations

from spv_lsp.checks.api.context import Context
from spv_lsp.checks.api.problem import Problem, Related
from spv_lsp.ir.nodes import Region, Statement
from spv_lsp.model.attributes import ArrayAttr, IntegerAttr, SymbolAttr
from spv_lsp.model.parsed_op import ParsedOp
from spv_lsp.model.types import PointerType
from spv_lsp.targets.target import Target
from spv_lsp.text.diagnostic import Severity
from spv_lsp.text.span import Span


def warning(code: str, message: str, span: Span | None = None, *related: Related) -> Problem:
    return Problem(code, message, span, Severity.WARNING, related)


def module_body(op: Statement) -> Region | None:
    """The region of the spirv.module around an op, or of the op itself if it is one."""
    region: Region | None = op.regions[0] if op.regions else op.region
    while region and not (region.owner and region.owner.parsed.is_spirv and region.owner.parsed.key == "module"):
        region = region.parent
    return region


def entry_points(op: Statement, context: Context) -> list[Statement]:
    """A module that has one is finished: no pass is still to add what spirv-val wants."""
    body = module_body(op)
    return context.members(body, "EntryPoint") if body else []


def in_shader(op: Statement, context: Context) -> bool:
    """Whether the module is finished, and is held to the rules for shaders, from which kernels are exempt."""
    return any(entry.parsed.keyword("execution_model") not in (None, "Kernel") for entry in entry_points(op, context))


def vulkan_target(op: Statement, context: Context) -> Target | None:
    target = context.target(op)
    return target if target and target.environment and target.environment.api == "Vulkan" else None


def for_vulkan(op: Statement, context: Context) -> bool:
    """Whether the module is finished, and its target is Vulkan."""
    return bool(vulkan_target(op, context) and entry_points(op, context))


def pointer_of(variable: ParsedOp) -> PointerType | None:
    """The type of a global variable; None for any other op."""
    found = variable.type_attribute("type")
    return found if variable.key == "GlobalVariable" and isinstance(found, PointerType) else None


def function_named(op: ParsedOp) -> SymbolAttr | None:
    """That of an entry point or an execution mode."""
    symbol = op.attributes.get("fn")
    return symbol if isinstance(symbol, SymbolAttr) else None


def mode_values(mode: ParsedOp) -> list[IntegerAttr]:
    values = mode.attributes.get("values")
    return [one for one in values.elements if isinstance(one, IntegerAttr)] if isinstance(values, ArrayAttr) else []


def has_decoration(op: ParsedOp, name: str) -> bool:
    """The serializer takes `descriptor_set`, `descriptorSet` and `DescriptorSet` alike."""
    return any(key.replace("_", "").lower() == name.lower() for key in op.attributes)
