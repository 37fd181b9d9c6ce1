"""The ops of other dialects that we read: those around SPIR-V code, and those whose types it depends on."""

from __future__ import annotations

from typing import Literal

from spv_lsp.dialect.model import AttributeSpec, OpSpec, Relation, TypePattern, ValueSpec


def _values(*names: str, arity: Literal["one", "optional", "variadic"] = "one") -> tuple[ValueSpec, ...]:
    anything = (TypePattern("any"),)
    return tuple(ValueSpec(name, anything, arity) for name in names)


def _container(name: str, syntax: str, *traits: str) -> OpSpec:
    return OpSpec(name, name, syntax, regions=1, traits=frozenset({"isolated", "symbol", *traits}))


def _elementwise(name: str, *operands: str) -> OpSpec:
    syntax = "operands (`fastmath` flags)? (`overflow` flags)? (`exact`)? attr-dict `:` type($result)"
    same = Relation("same-type", (*operands, "result"))
    return OpSpec(name, name, syntax, _values(*operands), _values("result"), relations=(same,), traits=_LENIENT)


def _cast(name: str) -> OpSpec:
    syntax = "$in attr-dict `:` type($in) `to` type($result)"
    return OpSpec(name, name, syntax, _values("in"), _values("result"), traits=_LENIENT)


def _terminator(name: str) -> OpSpec:
    syntax = "attr-dict ($operands^ `:` type($operands))?"
    return OpSpec(name, name, syntax, _values("operands", arity="variadic"), traits=_LENIENT | {"terminator"})


# An op with this trait is read only to learn its types. If its text does not match, it is any other dialect's op.
_LENIENT = frozenset({"lenient"})
_MODULE_TRAITS = ("symbol-table", "no-terminator", "single-block")
_BINARY = """addf subf mulf divf remf addi subi muli divsi divui remsi remui andi ori xori shli shrsi shrui ceildivsi
    ceildivui floordivsi maxsi maxui minsi minui maximumf minimumf maxnumf minnumf"""
_CASTS = "extf extsi extui truncf trunci fptosi fptoui sitofp uitofp index_cast index_castui bitcast"
_SIZES = [f"{what}Size{axis}" for what in ("grid", "block") for axis in "XYZ"]
_ASYNC = "(`async`)? (`[` $asyncDependencies `]`)?"
_SHARED = "(`dynamic_shared_memory_size` $dynamicSharedMemorySize^)?"


def _launch_operands(*further: ValueSpec) -> tuple[ValueSpec, ...]:
    optional = _values("clusterSizeX", "clusterSizeY", "clusterSizeZ", "dynamicSharedMemorySize", arity="optional")
    return *_values("asyncDependencies", arity="variadic"), *_values(*_SIZES), *optional, *further


_LAUNCHES = (
    OpSpec(
        "gpu.launch",
        "gpu.launch",
        f"{_ASYNC} `blocks` custom<LaunchSizes>($gridSizeX, $gridSizeY, $gridSizeZ) "
        f"`threads` custom<LaunchSizes>($blockSizeX, $blockSizeY, $blockSizeZ) {_SHARED} "
        "(`module` `(` $module^ `)`)? (`function` `(` $function^ `)`)? "
        "(`workgroup` arguments)? (`private` arguments)? region attr-dict",
        _launch_operands(),
        _values("asyncToken", arity="optional"),
        {name: AttributeSpec(name, "symbol", optional=True) for name in ("module", "function")},
        regions=1,
        traits=_LENIENT | {"opaque", "operand-segments"},
    ),
    OpSpec(
        "gpu.launch_func",
        "gpu.launch_func",
        f"{_ASYNC} (`<` $asyncObject^ `:` type($asyncObject) `>`)? $kernel "
        "(`clusters` `in` `(` $clusterSizeX^ `,` $clusterSizeY `,` $clusterSizeZ `)`)? "
        "`blocks` `in` `(` $gridSizeX `,` $gridSizeY `,` $gridSizeZ `)` "
        "`threads` `in` `(` $blockSizeX `,` $blockSizeY `,` $blockSizeZ `)` "
        f"(`:` type($gridSizeX)^)? {_SHARED} (`args` custom<TypedOperands>($kernelOperands))? attr-dict",
        _launch_operands(*_values("kernelOperands", arity="variadic"), *_values("asyncObject", arity="optional")),
        _values("asyncToken", arity="optional"),
        {"kernel": AttributeSpec("kernel", "nested-symbol")},
        traits=_LENIENT | {"operand-segments"},
    ),
)

_OTHER_OPS = (
    *_LAUNCHES,
    _container("builtin.module", "(name($sym_name))? attr-dict-with-keyword region", "graph", *_MODULE_TRAITS),
    _container(
        "gpu.module",
        "name($sym_name) (`<` $offloadingHandler `>`)? (list($targets))? attr-dict-with-keyword region",
        *_MODULE_TRAITS,
    ),
    _container("func.func", "visibility name($sym_name) signature attr-dict-with-keyword (region)?", "function"),
    _container(
        "gpu.func",
        "name($sym_name) signature (`workgroup` arguments)? (`private` arguments)? (flag($kernel))? "
        "attr-dict-with-keyword region",
        "function",
    ),
    *map(_terminator, ("func.return", "gpu.return", "scf.yield")),
    OpSpec(
        "func.call",
        "func.call",
        "$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)",
        _values("operands", arity="variadic"),
        _values("results", arity="variadic"),
        {"callee": AttributeSpec("callee", "symbol")},
        traits=_LENIENT,
    ),
    OpSpec(
        "arith.constant",
        "arith.constant",
        "attr-dict custom<TypedValue>($value)",
        results=_values("result"),
        traits=_LENIENT | {"constant"},
    ),
    *(_elementwise(f"arith.{name}", "lhs", "rhs") for name in _BINARY.split()),
    _elementwise("arith.negf", "operand"),
    *(_cast(f"arith.{name}") for name in _CASTS.split()),
)
OTHER_OPS = {spec.name: spec for spec in _OTHER_OPS}
OTHER_OPS |= {name.partition(".")[2]: OTHER_OPS[name] for name in ("builtin.module", "func.return", "func.call")}
