"""Ask trunk about the samples, and write down only what differs from the last release.

IREE's `iree-opt` has few of MLIR's conversions as passes. But `--convert-gpu-to-spirv` holds the patterns of several
dialects, so their samples go into a kernel, and IREE's own conversion holds those of `math`. The other dialects
cannot be asked, and keep the answers of the last release.
"""

from __future__ import annotations

from collections import defaultdict

from spv_lsp.dialect import jsonlines, releases
from spv_lsp.generate.lowering.asking import ask
from spv_lsp.generate.lowering.questions import outcome_of, questions
from spv_lsp.generate.lowering.tables import SAMPLES, rows_of
from spv_lsp.lowering.table import Case, Outcome, entry_of

_IN_A_KERNEL = "--convert-gpu-to-spirv"
PASSES = dict.fromkeys(("gpu", "arith", "vector", "memref"), _IN_A_KERNEL) | {"math": "--iree-convert-to-spirv"}


def changes_of(dialect: str) -> str:
    trunk, in_kernel = releases.load(releases.TRUNK), PASSES[dialect] == _IN_A_KERNEL
    asked = [question for sample in SAMPLES[dialect]() for question in questions(sample, trunk, in_kernel)]
    answers = ask(releases.TRUNK, [PASSES[dialect]], [question.module for question in asked])
    outcomes: dict[str, dict[Case, Outcome]] = defaultdict(dict)
    for question, answer in zip(asked, answers, strict=True):
        op = question.sample.op
        if answer and not _is_due_to_the_kernel(op, outcome := outcome_of(op, answer, in_kernel)):
            outcomes[op].setdefault(question.case, outcome)
    rows = []
    for op in sorted(outcomes):
        before = entry.outcomes if (entry := entry_of(op, releases.NEWEST)) else {}
        if changed := {(case, releases.TRUNK): new for case, new in outcomes[op].items() if before.get(case) != new}:
            rows += [{"op": op}, *rows_of(changed)]
    return jsonlines.dumps(rows)


def _is_due_to_the_kernel(op: str, outcome: Outcome) -> bool:
    """A kernel cannot take every argument that a function can, and returns nothing, so unused results may vanish."""
    if outcome.failure:
        return outcome.becomes == ("func",)
    return op == "vector.to_elements" and not outcome.becomes
