"""Formats for the SPIR-V ops that upstream parses by hand.

They use TableGen's language with the directives of `syntax/ops/directives.py`. Older releases' are in `older.py`.
"""


def _target(name: str) -> str:
    return f"${name} (`(` (${name}Operands^ `:` type(${name}Operands))? `)`)?"


_BINARY_EXTENDED = "attr-dict operands `:` type($result) custom<MemberOperands>()"
_DECORATIONS = "(`bind` custom<Binding>())? (`built_in` `(` custom<BuiltIn>($built_in) `)`)? attr-dict"
_STRUCTURED = "(`control` `(` bare(${}_control) `)`)? (`->` custom<ResultTypes>())? region"
_SPEC_COMPOSITE = "name($sym_name) `(` {} `)` `:` $type"

FORMATS = {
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
    "ExecutionModeId": "$fn quoted($execution_mode) symbols($values)",
    "func": "name($sym_name) signature quoted($function_control) attr-dict-with-keyword (region)?",
    **dict.fromkeys(
        ("GL.FClamp", "GL.Fma", "GL.NClamp", "GL.SClamp", "GL.SmoothStep", "GL.UClamp"),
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


def with_visibility(text: str) -> str:
    """The format of an op that defines a symbol, where `private` may stand before the name. Others stay as they are."""
    return f"visibility {text}" if text.lstrip("(").startswith("name(") else text
