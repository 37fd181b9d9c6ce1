"""Samples of the dialects of control flow: scf, cf and func."""

from __future__ import annotations

from collections.abc import Iterator

from spv_lsp.generate.lowering.samples import Sample, samples

_STORE = "memref.store %2, %3[] : $M"


def _each(dialect: str, uses: list[tuple[str, str]]) -> Iterator[Sample]:
    """%0 is a condition, %1 an index, %2 a number, and %3 a variable, whose store keeps a body from being dropped."""
    variable = ["memref<i32, #spirv.storage_class<Workgroup>>"]
    for op, text in uses:
        yield from samples(f"{dialect}.{op}", "(i1, index, i32, $M) -> ()", text, any_types=True, M=variable)


def scf() -> Iterator[Sample]:
    loop = (
        "%r = $op (%a = %2) : (i32) -> i32 {\nscf.condition(%0) %a : i32\n} do {\n^b(%b: i32):\nscf.yield %b : i32\n}"
    )
    uses = [
        ("for", "%n = arith.constant 1 : index\n$op %i = %n to %1 step %n {\n}"),
        ("if", "$op %0 {\n}"),
        ("while", loop),
        ("execute_region", f"$op {{\n{_STORE}\nscf.yield\n}}"),
        ("forall", f"$op (%i) in (%1) {{\n{_STORE}\n}}"),
        ("parallel", f"%n = arith.constant 1 : index\n$op (%i) = (%n) to (%1) step (%n) {{\n{_STORE}\n}}"),
        ("index_switch", f"$op %1\ncase 0 {{\n{_STORE}\nscf.yield\n}}\ndefault {{\nscf.yield\n}}"),
    ]
    return _each("scf", uses)


def cf() -> Iterator[Sample]:
    uses = [
        ("br", "$op ^next\n^next:"),
        ("cond_br", "$op %0, ^then, ^else\n^then:\nreturn\n^else:"),
        ("switch", f"$op %2 : i32, [default: ^other, 1: ^one]\n^one:\n{_STORE}\nreturn\n^other:"),
        ("assert", '$op %0, "it holds"'),
    ]
    return _each("cf", uses)


def func() -> Iterator[Sample]:
    uses = [
        ("func return", ""),
        ("call", "$op @sample(%0, %1, %2, %3) : (i1, index, i32, $M) -> ()"),
        ("constant", "%f = $op @sample : (i1, index, i32, $M) -> ()"),
    ]
    yield from _each("func", uses)
    yield from samples("func.call_indirect", "(() -> ()) -> ()", "$op %0() : () -> ()", any_types=True)
