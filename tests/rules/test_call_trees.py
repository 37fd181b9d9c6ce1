"""Many entry points over one chain of calls. These count work; they do not time it."""

import cProfile
import pstats

from gpu_kernels import kernel
from marks import analyse

from spv_lsp.checks.engine.checker import Checker
from spv_lsp.reports.module import as_json
from spv_lsp.semantics.graphs import strong_components
from spv_lsp.text.source import Position, Range


def chain(size, interface=", @v"):
    call = "spirv.FunctionCall @f{}() : () -> ()".format
    lines = [
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.4, [Shader], []> {",
        "spirv.GlobalVariable @v : !spirv.ptr<f32, Private>",
        'spirv.func @f0() "None" {',
        "%p = spirv.mlir.addressof @v : !spirv.ptr<f32, Private>",
        '%x = spirv.Load "Private" %p : f32',
        "spirv.Return\n}",
        *(f'spirv.func @f{n + 1}() "None" {{\n{call(n)}\nspirv.Return\n}}' for n in range(size)),
        *(f'spirv.func @e{n}() "None" {{\n{call(size)}\nspirv.Return\n}}' for n in range(size)),
        *(f'spirv.EntryPoint "Vertex" @e{n}{interface}' for n in range(size)),
        "}",
    ]
    return "\n".join(lines)


def reads(analysis):
    return sum(map(len, analysis.checker.dependencies.read_by.values()))


def test_the_work_grows_linearly():
    for interface, slips in ((", @v", 0), ("", 1)):
        small, large = analyse(chain(50, interface)), analyse(chain(200, interface))
        assert len(large.diagnostics()) == 200 * slips
        assert reads(large) < 4.5 * reads(small)


def test_a_warning_in_each_function_of_a_chain_costs_the_same_however_deep_it_lies():
    def calls_made(size):
        text = chain(size).replace("spirv.FunctionCall", "spirv.EmitVertex\nspirv.FunctionCall")
        with cProfile.Profile() as profile:
            warnings = [found for found in analyse(text).diagnostics() if "reaches it" in found.message]
        assert len(warnings) == 2 * size
        assert max(len(found.notes) for found in warnings) == 9
        return pstats.Stats(profile).total_calls

    calls_made(10)  # loads the dialect
    assert calls_made(400) < 4.5 * calls_made(100)


def test_another_use_of_a_variable_checks_no_entry_point_again(monkeypatch):
    analysis, checked, check = analyse(chain(20)), [], Checker._check
    monkeypatch.setattr(Checker, "_check", lambda self, ops, visited: checked.extend(ops) or check(self, ops, visited))
    analysis.edit(Range(Position(4, 0), Position(4, 0)), '%y = spirv.Load "Private" %p : f32\n')
    assert analysis.diagnostics() == []
    assert "Load" in {op.parsed.key for op in checked}
    assert "EntryPoint" not in {op.parsed.key for op in checked}


def test_circles_come_after_what_they_lead_to():
    edges = {"a": "b", "b": "cd", "c": "bx", "d": "e", "e": "e", "f": "ad"}
    assert strong_components(edges) == [("e",), ("d",), ("b", "c"), ("a",), ("f",)]


def test_a_long_circle_needs_no_recursion():
    assert strong_components({n: [(n + 1) % 20_000] for n in range(20_000)}) == [tuple(range(20_000))]


def test_the_report_for_the_host_walks_a_shared_chain_once():
    def calls_made(size):
        block, constant = "!spirv.struct<(f32 [0]), Block>", "spirv.SpecConstant @n spec_id(7) = 1 : i32"
        text = chain(size).replace("<f32, Private>", f"<{block}, StorageBuffer>")
        text = text.replace("spirv.GlobalVariable @v", f"{constant}\nspirv.GlobalVariable @v bind(0, 0)")
        text = text.replace('"Private" %p : f32', f'"StorageBuffer" %p : {block}\n%n = spirv.mlir.referenceof @n : i32')
        analysis = analyse(text)
        with cProfile.Profile() as profile:
            entries = as_json(analysis)["modules"][0]["entry_points"]
        found = [(one["bindings"][0]["access"], one["specialization_constants"][0]["id"]) for one in entries]
        assert found == [("read", 7)] * size
        return pstats.Stats(profile).total_calls

    calls_made(10)  # loads the tables
    assert calls_made(400) < 4.5 * calls_made(100)


def test_a_kernel_of_another_dialect_has_the_constants_of_its_callees():
    helper = """spirv.SpecConstant @n spec_id(3) = 1 : i32
        spirv.func @h() "None" {\n%n = spirv.mlir.referenceof @n : i32\nspirv.Return\n}"""
    (module,) = as_json(analyse(kernel("spirv.FunctionCall @h() : () -> ()", beside=helper)))["gpu_modules"]
    assert [constant["id"] for constant in module["entry_points"][0]["specialization_constants"]] == [3]
