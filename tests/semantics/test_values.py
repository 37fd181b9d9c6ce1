"""The view of a function, its constants, its graph and the solver."""

import math
import random

import pytest
from gpu_kernels import kernel
from marks import analyse

from spv_lsp.semantics import ranges
from spv_lsp.semantics.evaluation import constant_of
from spv_lsp.semantics.flow import flow_around
from spv_lsp.semantics.operations import operation_of
from spv_lsp.semantics.ranges import range_of
from spv_lsp.semantics.uniformity import Uniformity, uniformity_of
from spv_lsp.semantics.view import Op
from spv_lsp.text.source import Position, Range


def op_defining(analysis, name):
    statement = next(one for one in analysis.document.statements() if one.text.startswith(f"%{name} = "))
    return Op(statement, analysis.checker._context)


def asked(text):
    """The op that defines %it."""
    return op_defining(analyse(text), "it")


def in_spirv(body, beside=""):
    return (
        f'spirv.module Logical GLSL450 {{\n{beside}\nspirv.func @main(%n: i32) "None" {{\n{body}\nspirv.Return\n}}\n}}'
    )


def constants(**numbers):
    return "".join(f"%{name} = arith.constant {number} : index\n" for name, number in numbers.items())


def test_operands_lead_to_producers_and_results_to_users():
    add = asked(kernel("%it = arith.addi %i, %n : index\n%twice = arith.muli %it, %it : index", "%n: index"))
    left, right = add.operand("lhs"), add.operand("rhs")
    assert (left.producer.key, right.producer, right.owner.key) == ("gpu.thread_id", None, "gpu.func")
    assert [user.key for user, _ in add.result.users()] == ["arith.muli", "arith.muli"]
    assert [user for user, _ in right.users()] == [add]
    with pytest.raises(KeyError, match="no operand 'left'"):
        add.operand("left")


@pytest.mark.parametrize(
    ("literal", "value"),
    [
        ("7 : i32", 7),
        ("255 : i8", -1),
        ("true", 1),
        ("3000000000 : index", 3000000000),
        ("-2.5e1 : f32", -25.0),
        ("0.1 : f16", 0.0999755859375),
        ("1.00390625 : bf16", 1.0),
        ("0xFF800000 : f32", -math.inf),
        ("1.0e10 : f16", math.inf),
        ("dense<3> : vector<2xi32>", (3, 3)),
        ("dense<[[1.5, 2.0], [0.0, -1.0]]> : vector<2x2xf32>", (1.5, 2.0, 0.0, -1.0)),
        ('dense<"0x0100FFFF"> : vector<2xi16>', (1, -1)),
    ],
)
def test_literals(literal, value):
    assert constant_of(asked(kernel(f"%it = arith.constant {literal}")).result) == value


TWO = "%two = spirv.Constant 2 : i32\n"
VARIABLE = TWO + '%v = spirv.Variable : !spirv.ptr<i32, Function>\nspirv.Store "Function" %v, %two : i32\n'
MAYBE_STORED = """%c = spirv.IEqual %n, %two : i32
spirv.mlir.selection {{
  spirv.BranchConditional %c, ^then, ^merge
^then:
  spirv.Store "Function" %v, {} : i32
  spirv.Branch ^merge
^merge:
  spirv.mlir.merge
}}
"""
PAIR = "%c = spirv.Constant dense<[1, 5]> : vector<2xi32>\n"
LOAD = '%it = spirv.Load "Function" %v : i32'


@pytest.mark.parametrize(
    ("body", "value"),
    [
        (TWO + "%it = spirv.IAdd %two, %two : i32", 4),
        (TWO + "%big = spirv.Constant 2147483647 : i32\n%it = spirv.IMul %big, %two : i32", -2),
        (TWO + "%m = spirv.Constant -7 : i32\n%it = spirv.SDiv %m, %two : i32", -3),
        (TWO + "%m = spirv.Constant -8 : i32\n%it = spirv.UDiv %m, %two : i32", 2147483644),
        (TWO + "%z = spirv.Constant 0 : i32\n%it = spirv.UDiv %two, %z : i32", None),
        (TWO + "%it = spirv.IAdd %two, %n : i32", None),
        (PAIR + "%it = spirv.IAdd %c, %c : vector<2xi32>", (2, 10)),
        (
            PAIR + "%it = spirv.CompositeExtract %c[1 : i32] : vector<2xi32>",
            5,
        ),
        ("%it = spirv.mlir.referenceof @fixed : i32", 9),
        ("%it = spirv.mlir.referenceof @open : i32", None),
        (VARIABLE + LOAD, 2),
        (VARIABLE + MAYBE_STORED.format("%two") + LOAD, 2),
        (VARIABLE + MAYBE_STORED.format("%n") + LOAD, None),
        (VARIABLE + "spirv.FunctionCall @other(%v) : (!spirv.ptr<i32, Function>) -> ()\n" + LOAD, None),
        ("%it = spirv.IAdd %it, %it : i32", None),
    ],
)
def test_what_is_computed_from_constants(body, value):
    beside = "spirv.SpecConstant @fixed = 9 : i32\nspirv.SpecConstant @open spec_id(0) = 9 : i32"
    assert constant_of(asked(in_spirv(body, beside)).result) == value


def test_a_long_chain_needs_no_recursion_and_follows_an_edit_at_its_start():
    chain = "".join(f"%v{number + 1} = arith.addi %v{number}, %one : index\n" for number in range(3000))
    analysis = analyse(kernel(constants(one=1, v0=5) + chain + "%it = arith.addi %v3000, %zero : index"))
    assert constant_of(op_defining(analysis, "it").result) == 3005
    start = op_defining(analysis, "v0").statement
    digit = Position(start.line, start.column + start.text.index("5"))
    analysis.edit(Range(digit, digit), "1")
    assert constant_of(op_defining(analysis, "it").result) == 3015


def test_an_edit_that_changes_no_range_spares_the_values_after_it(monkeypatch):
    chain = "".join(f"%v{number + 1} = arith.maxsi %v{number}, %i : index\n" for number in range(50))
    analysis = analyse(kernel("%v0 = arith.minsi %i, %i : index\n" + chain))
    before = range_of(op_defining(analysis, "v50").result)
    start = op_defining(analysis, "v0").statement
    column = start.column + start.text.index("min")
    analysis.edit(Range(Position(start.line, column), Position(start.line, column + 3)), "max")
    asked = []
    monkeypatch.setattr(ranges, "operation_of", lambda value: asked.append(value.name) or operation_of(value))
    assert range_of(op_defining(analysis, "v50").result) == before
    assert set(asked) == {"%v0", "%v1"}


@pytest.mark.parametrize("seed", range(3))
def test_after_an_edit_ranges_and_constants_are_those_of_a_fresh_open(seed):
    """An edit can close a circle through the loop, or open it."""
    rng = random.Random(seed)

    def line(number):
        known = ["%one", "%four", "%i", "%sum", *(f"%v{earlier}" for earlier in range(number)[-3:] for _ in "ab")]
        name = rng.choice(["addi", "minsi", "maxsi", "andi"])
        return f"%v{number} = arith.{name} {rng.choice(known)}, {rng.choice(known)} : index\n"

    def facts(analysis):
        values = [op_defining(analysis, f"v{number}").result for number in range(8)]
        return [(range_of(value), constant_of(value)) for value in values]

    loop = "%r = scf.for %k = %zero to %four step %one iter_args(%sum = %one) -> index {\n"
    body = "".join(map(line, range(8)))
    analysis = analyse(kernel(constants(one=1, four=4) + loop + body + "scf.yield %v5 : index\n}"))
    facts(analysis)
    for _ in range(40):
        number = rng.randrange(8)
        row = op_defining(analysis, f"v{number}").statement.line
        analysis.edit(Range(Position(row, 0), Position(row + 1, 0)), line(number))
        assert facts(analysis) == facts(analyse(analysis.source.text))


def test_one_graph_spans_the_regions():
    analysis = analyse(
        kernel("""%c = arith.cmpi eq, %i, %zero : index
            scf.for %k = %zero to %i step %i {
              scf.if %c {
                %inner = arith.addi %i, %i : index
              }
              %tail = arith.addi %i, %i : index
            }
            %after = arith.addi %i, %i : index""")
    )
    ops = [op_defining(analysis, name) for name in ("c", "inner", "tail", "after")]
    graph = flow_around(*ops[0])
    before, inner, tail, after = (graph.node_of(op.statement) for op in ops)
    assert graph.dominates(before, inner)
    assert not graph.dominates(inner, tail)
    assert not graph.dominates(tail, after)
    assert graph.post_dominators[inner] is tail
    assert [edge.source.branch.key for edge in graph.controls[inner]] == ["scf.if"]
    assert [edge.source.branch.key for edge in graph.controls[tail]] == ["scf.for"]
    assert after not in graph.controls


def guarded(test, then=True):
    use = "%it = arith.addi %i, %zero : index"
    return f"%c = arith.cmpi {test} : index\nscf.if %c {{\n{use * then}\n}} else {{\n{use * (not then)}\n}}"


@pytest.mark.parametrize(
    ("body", "interval", "uniformity"),
    [
        ("%it = arith.muli %i, %four : index", (0, 124), Uniformity.BY_THREAD),
        ("%it = arith.subi %four, %i : index", (-27, 4), Uniformity.BY_THREAD),
        ("%it = arith.remui %n, %four : index", (0, 3), Uniformity.UNIFORM),
        ("%it = arith.remsi %n, %four : index", (-3, 3), Uniformity.UNIFORM),
        ("%it = arith.divui %i, %many : index", (0, 0), Uniformity.UNIFORM),
        (
            "%b = arith.muli %i, %many : index\n%it = arith.index_cast %b : index to i8",
            (-128, 127),
            Uniformity.BY_THREAD,
        ),
        ("%it = gpu.block_id x upper_bound 10", (0, 9), Uniformity.UNIFORM),
        (guarded("ult, %i, %four"), (0, 3), Uniformity.BY_THREAD),
        (guarded("sgt, %four, %i", then=False), (4, 31), Uniformity.BY_THREAD),
        (guarded("eq, %i, %four"), (4, 4), Uniformity.UNIFORM),
        (
            "scf.for %k = %zero to %many step %four {\n%it = arith.addi %k, %zero : index\n}",
            (0, 96),
            Uniformity.UNIFORM,
        ),
        ("%it = memref.load %m[%i] : memref<32xi8>", (-128, 127), Uniformity.BY_THREAD),
        ("%it = memref.load %m[%four] : memref<32xi8>", (-128, 127), Uniformity.UNIFORM),
        (
            "%it = scf.for %k = %zero to %i step %four iter_args(%x = %zero) -> index {\nscf.yield %four : index\n}",
            (0, 4),
            Uniformity.BY_THREAD,
        ),
        (
            """%r = scf.while (%x = %zero) : (index) -> index {
              %c = arith.cmpi slt, %x, %many : index
              scf.condition(%c) %x : index
            } do {
            ^body(%y: index):
              %it = arith.addi %y, %four : index
              scf.yield %it : index
            }""",
            (4, 103),
            Uniformity.UNIFORM,
        ),
    ],
)
def test_range_and_uniformity(body, interval, uniformity):
    value = asked(kernel(constants(four=4, many=100) + body, "%n: index, %m: memref<32xi8>")).result
    assert (range_of(value), uniformity_of(value)) == (interval, uniformity)
