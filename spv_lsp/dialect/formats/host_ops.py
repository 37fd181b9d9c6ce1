"""The ops of other dialects that we read: those around SPIR-V code, and those whose types it depends on."""

from __future__ import annotations

from spv_lsp.dialect.model import AttributeSpec, OpSpec, Relation, TypePattern, ValueSpec


def _values(*names: str, arity: str = "one") -> tuple[ValueSpec, ...]:
    anything = (TypePattern("any"),)
    return tuple(ValueSpec(name, anything, "variadic" if arity == "variadic" else "one") for name in names)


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

_OTHER_OPS = (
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
