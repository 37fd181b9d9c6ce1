"""Ask each release about each sample of a dialect, and write the answers as one table."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from spv_lsp.dialect import jsonlines, releases
from spv_lsp.generate.lowering import control_samples, memory_samples, scalar_samples
from spv_lsp.generate.lowering.asking import ask
from spv_lsp.generate.lowering.gpu_samples import gpu
from spv_lsp.generate.lowering.questions import Question, outcome_of, passes_for, questions
from spv_lsp.generate.lowering.samples import Sample
from spv_lsp.generate.lowering.vector_samples import vector
from spv_lsp.lowering.table import FIRST_RELEASE, Case, Outcome, spell_case
from spv_lsp.lowering.type_classes import SIDES

RELEASES = tuple(release for release in releases.RELEASES if FIRST_RELEASE <= release <= releases.NEWEST)
SAMPLES: dict[str, Callable[[], Iterable[Sample]]] = {
    "gpu": gpu,
    "arith": scalar_samples.arith,
    "math": scalar_samples.math,
    "vector": vector,
    "memref": memory_samples.memref,
    "scf": control_samples.scf,
    "cf": control_samples.cf,
    "index": scalar_samples.index,
    "complex": scalar_samples.complex_,
    "ub": scalar_samples.ub,
    "func": control_samples.func,
    "affine": memory_samples.affine,
}
# The passes that messages advise for what no conversion takes, best first.
_EARLIER_PASSES = {
    "arith": ["--arith-expand"],
    "math": ["--math-expand-ops"],
    "complex": ["--convert-complex-to-standard"],
    "memref": ["--fold-memref-alias-ops"],
    "scf": ["--scf-forall-to-for", "--scf-parallel-for-to-nested-fors", "--canonicalize"],
    "affine": ["--lower-affine"],
}
_RARE_TYPE = re.compile(r"(?:f8|bf16|i4)\b")  # nearly every op refuses these, and no pass helps


def answered(asked: list[Question], dialect: str, release: int) -> Iterator[tuple[Question, Outcome]]:
    """Leaves out what the release cannot read, such as an op that it lacks."""
    answers = ask(release, passes_for(dialect), [question.module for question in asked])
    for question, answer in zip(asked, answers, strict=True):
        if answer:
            yield question, outcome_of(question.sample.op, answer)


def table_of(dialect: str, of_releases: Iterable[int] = RELEASES) -> str:
    samples = list(SAMPLES[dialect]())
    outcomes: dict[str, dict[tuple[Case, int], Outcome]] = defaultdict(dict)
    earlier: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for release in of_releases:
        spirv = releases.load(release)
        asked = [question for sample in samples for question in questions(sample, spirv)]
        first: dict[str, Question] = {}
        for question, outcome in answered(asked, dialect, release):
            op = question.sample.op
            outcomes[op].setdefault((question.case, release), outcome)
            if outcome.failure == "refused" and not _RARE_TYPE.search(question.case.types):
                first.setdefault(op, question)
        for op, name in _earlier_passes(dialect, release, first):
            earlier[op][name].append(release)
    rows = []
    for op in sorted(outcomes):
        rows += [jsonlines.sparse(op=op, after=earlier.get(op)), *rows_of(outcomes[op])]
    return jsonlines.dumps(rows)


def _earlier_passes(dialect: str, release: int, refused: dict[str, Question]) -> Iterator[tuple[str, str]]:
    """Each op with the first pass that rewrites its refused sample."""
    pending = dict(refused)
    for name in _EARLIER_PASSES.get(dialect, ()):
        answers = ask(release, [name], [question.module for question in pending.values()])
        for op, answer in zip(list(pending), answers, strict=True):
            if answer and answer.output and f'"{op}"(' not in answer.output:
                del pending[op]
                yield op, name


def rows_of(outcomes: dict[tuple[Case, int], Outcome]) -> Iterator[jsonlines.Row]:
    """Few rows: what differs only in its release, then in its side, its types or its words, is merged."""
    facts: list[tuple[object, ...]] = [
        (outcome, " ".join(sorted(case.words)), spell_case(case), case.side, release)
        for (case, release), outcome in outcomes.items()
    ]
    for outcome, words, types, sides, of_releases in merged(facts):
        assert isinstance(outcome, Outcome)
        only = None if sides == SIDES else sides
        yield jsonlines.sparse(case=words, releases=of_releases, sides=only, **outcome._asdict(), types=types)


def merged(facts: list[tuple[object, ...]]) -> list[tuple[object, ...]]:
    """Facts that differ in only one column become one, with a tuple there: from the last column to the second."""
    for column in reversed(range(1, len(facts[0]))):
        groups: dict[tuple[object, ...], list[object]] = defaultdict(list)
        for fact in facts:
            groups[(*fact[:column], *fact[column + 1 :])].append(fact[column])
        facts = [(*rest[:column], tuple(values), *rest[column:]) for rest, values in groups.items()]
    return facts
