"""Samples of the dialects that compute with numbers: arith, math, index, complex and ub."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.generate.lowering.samples import FLOATS, INDEXES, INTEGERS, SCALARS, Sample, samples, shapes, width

_UNARY = "($T) -> ($T)", "%r = $op %0 : $T"
_BINARY = "($T, $T) -> ($T)", "%r = $op %0, %1 : $T"
_TERNARY = "($T, $T, $T) -> ($T)", "%r = $op %0, %1, %2 : $T"
_LANES = (("", ""), ("vector<1x", ">"), ("vector<4x", ">"))


def arith() -> Iterator[Sample]:
    floats = "arith.addf subf mulf divf remf maximumf minimumf maxnumf minnumf maxf minf maximumnumf minimumnumf"
    yield from samples(floats, *_BINARY, E=FLOATS, T=shapes())
    yield from samples("arith.negf flush_denormals", *_UNARY, E=FLOATS, T=shapes())
    integers = """arith.addi subi muli divsi divui remsi remui andi ori xori shli shrsi shrui maxsi maxui minsi minui
        ceildivsi ceildivui floordivsi"""
    yield from samples(integers, *_BINARY, E=INDEXES, T=shapes())
    both = "($T, $T) -> ($T, $T)", "%r:2 = $op %0, %1 : $T"
    yield from samples("arith.mulsi_extended mului_extended", *both, E=INDEXES, T=shapes())
    for start, end in _LANES:
        yield from _in_lanes(start, end)
    yield from _constants()
    scaled = "($A, f8E8M0FNU) -> ($B)", "%r = $op %0, %1 : $A, f8E8M0FNU to $B"
    yield from samples("arith.scaling_extf", *scaled, any_types=True, A=["f16"], B=["f32"])
    yield from samples("arith.scaling_truncf", *scaled, any_types=True, A=["f32"], B=["f16"])


def _in_lanes(start: str, end: str) -> Iterator[Sample]:
    """The ops that have two types of one shape."""
    one, bools = [f"{start}$E{end}"], [f"{start}i1{end}"]
    compare = "($T, $T) -> ($B)", "%r = $op $P, %0, %1 : $T"
    relations = "eq ne slt sle sgt sge ult ule ugt uge"
    yield from samples("arith.cmpi", *compare, words="$P", P=relations.split(), E=INDEXES, T=one, B=bools)
    relations = "oeq one olt ole ogt oge ueq une ult ule ugt uge ord uno false true"
    yield from samples("arith.cmpf", *compare, words="$P", P=relations.split(), E=FLOATS, T=one, B=bools)
    carry = "($T, $T) -> ($T, $B)", "%r:2 = $op %0, %1 : $T, $B"
    yield from samples("arith.addui_extended subui_extended", *carry, E=INDEXES, T=one, B=bools)
    yield from samples("arith.select", "(i1, $T, $T) -> ($T)", "%r = $op %0, %1, %2 : $T", E=SCALARS, T=one)
    if start:
        each = "($B, $T, $T) -> ($T)", "%r = $op %0, %1, %2 : $B, $T"
        yield from samples("arith.select", *each, E=SCALARS, T=one, B=bools)

    cast, source, result = ("($A) -> ($B)", "%r = $op %0 : $A to $B"), [f"{start}$F{end}"], [f"{start}$G{end}"]
    for ops, sources, results, where in [
        ("arith.extsi extui", INTEGERS, INTEGERS, _widens),
        ("arith.extf", FLOATS, FLOATS, _widens),
        ("arith.trunci", INTEGERS, INTEGERS, _narrows),
        ("arith.truncf", FLOATS, FLOATS, _narrows),
        ("arith.convertf", FLOATS, FLOATS, _keeps_width),
        ("arith.sitofp uitofp", INTEGERS, FLOATS, None),
        ("arith.fptosi fptoui", FLOATS, INTEGERS, None),
        ("arith.index_cast index_castui", INTEGERS, ("index",), None),
        ("arith.index_cast index_castui", ("index",), INTEGERS, None),
        ("arith.bitcast", (*INTEGERS, *FLOATS), (*INTEGERS, *FLOATS), _keeps_width),
    ]:
        yield from samples(ops, *cast, where=where, F=sources, G=results, A=source, B=result)
    modes = ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"]
    rounded = "($A) -> ($B)", "%r = $op %0 $R : $A to $B"
    yield from samples(
        "arith.truncf", *rounded, words="$R", where=_narrows, F=FLOATS, G=FLOATS, A=source, B=result, R=modes
    )


def _widens(source: str, result: str, *_: str) -> bool:
    return width(source) < width(result)


def _narrows(source: str, result: str, *_: str) -> bool:
    return width(source) > width(result)


def _keeps_width(source: str, result: str, *_: str) -> bool:
    return width(source) == width(result)


def _constants() -> Iterator[Sample]:
    lists = ["vector<1x$E>", "vector<4x$E>", "tensor<1x$E>", "tensor<4x$E>"]
    for elements, value in ((INDEXES, "1"), (FLOATS, "1.0")):
        yield from samples("arith.constant", "() -> ($T)", f"%r = $op {value} : $T", T=elements)
        yield from samples("arith.constant", "() -> ($T)", f"%r = $op dense<{value}> : $T", E=elements, T=lists)


def math() -> Iterator[Sample]:
    unary = """math.absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10
        log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc"""
    yield from samples(unary, *_UNARY, E=FLOATS, T=shapes())
    yield from samples("math.atan2 copysign powf", *_BINARY, E=FLOATS, T=shapes())
    yield from samples("math.fma", *_TERNARY, E=FLOATS, T=shapes())
    yield from samples("math.clampf", _TERNARY[0], "%r = $op %0 to [%1, %2] : $T", E=FLOATS, T=shapes())
    yield from samples("math.sincos", "($T) -> ($T, $T)", "%r:2 = $op %0 : $T", E=FLOATS, T=shapes())
    yield from samples("math.absi ctlz cttz ctpop", *_UNARY, E=INDEXES, T=shapes())
    yield from samples("math.ipowi", *_BINARY, E=INDEXES, T=shapes())
    for start, end in _LANES:
        one, bools, powers = [f"{start}$E{end}"], [f"{start}i1{end}"], [f"{start}i32{end}"]
        test = "($T) -> ($B)", _UNARY[1]
        yield from samples("math.isfinite isinf isnan isnormal", *test, E=FLOATS, T=one, B=bools)
        yield from samples("math.fpowi", "($T, $I) -> ($T)", "%r = $op %0, %1 : $T, $I", E=FLOATS, T=one, I=powers)


def index() -> Iterator[Sample]:
    binary = """index.add and ceildivs ceildivu divs divu floordivs maxs maxu mins minu mul or rems remu shl shrs shru
        sub xor"""
    yield from samples(binary, "(index, index) -> (index)", "%r = $op %0, %1")
    relations = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
    yield from samples("index.cmp", "(index, index) -> (i1)", "%r = $op $P(%0, %1)", words="$P", P=relations)
    cast = "($A) -> ($B)", "%r = $op %0 : $A to $B"
    yield from samples("index.casts castu", *cast, A=["index"], B=INTEGERS)
    yield from samples("index.casts castu", *cast, A=INTEGERS, B=["index"])
    yield from samples("index.constant", "() -> (index)", "%r = $op 1")
    yield from samples("index.bool.constant", "() -> (i1)", "%r = $op true")
    yield from samples("index.sizeof", "() -> (index)", "%r = $op")


def complex_() -> Iterator[Sample]:
    one = ["complex<$E>"]
    yield from samples("complex.create", "($E, $E) -> ($T)", _BINARY[1], E=FLOATS, T=one)
    yield from samples("complex.re im abs angle", "($T) -> ($E)", _UNARY[1], E=FLOATS, T=one)
    yield from samples("complex.constant", "() -> ($T)", "%r = $op [1.0 : $E, 2.0 : $E] : $T", E=FLOATS, T=one)
    yield from samples(
        "complex.conj cos exp expm1 log log1p neg rsqrt sign sin sqrt tan tanh", *_UNARY, E=FLOATS, T=one
    )
    yield from samples("complex.add atan2 div mul pow sub", *_BINARY, E=FLOATS, T=one)
    yield from samples("complex.eq neq", "($T, $T) -> (i1)", _BINARY[1], E=FLOATS, T=one)
    yield from samples("complex.powi", "($T, i32) -> ($T)", "%r = $op %0, %1 : $T, i32", E=FLOATS, T=one)
    yield from samples("complex.bitcast", "($T) -> (i64)", "%r = $op %0 : $T to i64", T=["complex<f32>"])


def ub() -> Iterator[Sample]:
    yield from samples("ub.poison", "() -> ($T)", "%r = $op : $T", E=SCALARS, T=shapes())
    yield from samples("ub.unreachable", "(i1) -> ()", "cf.cond_br %0, ^never, ^after\n^never:\n$op\n^after:")
