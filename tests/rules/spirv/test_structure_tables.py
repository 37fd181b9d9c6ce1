"""The tables of execution modes, and random control flow, against spirv-val."""

import random
from itertools import count

from marks import analyse
from validator import complaints

from spv_lsp.dialect.releases import NEWEST, load
from spv_lsp.spec import execution_modes, khronos

NEEDED = {
    "Vertex": [],
    "TessellationControl": [],
    "Geometry": ["InputPoints", "OutputPoints"],
    "Fragment": ["OriginUpperLeft"],
    "GLCompute": [],
    "Kernel": [],
    "MeshEXT": ["OutputPoints", "OutputVertices", "OutputPrimitivesEXT"],
}
MODE_CODES = {"misplaced-execution-mode", "conflicting-execution-modes", "missing-execution-mode"}
FLOW_CODES = {"unstructured-branch", "invalid-branch", "unwritable-op", "unwritable-block-argument"}


def disagreements(texts, codes):
    said = complaints(texts)
    assert 0.2 < sum(map(bool, said)) / len(texts) < 0.8
    found = ([one.message for one in analyse(text).diagnostics() if one.code in codes] for text in texts)
    return [each for each in zip(texts, said, found, strict=True) if bool(each[1]) != bool(each[2])]


def with_modes(model, modes):
    """A module that requires all that its model and modes need."""
    dialect, entries = load(NEWEST), [khronos.enumerant("ExecutionMode", mode) for mode in modes]
    capabilities, extensions = ["Shader", "Kernel", "Geometry", "Tessellation", "MeshShadingEXT"], []
    for entry in entries:
        capabilities += filter(None, (khronos.spelling_in(dialect, "Capability", one) for one in entry.capabilities))
    for entry in entries + [khronos.enumerant("Capability", one) for one in capabilities]:
        extensions += [one for one in entry.extensions if one in dialect.enums["Extension"].cases]
    values = {mode: ", 4" * len(entry.parameters) for mode, entry in zip(modes, entries, strict=True)}
    lines = [f'spirv.ExecutionMode @main "{mode}"{values[mode]}' for mode in modes]
    triple = f"#spirv.vce<v1.4, [{', '.join(dict.fromkeys(capabilities))}], [{', '.join(dict.fromkeys(extensions))}]>"
    body = "\n".join(['spirv.func @main() "None" { spirv.Return }', f'spirv.EntryPoint "{model}" @main', *lines])
    return f"spirv.module Logical GLSL450 requires {triple} {{\n{body}\n}}"


def test_each_mode_with_a_model_that_suits_it_one_that_does_not_and_a_rival():
    chosen, texts = random.Random(0), []
    modes = [mode for mode in load(NEWEST).enums["ExecutionMode"].cases if mode in execution_modes.MODELS]
    for mode in (mode for mode in modes if not mode.endswith("Id")):
        question = execution_modes.QUESTIONS.get(mode, mode)
        suited = chosen.choice([model for model in NEEDED if model in execution_modes.MODELS[mode]])
        unsuited = chosen.choice([model for model in NEEDED if model not in execution_modes.MODELS[mode]])
        rivals = [one for one in modes if one != mode and execution_modes.QUESTIONS.get(one) == question]
        others = [one for one in NEEDED[suited] if one != mode and one not in rivals]
        texts += [with_modes(suited, [*others, mode]), with_modes(unsuited, [*NEEDED[unsuited], mode])]
        texts += [with_modes(suited, [*others, mode, rival]) for rival in rivals[:1]]
    assert disagreements(texts, MODE_CODES) == []


class RandomFlow:
    """Regions that MLIR's verifier accepts, and whose branches mostly go forwards."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count()

    def module(self):
        model, capability = self.random.choice([("GLCompute", "Shader")] * 3 + [("Kernel", "Kernel")])
        models = "Logical GLSL450" if capability == "Shader" else "Logical OpenCL"
        triple = f"#spirv.vce<v1.{self.random.choice('336')}, [{capability}], []>"
        lines = [
            f"spirv.module {models} requires {triple} {{",
            'spirv.func @f(%n: i32, %c: i1) "None" {',
            *self.region("func", 0, has_result=False),
            '}\nspirv.func @main() "None" { spirv.Return }',
            f'spirv.EntryPoint "{model}" @main\n}}',
        ]
        return "\n".join(lines)

    def region(self, kind, depth, has_result):
        size = self.random.randint(1, 4) + {"func": 0, "selection": 1, "loop": 2}[kind]
        labels = [f"^b{next(self.numbers)}" for _ in range(size)]
        with_argument = {label for label in labels[kind != "loop" :] if self.random.random() < 0.25}

        def edge(label, value):
            return f"{label}({value} : i32)" if label in with_argument else label

        lines = [f"spirv.Branch {edge(labels[0], '%n')}"] if kind == "loop" else []
        for index, label in enumerate(labels):
            value = f"%v{next(self.numbers)}" if label in with_argument else "%n"
            if index or kind == "loop":
                lines.append(f"{label}({value}: i32):" if label in with_argument else f"{label}:")
            if index == size - 1:
                merge = f"spirv.mlir.merge {value} : i32" if has_result else "spirv.mlir.merge"
                return [*lines, "spirv.Return" if kind == "func" else merge]
            if depth < 2 and self.random.random() < (0.9 if depth == index == 0 else 0.12):
                inner, yields = self.random.choice(["loop", "selection"]), self.random.random() < 0.4
                value = f"%v{next(self.numbers)}" if yields else value
                head = f"{value} = spirv.mlir.{inner} -> i32 {{" if yields else f"spirv.mlir.{inner} {{"
                lines += [head, *self.region(inner, depth + 1, yields), "}"]
            targets = [edge(self.target(labels, index), value) for _ in range(self.random.randint(2, 5))]
            if kind == "loop" and index == size - 2:
                lines.append(self.branch([edge(labels[0], value), targets[0]], switches=0, forks=0.4))
            elif self.random.random() < 0.03:
                lines.append("spirv.Return")
            elif kind == "selection" and not index:
                lines.append(self.branch(targets, switches=0.5, forks=0.97))
            else:
                lines.append(self.branch(targets, switches=0.02, forks=0.1 if kind == "func" else 0.4))
        raise AssertionError

    def target(self, labels, index):
        choices = labels[index + 1 :] if self.random.random() < 0.95 else labels[1:]
        return self.random.choice(choices) if self.random.random() < 0.6 else choices[0]

    def branch(self, targets, switches, forks):
        chance = self.random.random()
        if chance < switches:
            cases = "".join(f", {number}: {target}" for number, target in enumerate(targets[1:]))
            return f"spirv.Switch %n : i32, [default: {targets[0]}{cases}]"
        if chance < forks:
            return f"spirv.BranchConditional %c, {targets[0]}, {targets[1]}"
        return f"spirv.Branch {targets[0]}"


def test_random_control_flow():
    flow = RandomFlow(seed=0)
    assert disagreements([flow.module() for _ in range(120)], FLOW_CODES) == []
