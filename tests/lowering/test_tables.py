"""The generated tables: that they are whole and fresh, and that what we conclude from them is what mlir-opt does."""

import random
from collections import defaultdict
from functools import cache

import pytest
from marks import analyse
from tools import llvm_tool

from spv_lsp.dialect import releases, source_dialects
from spv_lsp.generate.lowering.questions import Question, module_of, questions, rich_triple
from spv_lsp.generate.lowering.tables import RELEASES, SAMPLES, answered
from spv_lsp.lowering.advice import IMPOSSIBLE, PARTS, REWRITTEN
from spv_lsp.lowering.lookup import refusal_by_name
from spv_lsp.lowering.table import DIALECTS, asked_ops, entry_of
from spv_lsp.pipeline.passes import REWRITES
from spv_lsp.targets.triple import Triple


def ops_of(release):
    dialect = releases.load(release)
    return [op for name in source_dialects.NAMES for op in source_dialects.source_ops(dialect, name)]


@pytest.mark.parametrize("release", [*RELEASES, releases.TRUNK])
def test_every_op_has_a_verdict(release):
    def has_verdict(op):
        entry = entry_of(op, release)
        return op in PARTS or (entry and entry.ever_converts) or refusal_by_name(op, releases.load(release))

    assert [op for op in ops_of(release) if not has_verdict(op)] == []


def test_what_is_written_by_hand_names_real_ops():
    real = {op for release in (*RELEASES, releases.TRUNK) for op in ops_of(release)} | {"affine.yield"}
    assert {*PARTS, *IMPOSSIBLE, *REWRITTEN} - real == set()


def test_no_op_that_is_called_impossible_converts():
    asked = {op for name in DIALECTS for op in asked_ops(name)}
    entries = (entry_of(op, release) for op in asked & IMPOSSIBLE.keys() for release in RELEASES)
    assert not any(entry.ever_converts for entry in entries if entry)


@cache
def samples_by_op(dialect):
    by_op = defaultdict(list)
    for sample in SAMPLES[dialect]():
        by_op[sample.op].append(sample)
    return by_op


def some_samples(dialect, rng, count):
    """Every op is as likely as any other, however many samples it has."""
    by_op = samples_by_op(dialect)
    return [rng.choice(by_op[op]) for op in rng.sample(sorted(by_op), min(count, len(by_op)))]


@pytest.mark.parametrize(("release", "count"), [(22, 100), (19, 5)])
def test_the_tables_are_fresh(release, count):
    llvm_tool("mlir-opt", release)
    rng, spirv, stale = random.Random(release), releases.load(release), []
    for dialect in DIALECTS:
        asked = [question for sample in some_samples(dialect, rng, count) for question in questions(sample, spirv)]
        for question, outcome in answered(asked, dialect, release):
            kept = entry_of(question.sample.op, release).outcomes[question.case]
            # Samples of one class agree on whether they convert, but a shortcut may spare one of them an op.
            if bool(kept.failure) != bool(outcome.failure):
                stale.append((question.sample, question.case, kept, outcome))
    assert stale == []


def poorer_target(spirv, rng):
    side = rng.choice(["shader", "kernel"])
    narrow = (
        "Int8",
        "Int16",
        "Float16",
        *(["StorageBuffer8BitAccess", "StorageBuffer16BitAccess"] * (side == "shader")),
    )
    rich = rich_triple(spirv, side, narrow)
    capabilities = [name for name in rich.capabilities if name in ("Shader", "Kernel") or rng.random() < 0.7]
    extensions = [name for name in (*rich.extensions, "SPV_KHR_8bit_storage") if rng.random() < 0.7]
    version = rng.choice([(1, 0), (1, 3), (1, 6), (1, 6)])
    return Triple(spirv, False, version, tuple(capabilities), tuple(extensions))


def disagreements(dialect, samples, rng, release=22):
    """Each sample under a random target: we object to it just when mlir-opt does not convert it."""
    spirv = releases.load(release)
    asked = [
        Question(sample, None, module_of(sample, spelling, poorer_target(spirv, rng)))
        for sample in samples
        for spelling in sample.spellings
    ]
    for question, outcome in answered(asked, dialect, release):
        text = f"module {question.module}"
        if dialect != "gpu":  # only in a gpu.module must every op convert
            text = text.replace("{\nfunc.func @sample", "{\ngpu.module @kernels {\nfunc.func @sample") + "\n}"
        found = analyse(text, release=release).diagnostics()
        said = [one.message for one in found if one.severity == "error" or one.code == "needs-earlier-pass"]
        said = [message for message in said if "gpu.module gets" not in message or dialect == "gpu"]
        if bool(said) != bool(outcome.failure):
            yield f"{text}\nmlir-opt: {outcome}\nwe: {said}"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_we_object_just_when_mlir_opt_does(dialect):
    llvm_tool("mlir-opt")
    rng = random.Random(0)
    samples = some_samples(dialect, rng, 100)
    assert "\n\n".join(disagreements(dialect, samples, rng)) == ""


def test_the_tables_name_only_passes_that_messages_advise():
    entries = (entry_of(op, release) for release in (17, 22) for dialect in DIALECTS for op in asked_ops(dialect))
    named = {entry.earlier_pass.lstrip("-") for entry in entries if entry and entry.earlier_pass}
    assert "lower-affine" in named
    assert named <= {name for name, rewrite in REWRITES.items() if rewrite.is_advised}
