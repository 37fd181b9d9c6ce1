"""Run the user's mlir-opt on a text, and place what it says, and what we find in its result, in that text."""

from __future__ import annotations

import os
import re
import signal
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from spv_lsp.analysis import Analysis
from spv_lsp.checks.codes.logs import COMPILER_ERROR
from spv_lsp.compiler.process import CannotRun, Compiler, Finished, find_program, folders_to_search, run
from spv_lsp.compiler.source_map import Mapped, mapped, origin_in, without_own_locations
from spv_lsp.options import Options
from spv_lsp.pipeline.model import Pass, Pipeline
from spv_lsp.pipeline.passes import GPU_TO_SPIRV, KNOWN, LOWER_ABI, UPDATE_VCE
from spv_lsp.reports.minimal_triple import modules_of
from spv_lsp.reports.pipeline import NoPipeline, pipeline_to_spirv
from spv_lsp.syntax.logs import errors_among
from spv_lsp.text.diagnostic import Diagnostic, Severity
from spv_lsp.text.source import Position, Range, Source
from spv_lsp.text.spelling import shortened

_USUAL_PASSES = Pipeline(
    (Pass(GPU_TO_SPIRV), *(Pass(name, anchors=("spirv.module",)) for name in (LOWER_ABI, UPDATE_VCE)))
)
_MOST_ERRORS = 100
_LONGEST_MESSAGE = 1000
_ADVICE = "; name yours with --mlir-opt, or in the editor with the setting mlirOpt or toolsPath"
_unknown_pass = re.compile(r"'([^'\n]+)' does not refer to a registered pass").search
_llvm_version = re.compile(r"LLVM version (\d{1,3})\.").search
_word = re.compile(r'"[^"]*"|[%@^#!]?[\w$.-]+|\S').match


@dataclass(frozen=True)
class Order:
    """All that a run takes from an analysis. The run can then go on a thread of its own while the text changes."""

    text: str
    options: Options
    release: int
    pipeline: Pipeline | NoPipeline
    is_split: bool
    said_already: frozenset[tuple[str, int]]  # the code and the line of each of the text's own diagnostics

    @staticmethod
    def of(analysis: Analysis) -> Order:
        said = frozenset((diagnostic.code, diagnostic.range.start.line) for diagnostic in analysis.diagnostics())
        is_split = len(analysis.document.chunks) > 1
        return Order(
            analysis.source.text, analysis.options, analysis.release, pipeline_to_spirv(analysis), is_split, said
        )


@dataclass(frozen=True)
class Lowered:
    pipeline: Pipeline  # as it was run
    text: str  # each spirv.module of the result, ready to serialize; empty if the compiler failed
    origins: list[int | None]  # for each of its lines, the line of the source
    diagnostics: list[Diagnostic]  # placed in the source
    remark: str = ""


def lower(order: Order, compiler: Compiler, cancelled: threading.Event) -> Lowered:
    """Raises CannotRun if the compiler gives neither a result nor an error in the text."""
    program = find_program(compiler.program, folders_to_search(compiler.tools), _ADVICE)
    name, source = os.path.basename(program), Source(order.text)
    if isinstance(order.pipeline, Pipeline):
        pipeline, remark = order.pipeline, ""
    else:  # the user's compiler may know better
        pipeline = order.pipeline.attempt or _USUAL_PASSES
        remark = f"the usual passes were run, since no pipeline was found: {order.pipeline.reason}"
    finished = _run(program, pipeline, order, compiler.seconds, cancelled)
    if finished.code and (unknown := _unknown_pass(finished.messages)) and unknown[1] == UPDATE_VCE:  # as in iree-opt
        pipeline = replace(pipeline, passes=tuple(member for member in pipeline.passes if member.name != UPDATE_VCE))
        remark = f"{name} has no --{UPDATE_VCE}, so that pass was left out; the result has no 'requires' yet"
        finished = _run(program, pipeline, order, compiler.seconds, cancelled)
    if finished.code:
        other_release = _of_other_release(program, order, compiler.seconds, cancelled) if finished.code == 1 else ""
        errors = _errors_of(finished, name, source, other_release)
        return Lowered(pipeline, "", [], errors, "; ".join(filter(None, [remark, other_release])))
    output = mapped(finished.output)
    options = replace(order.options, pipeline=None, follows_run_lines=False)
    with closing(Analysis("".join(f"{line}\n" for line in output.lines), options)) as result:
        spans = [range(module.line, module.end.line + 1) for module in modules_of(result)]
        if not spans:
            raise CannotRun(f"{name} left no spirv.module after the passes {shortened(str(pipeline), 300)}")
        findings = list(_findings_in(result, spans, output, source, order.said_already))
    shown = _modules_alone(output, spans)
    origins = [origin.line if origin else None for origin in shown.origins]
    return Lowered(pipeline, "".join(f"{line}\n" for line in shown.lines), origins, findings, remark)


def _run(program: str, pipeline: Pipeline, order: Order, seconds: float, cancelled: threading.Event) -> Finished:
    flags = ["--allow-unregistered-dialect", "--mlir-print-debuginfo", "--mlir-print-local-scope"]
    flags += ["--split-input-file"] * order.is_split
    command = [program, "-", f"--pass-pipeline={pipeline}", *flags]
    text = re.sub(r"\A// -----", "//", without_own_locations(order.text))  # mlir-opt misreads a marker there
    return run(command, text, seconds, cancelled)


def _of_other_release(program: str, order: Order, seconds: float, cancelled: threading.Event) -> str:
    """A likely cause of a failure: what converts, and by which passes, differs between releases."""
    version = _llvm_version(run([program, "--version"], "", seconds, cancelled).output)
    if version is None or int(version[1]) == order.release:
        return ""
    return (
        f"{os.path.basename(program)} is of MLIR {version[1]}, but the file is read as MLIR {order.release}; "
        "set mlirVersion, or give --mlir-version"
    )


def _errors_of(finished: Finished, name: str, source: Source, other_release: str) -> list[Diagnostic]:
    if unknown := _unknown_pass(finished.messages):
        is_of_llvm = unknown[1] in KNOWN and name != "mlir-opt"  # iree-opt, for one, converts no math op by itself
        way = "name LLVM's own mlir-opt, or give" if is_of_llvm else "give"
        advice = (
            other_release if other_release and name == "mlir-opt" else f"{way} the passes that it has as the pipeline"
        )
        raise CannotRun(f"{name} has no pass {shortened(unknown[1])}; {advice}")
    errors: dict[Diagnostic, None] = {}
    for error in errors_among(finished.messages) if finished.code == 1 else ():
        if len(errors) == _MOST_ERRORS:
            break
        where = _word_at(source, origin_in(finished.messages[error.start : error.end]))
        message = f"{name}: {shortened(error.text, _LONGEST_MESSAGE)}"
        errors[Diagnostic(COMPILER_ERROR.name, Severity.ERROR, message, where)] = None
    if errors:
        return list(errors)
    lines = (line.strip() for line in finished.messages.splitlines())
    first_words = shortened(next(filter(None, lines), "it said nothing"), _LONGEST_MESSAGE)
    is_crash = finished.code < 0
    how = f"crashed ({signal.strsignal(-finished.code)})" if is_crash else f"failed with exit code {finished.code}"
    raise CannotRun(f"{name} {how}: {first_words}")


def _findings_in(
    result: Analysis, modules: list[range], output: Mapped, source: Source, said: frozenset[tuple[str, int]]
) -> Iterator[Diagnostic]:
    """Errors and warnings. One op of the source often becomes several with one fault, and is marked once."""
    marked: set[tuple[str, Range]] = set()
    in_modules = {line for module in modules for line in module}
    for diagnostic in result.diagnostics():
        line = diagnostic.range.start.line
        if diagnostic.severity in (Severity.ERROR, Severity.WARNING) and line in in_modules:
            where = _word_at(source, _nearest_origin(output, line))
            if (diagnostic.code, where.start.line) not in said and (diagnostic.message, where) not in marked:
                marked.add((diagnostic.message, where))
                message = f"in the lowered SPIR-V, {diagnostic.message}"
                yield Diagnostic(diagnostic.code, diagnostic.severity, message, where, citation=diagnostic.citation)


def _nearest_origin(output: Mapped, line: int) -> Position | None:
    """A pass can make an op with no location. It goes with the line above."""
    return next((origin for row in range(line, -1, -1) if (origin := output.origins[row])), None)


def _word_at(source: Source, position: Position | None) -> Range:
    start = source.clamp(position or Position(0, 0))
    word = _word(source.line(start.line), start.column)
    return Range(start, Position(start.line, word.end() if word else start.column))


def _modules_alone(output: Mapped, modules: list[range]) -> Mapped:
    alone = Mapped([], [])
    for module in modules:
        if alone.lines:
            alone.lines.append("// -----")
            alone.origins.append(None)
        first = output.lines[module.start]
        margin = first[: len(first) - len(first.lstrip())]
        alone.lines.extend(output.lines[line].removeprefix(margin) for line in module)
        alone.origins.extend(output.origins[line] for line in module)
    return alone
