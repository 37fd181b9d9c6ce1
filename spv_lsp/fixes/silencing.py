"""The quick fixes that write an `expected-error` or an `ignore` comment."""

from __future__ import annotations

import re

from spv_lsp.analysis import Analysis
from spv_lsp.checks.codes import PASS_CODES
from spv_lsp.checks.codes.logs import COMPILER_ERROR
from spv_lsp.ir.document import Document
from spv_lsp.model.derived_types import DERIVATIONS
from spv_lsp.syntax.comments import REACH, designator, has_code, ignore_comment, next_code, previous_code
from spv_lsp.text.diagnostic import Diagnostic, Fix, Severity, Slip
from spv_lsp.text.source import Position, Range, Source, TextEdit

_is_isolated_op = re.compile(r'\s*"?(?:\w+\.)?(?:func|module)\b').match
_ends_in_type = re.compile(r"\s*:\s*(?:!?\w+|!?[\w.]+<[^{}/]*>)\s*(?://.*\s*)?").fullmatch
_prefix = re.compile(r"(\w+)\.").match


def comment_fixes(diagnostic: Diagnostic, analysis: Analysis) -> list[Fix]:
    """Announce the diagnostic to `mlir-opt --verify-diagnostics`, if it gives it, and ignore it."""
    if diagnostic.code in ("not-text", "limit-exceeded", "internal-error"):  # no comment can silence these
        return []
    source, document = analysis.source, analysis.document
    line, code = diagnostic.range.start.line, diagnostic.code
    ignore = Fix(f"Ignore {code} here", _ignoring(source, line, code))
    is_error_to_mlir = diagnostic.origin and diagnostic.origin.problem.is_error  # whatever a setting has made of it
    if code in (*PASS_CODES, COMPILER_ERROR.name) or diagnostic.severity is not Severity.ERROR or not is_error_to_mlir:
        return [ignore]
    if not has_code(source.line(line)) or _is_unpredictable(diagnostic, source, document):  # MLIR reads no comment
        return [ignore]
    # The empty pattern matches any message. MLIR's wording differs from ours, and between its releases.
    erring, noted = _line_for_mlir(diagnostic, source), _line_of_mlirs_note(diagnostic, source)
    if code == "type-mismatch" and _parser_refuses_type(diagnostic, analysis):
        noted = None
    elif code == "type-mismatch" and noted is not None and noted > erring:  # it shows only at the later definition
        erring, noted = noted, erring
    comments = [(erring, "// expected-error @below {{}}")]
    if noted is not None:
        comments.append((noted, "// expected-note @below {{}}"))
    return [Fix("Announce with an expected-error comment", _inserting(source, comments)), ignore]


def _is_unpredictable(diagnostic: Diagnostic, source: Source, document: Document) -> bool:
    """Whether MLIR misreads what follows, and so reports something else, somewhere else."""
    start, end = diagnostic.range
    word, found = source.line(start.line)[start.column : end.column], document.locate(start)
    if diagnostic.code == "undefined-value" and found:  # it takes the next value of that name, even in another function
        chunk = found[0].region.chunk
        others = (region.values.first.get(word[1:]) for region in chunk.descendants(into_isolated=True))
        return any(other and other.start > start for other in others)
    return diagnostic.slip is Slip.UNMATCHED_BRACE


def _line_for_mlir(diagnostic: Diagnostic, source: Source) -> int:
    """MLIR reports a missing token at the end of the text before it, even if that is on an earlier line."""
    line, column = diagnostic.range.start
    if diagnostic.slip is Slip.MISSING_TOKEN and not source.line(line)[:column].strip():
        return previous_code(source, line)
    if diagnostic.code == "invalid-literal" and _is_float_with_type(source.line(line), diagnostic):
        return next_code(source, line + 1)  # at the token after the type
    return line


def _is_float_with_type(line: str, diagnostic: Diagnostic) -> bool:
    is_scalar = diagnostic.slip is Slip.FLOAT_FOR_INTEGER and "dense<" not in line
    return is_scalar and bool(_ends_in_type(line, diagnostic.range.end.column))


def _parser_refuses_type(diagnostic: Diagnostic, analysis: Analysis) -> bool:
    """A type that another is derived from is held to its constraint at once, before any operand is looked up."""
    parsed = diagnostic.origin.statement.parsed if diagnostic.origin else None
    if parsed is None or parsed.spec is None or parsed.spec.format is None or parsed.is_generic:
        return False
    derives = any(relation.kind in DERIVATIONS for relation in parsed.spec.relations)
    return derives and any(problem.code == "type-not-allowed" for problem in analysis.checker.problems_alone(parsed))


def _line_of_mlirs_note(diagnostic: Diagnostic, source: Source) -> int | None:
    """MLIR attaches a note to a few errors, and --verify-diagnostics wants that announced too."""
    code, line = diagnostic.code, diagnostic.range.start.line
    if code in ("redefined-value", "redefined-symbol", "type-mismatch", "use-before-definition"):  # at the definition
        return next((note.range.start.line for note in diagnostic.notes if not note.is_culprit), None)
    if code == "isolated-value":  # at the op that hides the value
        return next((above for above in range(line, -1, -1) if _is_isolated_op(source.line(above))), None)
    if diagnostic.slip is Slip.INTEGER_FOR_FLOAT:
        return line
    prefix = _prefix(source.line(line), diagnostic.range.start.column)
    own = ("spirv", "spv") if code == "unknown-op" else ("spirv",)
    is_unknown_dialect = code in ("unknown-op", "outdated-syntax") and prefix and prefix[1] not in own
    return line if is_unknown_dialect else None


def _ignoring(source: Source, line: int, code: str) -> tuple[TextEdit, ...]:
    top = line
    while top > max(0, line - REACH) and not has_code(source.line(top - 1)):
        top -= 1
    for number in range(line, top - 1, -1):
        if found := ignore_comment(source.line(number)):
            listed = found[1].rstrip(", ")
            end = Position(number, found.start(1) + len(listed))
            return (TextEdit(Range(end, end), f", {code}" if listed else code),)
    above = line
    while above > top and designator(source.line(above - 1)):  # or an `@below` would point at the new comment
        above -= 1
    return _inserting(source, [(above, f"// spv-lsp: ignore[{code}]")])


def _inserting(source: Source, comments: list[tuple[int, str]]) -> tuple[TextEdit, ...]:
    """Put each comment above its line, and keep every `@+N` and `@-N` pointing where it did."""
    edits = []
    for line, comment in comments:
        text = source.line(line)
        start = Position(line, int(text.startswith("\ufeff")))
        indentation = text[start.column : len(text) - len(text.lstrip(" \t\ufeff"))]
        edits.append(TextEdit(Range(start, start), indentation + comment + source.newline))
    for number in sorted({near for line, _ in comments for near in range(line - REACH, line + REACH)}):
        found = designator(source.line(number))
        if found and found[2] and found[2][0] in "+-":
            offset = int(found[2])
            shift = sum((line <= number + offset) - (line <= number) for line, _ in comments)
            if shift:
                where = Range(Position(number, found.start(2)), Position(number, found.end(2)))
                edits.append(TextEdit(where, f"{offset + shift:+}"))
    return tuple(edits)
