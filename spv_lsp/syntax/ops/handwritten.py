"""Formats for the ops that upstream parses by hand.

They use TableGen's language with the directives of `directives.py`. Those of older releases are in `history.py`.
"""

from __future__ import annotations

import re

from spv_lsp.dialect.model import Dialect, OpSpec
from spv_lsp.syntax.ops.formats import Directive, Variable, flattened, parse_format
from spv_lsp.syntax.ops.older_formats import older_format


def _target(name: str) -> str:
    return f"${name} (`(` (${name}Operands^ `:` type(${name}Operands))? `)`)?"


_BINARY_EXTENDED = "attr-dict operands `:` type($result) custom<MemberOperands>()"
_DECORATIONS = "(`bind` custom<Binding>())? (`built_in` `(` custom<BuiltIn>($built_in) `)`)? attr-dict"
_STRUCTURED = "(`control` `(` bare(${}_control) `)`)? (`->` custom<ResultTypes>())? region"
_SPEC_COMPOSITE = "name($sym_name) `(` {} `)` `:` $type"

_FORMATS = {
    "BranchConditional": "$condition (`[` integers($branch_weights) `]`)? "
    f"`,` {_target('trueTarget')} `,` {_target('falseTarget')}",
    "CompositeExtract": "$composite $indices `:` type($composite) custom<ExtractedType>()",
    "CompositeInsert": "$object `,` $composite $indices `:` type($object) `into` type($composite) "
    "same($composite, $result)",
    "Constant": "custom<Constant>($value)",
    "CopyMemory": "pointer($target) `,` pointer($source) custom<MemoryAccess>($memory_access, $alignment) "
    "(`,` custom<MemoryAccess>($source_memory_access, $source_alignment))? `:` pointee($target, $source) attr-dict",
    "EXT.SpecConstantCompositeReplicate": _SPEC_COMPOSITE.format("$constituent"),
    "EntryPoint": "quoted($execution_model) $fn (`,` symbols($interface))?",
    "ExecutionMode": "$fn quoted($execution_mode) (`,` integers($values))?",
    "func": "name($sym_name) signature quoted($function_control) attr-dict-with-keyword (region)?",
    **dict.fromkeys(
        ("GL.FClamp", "GL.Fma", "GL.SClamp", "GL.UClamp"),
        "operands attr-dict `:` type($result) same($result, $x, $y, $z)",
    ),
    "GlobalVariable": f"name($sym_name) (`initializer` `(` $initializer `)`)? {_DECORATIONS} "
    "`:` custom<Pointer>($type)",
    "ARM.Graph": "name($sym_name) signature attr-dict-with-keyword (region)?",
    "ARM.GraphEntryPoint": "$fn (`,` symbols($interface))?",
    **dict.fromkeys(("IAddCarry", "ISubBorrow", "SMulExtended", "UMulExtended"), _BINARY_EXTENDED),
    "INTEL.SubgroupBlockWrite": "pointer($ptr) `,` $value `:` scalar-pointee($ptr, $value)",
    "Load": "pointer($ptr) custom<MemoryAccess>($memory_access, $alignment) attr-dict `:` pointee($ptr, $value)",
    "Store": "pointer($ptr) `,` $value custom<MemoryAccess>($memory_access, $alignment) `:` pointee($ptr, $value)",
    "mlir.loop": _STRUCTURED.format("loop"),
    "mlir.selection": _STRUCTURED.format("selection"),
    "module": "(name($sym_name))? bare($addressing_model) bare($memory_model) (`requires` $vce_triple)? "
    "attr-dict-with-keyword region",
    "SpecConstantComposite": _SPEC_COMPOSITE.format("symbols($constituents)"),
    "SpecConstant": "name($sym_name) (`spec_id` `(` $spec_id `)`)? `=` $default_value",
    "SpecConstantOperation": "`wraps` custom<Wrapped>() attr-dict",
    "Variable": f"(`init` `(` $initializer `)`)? {_DECORATIONS} `:` custom<Pointer>($pointer, $initializer)",
}

# With their numbers of variables.
_UPSTREAM_DIRECTIVES = {
    "attr-dict": 0,
    "attr-dict-with-keyword": 0,
    "operands": 0,
    "type": 1,
    "functional-type": 2,
    "ImageOperands": 1,
    "SwitchOpCases": 8,
}
# In a format, an attribute of these kinds may be written without its name, in a way that only its C++ knows.
_SHORTENED_KINDS = ("any", "dialect", "dense-i32-array")


def format_of(spec: OpSpec, dialect: Dialect) -> str | None:
    """None for an imported op whose syntax we cannot be sure to follow."""
    text = spec.format or older_format(spec.key, dialect) or _FORMATS.get(spec.key)
    if text and dialect.imported and spec.name in dialect.ops:
        return text if (_is_plain(spec, text) if spec.format else _names_every_operand(spec, text)) else None
    return text


def _is_plain(spec: OpSpec, text: str) -> bool:
    """Whether an imported format keeps to the part of TableGen's language that the shipped releases use."""
    if spec.regions or ":" in re.sub(r"`[^`]*`", "", text):  # an optional group with an else
        return False
    for element in flattened(parse_format(text)):
        if isinstance(element, Directive) and _UPSTREAM_DIRECTIVES.get(element.name) != len(element.arguments):
            return False
        attribute = spec.attributes.get(element.name) if isinstance(element, Variable) else None
        if attribute and attribute.kind in _SHORTENED_KINDS:
            return False
    return True


def _names_every_operand(spec: OpSpec, text: str) -> bool:
    """Not so if a fork gave a hand-parsed op another operand, and with it another syntax."""
    named = set(re.findall(r"\w+", text))
    return "operands" in named or all(operand.name in named for operand in spec.operands)
