"""From a probe to the SPIR-V that a release makes of it, as a function that can be called with any bits.

The probe's operands are a kernel's arguments, and its result goes to an `arith.select`, which only marks it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import combinations, groupby
from typing import NamedTuple

from spv_lsp.dialect import releases
from spv_lsp.dialect.model import Dialect
from spv_lsp.generate.lowering.asking import ask
from spv_lsp.generate.lowering.questions import passes_for, rich_triple, types_of
from spv_lsp.generate.lowering.samples import samples
from spv_lsp.generate.miscompilation.driver import SUBGROUP_SIZE
from spv_lsp.generate.miscompilation.numbers import Shape, width_of
from spv_lsp.generate.miscompilation.probes import Probe
from spv_lsp.lowering.table import Case
from spv_lsp.lowering.type_classes import can_spell, hidden_classes, narrow_features, signature_of
from spv_lsp.miscompilation.table import MEMORY

_KERNEL = re.compile(r'(?ms)^( *)"spirv\.func"\(\).*?\n(?: *\^bb0\(([^\n]*)\):\n)?(.*?)^\1}')
_ARRAY = re.compile(
    r"!spirv\.ptr<!spirv\.struct<\(!spirv\.array<(\d+) x (vector<\w+>|\w+)(?:, stride=(\d+))?>.*?\)>, (\w+)>"
)
_BUILT_IN = re.compile(r'"spirv\.GlobalVariable"\(\).*built_in = "(\w+)"')


class Function(NamedTuple):
    """Its arguments are %0, %1 and so on. If it has a buffer, that is %0, and not among its `parameters`."""

    parameters: tuple[Shape, ...]
    body: str  # in generic form
    returned: str  # the value's name
    result: Shape | None
    buffer: str = ""  # the pointer's type
    array: str = ""  # what that points to: "32 x f32"
    built_ins: tuple[str, ...] = ()


class _Question(NamedTuple):
    probe: Probe
    case: Case
    target: str


def converted(probes: Iterable[Probe], release: int) -> Iterator[tuple[Probe, Case, Function]]:
    """For each choice of the narrow types that the target has, as far as the probe converts under it.

    What --convert-gpu-to-spirv does not take is tried again in a plain function, with its dialect's own pass.
    """
    spirv = releases.load(min(release, releases.NEWEST))
    for dialect, family in groupby(probes, lambda probe: probe.sample.op.partition(".")[0]):
        questions = [question for probe in family for question in _questions(probe, spirv)]
        functions: dict[_Question, Function] = {}
        if dialect not in ("math", "index"):
            functions |= _ask(release, ["--convert-gpu-to-spirv"], questions, is_kernel=True)
        if dialect not in ("arith", "memref", "gpu") and release <= releases.NEWEST:  # IREE lacks these passes
            passes = [*passes_for(dialect), "--convert-func-to-spirv", "--reconcile-unrealized-casts"]
            left = [question for question in questions if question not in functions]
            functions |= _ask(release, passes, left, is_kernel=False)
        yield from (
            (question.probe, question.case, functions[question]) for question in questions if question in functions
        )


def memory_ordered_by_barrier(release: int) -> list[str]:
    """The kinds of memory in the semantics of what gpu.barrier becomes. No run on a CPU can show that."""
    [barrier] = samples("gpu.barrier", "() -> ()", "$op")
    [(_, _, function)] = converted([Probe(barrier, tuple, result=MEMORY)], release)
    return re.findall(r"\b[A-Z]\w+Memory\b", function.body)


def _questions(probe: Probe, dialect: Dialect) -> Iterator[_Question]:
    sample, types = probe.sample, types_of(probe.sample.signature)
    signature = signature_of(sample.op, types.inputs, types.results, "shader")
    assert signature, sample
    relevant = sorted(narrow_features([*signature.classes, *hidden_classes(sample.op, signature.classes)]))
    possible = [name for name in relevant if can_spell(dialect, name)]
    limits = f"#spirv.resource_limits<subgroup_size = {SUBGROUP_SIZE}>"
    for had in (chosen for count in range(len(possible) + 1) for chosen in combinations(possible, count)):
        case = Case("shader", sample.words, str(signature), frozenset(relevant).difference(had))
        yield _Question(probe, case, f"#spirv.target_env<{rich_triple(dialect, 'shader', had)}, {limits}>")


def _ask(release: int, passes: list[str], questions: list[_Question], is_kernel: bool) -> dict[_Question, Function]:
    spelt = [(question, spelling) for question in questions for spelling in question.probe.sample.spellings]
    answers = ask(release, passes, [_module(question, spelling, is_kernel) for question, spelling in spelt])
    functions = (answer and _function_in(answer.output) for answer in answers)
    return {question: function for (question, _), function in zip(spelt, functions, strict=True) if function}


def _module(question: _Question, body: str, is_kernel: bool) -> str:
    """The text after the word `module`."""
    probe, types = question.probe, types_of(question.probe.sample.signature)
    arguments = [f"%{number}: {type_}" for number, type_ in enumerate(types.inputs)]
    if probe.result != MEMORY:
        result = types.results[probe.result]
        arguments += ["%mark: i1", f"%other: {result}"]
        body += f"\n%marked = arith.select %mark, %r#{probe.result}, %other : {result}"
    function = f"func.func @probe({', '.join(arguments)}) {{\n{body}\nreturn\n}}"
    if is_kernel:
        abi = "spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>"
        kernel = f"gpu.func @probe({', '.join(arguments)}) kernel attributes {{{abi}}} {{\n{body}\ngpu.return\n}}"
        function = f"gpu.module @kernels {{\n{kernel}\n}}"
    return f"attributes {{gpu.container_module, spirv.target_env = {question.target}}} {{\n{function}\n}}"


def _function_in(output: str) -> Function | None:
    kernel = _KERNEL.search(output)
    if kernel is None or re.search(r'"(?!spirv\.)[\w.]+"\(', kernel[3]):  # some op is left
        return None
    # The values are numbered afresh, so that equal functions have equal texts, and are run only once.
    numbers: dict[str, int] = {}
    text = re.sub(
        r"%\w+", lambda name: f"%{numbers.setdefault(name[0], len(numbers))}", f"{kernel[2] or ''}\n{kernel[3]}"
    )
    arguments, *lines, _ = (line.strip() for line in text.splitlines())
    types = re.split(r"(?:^|, )%\d+: ", arguments)[1:]
    returned, result = "", None
    if mark := re.match(rf'%\d+ = "spirv\.Select"\(%{len(types) - 2}, (\S+), ', lines[-1]):
        returned, result, types, lines = mark[1], Shape.of(types[-1]), types[:-2], lines[:-1]
    body, built_ins = "\n".join(lines), tuple(_BUILT_IN.findall(output))
    array = _ARRAY.fullmatch(types[0]) if types else None
    if array is None:
        return Function(tuple(map(Shape.of, types)), body, returned, result, built_ins=built_ins)
    # Only a storage buffer can be filled and read by the host, so it stands in for every storage class.
    length, element, stride, storage_class = array.groups()
    stride = stride or Shape.of(element).length * width_of(Shape.of(element).scalar) // 8
    buffer = f"!spirv.ptr<!spirv.struct<(!spirv.array<{length} x {element}, stride={stride}> [0])>, StorageBuffer>"
    body = body.replace(types[0], buffer).replace(f", {storage_class}>", ", StorageBuffer>")
    return Function(tuple(map(Shape.of, types[1:])), body, returned, result, buffer, f"{length} x {element}")
